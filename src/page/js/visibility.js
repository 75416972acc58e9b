// Whether an element can be seen, and the ways in which pages put things out of sight.

/**
 * A box that is collapsed around its content, which is then out of sight.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isCollapsed(element, style) {
  if (style.overflow === "visible" || style.display === "inline" || style.display === "contents")
    return false;
  if (element === document.body || element === document.documentElement) return false;
  const { width, height } = element.getBoundingClientRect();
  // Code editors take the keys in a field that they keep in a sliver of a box beside the caret.
  if (width < 10 && element.querySelector(":scope > textarea:only-child")) return false;
  return (
    (height === 0 && style.overflowY !== "visible") ||
    (width === 0 && style.overflowX !== "visible")
  );
}

/** @param {Element} element @param {CSSStyleDeclaration} style */
function clipsSideways(element, style) {
  return (
    /hidden|clip/.test(style.overflowX) &&
    element !== document.body &&
    element !== document.documentElement
  );
}

/** A slide of a carousel or a wizard that is not the one on show. @param {Element} element */
function isSlidAway(element) {
  const [, ...outers] = lineage(element).take(3);
  const frame = outers.find((outer) => getComputedStyle(outer).overflowX !== "visible");
  if (!frame || !clipsSideways(frame, getComputedStyle(frame))) return false;
  if (
    /^(inline|contents)$/.test(getComputedStyle(element).display) ||
    /absolute|fixed/.test(getComputedStyle(element).position)
  )
    return false;
  const [slide, view] = [element.getBoundingClientRect(), frame.getBoundingClientRect()];
  // An input that is shrunk or clipped behind its drawn control is no slide.
  if (slide.width < 3 || view.width < 3) return false;
  if (reachesInto(view, element, 2)) return false;
  // Tabs and columns that overflow their strip can be scrolled to.
  return !element.matches("[role=tab], [role$=header], [role$=cell], :has(> [role=tab])");
}

/**
 * Whether the element, or what overflows it, lies between the view's sides. A carousel's track is
 * often as wide as one slide, and so leaves the view with the first.
 * @param {DOMRect} view
 * @param {Element} element
 * @param {number} levels How far down to look.
 * @returns {boolean}
 */
function reachesInto(view, element, levels) {
  const { left, right, width } = element.getBoundingClientRect();
  if (width && left < view.right - 1 && right > view.left + 1) return true;
  if (!levels || getComputedStyle(element).overflowX !== "visible") return false;
  return childElements(element)
    .flatMap((child) => (child instanceof HTMLSlotElement ? childElements(child) : child))
    .some((child) => reachesInto(view, child, levels - 1));
}

/**
 * A closed drawer: a panel that is moved out of the view, where no scrolling reaches it.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isOffCanvas(element, style) {
  const { position } = style;
  if (position !== "fixed" && position !== "absolute") return false;
  const box = element.getBoundingClientRect();
  const isFixed = position === "fixed" && !(/** @type {HTMLElement} */ (element).offsetParent);
  const least = isFixed ? 40 : 120;
  if (box.width < least || box.height < least) return false;
  const view = isFixed ? windowEdges() : clippingBoxOf(element);
  /** @param {DOMRect} part */
  const isOutside = (part) =>
    part.left >= view.right - 1 ||
    part.right <= view.left + 1 ||
    part.top >= view.bottom - 1 ||
    part.bottom <= view.top + 1;
  if (!isOutside(box) || element.matches("[role=row], [role$=cell], [role$=header]")) return false;
  // A handle may stick out of it.
  const parts = [...element.querySelectorAll("*")].slice(0, 300);
  const boxes = parts.map((part) => part.getBoundingClientRect());
  return style.overflow !== "visible" || boxes.every((part) => !part.width || isOutside(part));
}

function windowEdges() {
  return { left: 0, top: 0, right: document.documentElement.clientWidth, bottom: innerHeight };
}

/**
 * The edges beyond which an absolutely placed element cannot be scrolled to.
 * @param {Element} element
 */
