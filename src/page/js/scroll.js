// Finds the box that a scroll means, and moves it.

/** @type {Element | null} */
let lastScrolled = null;

/**
 * The box that `scroll()` means: the page, unless a dialog is open or the page itself does not
 * move.
 * @param {"x" | "y"} axis
 */
function mainScroller(axis) {
  const page = document.scrollingElement ?? document.documentElement;
  const modal = openModal();
  const pageMoves =
    axis === "y" ? page.scrollHeight > innerHeight + 1 : page.scrollWidth > innerWidth + 1;
  if (pageMoves && !modal) return page;
  const boxes = (modal ? [modal, ...descendants(modal)] : descendants(document)).filter(
    (box) => box.clientHeight > 30 && scrolls(box, axis) && isVisible(box),
  );
  return (
    boxes.sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight)[0] ??
    (modal && nearest(modal, (outer) => scrolls(outer, axis))) ??
    page
  );
}

/**
 * @param {number | null} id
 * @param {{x: number, y: number, unit: "pixels" | "screens"} | {to: number, unit: "place"} | null}
 *   how
 */
function scrollBox(id, how) {
  const element = id ? elementOf(id) : null;
  const axis = how && "x" in how && how.x && !how.y ? "x" : "y";
  if (element && !isVisible(element)) throw new Problem("not_yet", "{} is not visible", element);
  const inside =
    element && !scrolls(element, axis) && how
      ? descendants(element).find((inner) => scrolls(inner, axis))
      : null;
  const box = element
    ? (inside ??
      nearest(element, (outer) => scrolls(outer, axis)) ??
      document.scrollingElement ??
      element)
    : mainScroller(axis);
  const position = () => (axis === "y" ? box.scrollTop : box.scrollLeft);
  const before = position();
  const revealing = element && !how && box !== element;
  if (revealing)
    element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  else if (how && "to" in how)
    box.scrollTo({ top: Math.min(how.to, box.scrollHeight), behavior: "instant" });
  else {
    const { x, y, unit } = how ?? { x: 0, y: 1, unit: "screens" };
    const [across, down] =
      unit === "pixels" ? [1, 1] : [box.clientWidth * 0.9, box.clientHeight * 0.9];
    box.scrollBy({ left: x * across, top: y * down, behavior: "instant" });
  }
  lastScrolled = box;
  const range =
    axis === "y" ? box.scrollHeight - box.clientHeight : box.scrollWidth - box.clientWidth;
  return { stuck: !revealing && position() === before, position: Math.round(position()), range };
}
