// Scrolling, and closing what stands in the way.

/** @type {Element | null} */
let lastScrolled = null;

/**
 * The box that `scroll()` means: the page, unless a dialog is open or the page itself does not move.
 * @param {"x" | "y"} axis
 */
function mainScroller(axis) {
  const page = document.scrollingElement ?? document.documentElement;
  const modal = openModal();
  const pageMoves = axis === "y" ? page.scrollHeight > innerHeight + 1 : page.scrollWidth > innerWidth + 1;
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
 * @param {{x: number, y: number, unit: "pixels" | "screens"} | {to: number, unit: "place"} | null} how
 */
function scrollBox(id, how) {
  const element = id ? elementOf(id) : null;
  const axis = how && "x" in how && how.x && !how.y ? "x" : "y";
  if (element && !isVisible(element)) throw new Problem("not_yet", "{} is not visible", element);
  const inside =
    element && !scrolls(element, axis) && how ? descendants(element).find((inner) => scrolls(inner, axis)) : null;
  const box = element
    ? (inside ?? nearest(element, (outer) => scrolls(outer, axis)) ?? document.scrollingElement ?? element)
    : mainScroller(axis);
  const position = () => (axis === "y" ? box.scrollTop : box.scrollLeft);
  const before = position();
  const revealing = element && !how && box !== element;
  if (revealing) element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  else if (how && "to" in how) box.scrollTo({ top: Math.min(how.to, box.scrollHeight), behavior: "instant" });
  else {
    const { x, y, unit } = how ?? { x: 0, y: 1, unit: "screens" };
    const [across, down] = unit === "pixels" ? [1, 1] : [box.clientWidth * 0.9, box.clientHeight * 0.9];
    box.scrollBy({ left: x * across, top: y * down, behavior: "instant" });
  }
  lastScrolled = box;
  const range = axis === "y" ? box.scrollHeight - box.clientHeight : box.scrollWidth - box.clientWidth;
  return { stuck: !revealing && position() === before, position: Math.round(position()), range };
}

/** The button that closes a banner or modal, declining where it can. */
function dismisser() {
  const overlays = descendants(document).filter((element) => {
    const marked = element.matches(
      "dialog[open], [role$=dialog], [aria-modal=true], [id*=cookie i], [class*=cookie i], [id*=consent i], [class*=consent i]",
    );
    return (
      element !== document.body &&
      (marked ||
        (element.clientWidth > 150 &&
          getComputedStyle(element).position === "fixed" &&
          !element.matches("header, nav"))) &&
      isLegible(element)
    );
  });
  const modal = openModal();
  const scopes = modal
    ? [modal]
    : window === top || !/cookie|consent|쿠키/i.test(textOf(document.body))
      ? overlays.reverse()
      : [...overlays, document.body];
  const wordings = [
    /^(reject|decline|refuse|deny|disagree)\b|\b(necessary|essential|required)( cookies)? only|only (necessary|essential|required)/i,
    /without accepting|ablehnen|refuser|rechazar|거부|거절/i,
    /^(close|dismiss|cancel|no,? thanks|not now|maybe later|later|skip|[×✕✖x]$)|닫기|취소|나중에|schließen|fermer|cerrar/i,
  ];
  for (const scope of scopes) {
    // Agreeing closes a cookie notice. In any other dialog, "OK" may be the answer to "Delete?".
    const agreeing = /cookie|consent|쿠키/i.test(textOf(scope))
      ? [/^(accept|agree|allow|got it|ok|okay|i (agree|accept|understand))\b|동의|확인/i]
      : [/^got it/i];
    const buttons = descendants(scope).filter(
      (inner) =>
        (/^(button|link)$/.test(roleOf(inner)) || listening.has(inner)) && isVisible(inner) && !isDisabled(inner),
    );
    for (const wording of [...wordings, ...agreeing]) {
      const button = buttons.find((each) =>
        wording.test(labelOf(each) || (hintOf(each) ?? "").replace(/.*close.*/i, "close")),
      );
      if (button) return { overlay: scope === document.body ? null : shownId(scope), button: shownId(button) };
    }
  }
  return modal && { overlay: shownId(modal), button: null };
}