function clippingBoxOf(element) {
  const open = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
  for (const outer of lineage(/** @type {HTMLElement} */ (element).offsetParent ?? element)) {
    if (outer === element || outer === document.body || outer === document.documentElement) break;
    const style = getComputedStyle(outer);
    if (/auto|scroll/.test(style.overflowX)) return open;
    const { left, right } = outer.getBoundingClientRect();
    if (style.overflowX !== "visible") return { ...open, left, right };
    if (style.position === "fixed") return windowEdges();
  }
  const roots = [document.documentElement, document.body ?? document.documentElement];
  const isClipped = roots.some((root) => /hidden|clip/.test(getComputedStyle(root).overflowX));
  if (isClipped) return { ...open, left: -scrollX, right: windowEdges().right };
  return element.matches(":dir(rtl)") ? open : { ...open, left: -scrollX };
}

/** The links of a picture's image map. @param {Element} image */
function areasOf(image) {
  const name = image.getAttribute("usemap")?.slice(1);
  if (!name) return [];
  const root = /** @type {Document | ShadowRoot} */ (image.getRootNode());
  const map = [...root.querySelectorAll("map")].find((it) => it.name === name || it.id === name);
  return [...(map?.querySelectorAll("area[href]") ?? [])];
}

/**
 * Faded out where it would be seen. Further down, pages keep content transparent until it is
 * scrolled to.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isFaded(element, style) {
  if (style.opacity !== "0") return false;
  const fadingIn = element.getAnimations().some((animation) => animation.playState === "running");
  return (
    !fadingIn && (style.position === "fixed" || element.getBoundingClientRect().top < innerHeight)
  );
}

/**
 * Whether it takes up room on the page and is not hidden. A transparent control counts: it can be
 * clicked.
 * @param {Element} element
 * @returns {boolean}
 */
function isVisible(element) {
  if (element instanceof HTMLOptionElement)
    return (
      !!element.closest("select") && isVisible(/** @type {Element} */ (element.closest("select")))
    );
  if (element instanceof HTMLAreaElement) {
    const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
    const images = [...root.querySelectorAll("img[usemap]")];
    return images.some((image) => areasOf(image).includes(element) && isVisible(image));
  }
  // A canvas's fallback content stands for what the canvas draws.
  const canvas = element.parentElement?.closest("canvas");
  if (canvas) return getComputedStyle(element).display !== "none" && isVisible(canvas);
  if (getComputedStyle(element).display === "contents") {
    const parent = parentOf(element);
    return [...childrenOf(element)].some((child) =>
      child instanceof Element
        ? isVisible(child)
        : !!child.textContent?.trim() && !!parent && isVisible(parent),
    );
  }
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  const { width, height } = element.getBoundingClientRect();
  if (width === 0 || height === 0)
    return (
      getComputedStyle(element).overflow === "visible" && childElements(element).some(isVisible)
    );
  const outers = [...lineage(element)];
  const styles = outers.map((outer) => getComputedStyle(outer));
  const clips = styles.map((style) => style.overflow !== "visible");
  return !outers.some(
    (outer, at) =>
      (clips[at] && isCollapsed(outer, styles[at])) ||
      ((clips[at + 1] || clips[at + 2]) && isSlidAway(outer)) ||
      isOffCanvas(outer, styles[at]),
  );
}

/** A cheaper test, for text: only that no style hides it. @param {Node} node */
function isRendered(node) {
  const box = nearest(
    node,
    (outer) => outer.checkVisibility() || getComputedStyle(outer).display !== "contents",
  );
  return !!box?.checkVisibility({ visibilityProperty: true });
}

/** Whether a person can read it. @param {Element} element */
function isLegible(element) {
  return (
    isVisible(element) && !nearest(element, (outer) => isFaded(outer, getComputedStyle(outer)))
  );
}

/**
 * A control that is there for the keyboard or for a form, but is not drawn.
 * @param {Element} input
 */
function isOutOfSight(input) {
  if (!input.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return true;
  const { width, height } = input.getBoundingClientRect();
  const { clip, clipPath } = getComputedStyle(input);
  if (width < 4 || height < 4 || clip !== "auto" || /^inset\((50|100)%/.test(clipPath)) return true;
  const wrapper = input.parentElement;
  if (!wrapper || getComputedStyle(wrapper).overflow === "visible") return false;
  return wrapper.clientWidth < 4 || wrapper.clientHeight < 4;
}
