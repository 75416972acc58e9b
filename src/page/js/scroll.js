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

/**
 * @type {{box: Element, outers: [Element, number, number][]} | null} With how far each box around
 *   it was scrolled.
 */
let wheeled = null;

/**
 * A box that hides what does not fit, and has no scroll bar of the browser's.
 * @param {Element} box
 * @param {"x" | "y"} axis
 */
function hidesOverflow(box, axis) {
  const overflow =
    axis === "y" ? box.scrollHeight - box.clientHeight : box.scrollWidth - box.clientWidth;
  if (overflow < 20 || box.clientHeight < 40 || box.matches("html, body")) return false;
  return (
    /hidden|clip/.test(getComputedStyle(box)[axis === "y" ? "overflowY" : "overflowX"]) &&
    isVisible(box)
  );
}

/**
 * The box that a scroll means, if that is one which may answer only the wheel.
 * @param {number} id Zero stands for the document.
 * @param {"x" | "y"} axis
 */
function wheelBox(id, axis) {
  const element = id ? elementOf(id) : null;
  /** @param {Element} box */
  const moves = (box) => scrolls(box, axis) || hidesOverflow(box, axis);
  const page = mainScroller(axis);
  const pageMoves =
    scrolls(page, axis) ||
    (axis === "y" ? page.scrollHeight > innerHeight + 1 : page.scrollWidth > innerWidth + 1);
  if (!element && pageMoves) return null;
  const inside = element ? [element, ...descendants(element)] : descendants(document);
  const largest = inside
    .filter(moves)
    .sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight)[0];
  if (inside.some((inner) => scrolls(inner, axis))) return null;
  const area = element ?? document.documentElement;
  const fills =
    largest &&
    2 * largest.clientWidth * largest.clientHeight > area.clientWidth * area.clientHeight;
  const box = fills ? largest : element && nearest(element, moves);
  if (!box || scrolls(box, axis)) return null;
  wheeled = { box, outers: [] };
  return {
    id: shownId(box),
    width: box.clientWidth,
    height: box.clientHeight,
    range: axis === "y" ? box.scrollHeight : box.scrollWidth,
  };
}

/** Where the content of that box lies, in a form that changes whenever it has moved. */
async function wheelPosition() {
  // The compositor takes the wheel first, and tells the page a frame later.
  await nextFrame();
  await nextFrame();
  if (!wheeled) return "";
  const { box, outers } = wheeled;
  // What the box leaves of a turn goes to those around it.
  if (!outers.length)
    for (const each of lineage(box).drop(1)) outers.push([each, each.scrollLeft, each.scrollTop]);
  for (const [each, left, top] of outers) each.scrollTo({ left, top, behavior: "instant" });
  const outer = box.getBoundingClientRect();
  const places = descendants(box)
    .slice(0, 12)
    .map((inner) => {
      const { left, top } = inner.getBoundingClientRect();
      return [left - outer.left, top - outer.top].map(Math.round);
    });
  return `${places} ${textOf(box).slice(0, 200)}`;
}
