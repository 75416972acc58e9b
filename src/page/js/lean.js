// What a snapshot leaves out, so that one control is one line and one ref. No rule here may drop
// text that a person can read, or the only way to work something.

/** A box with more items than this inside is no wrapper. */
const MOST_WRAPPED_ITEMS = 120;
const EMPTY_CONTAINER = /^(group|toolbar|tablist|menubar|radiogroup|feed|region)$/;
const WRAPPER_ROLE = /^(|cell|gridcell|columnheader|listitem|paragraph|group|toolbar|tablist)$/;

/** @type {WeakSet<Element>} Buttons that were seen transparent. */
const hoverButtons = new WeakSet();

/**
 * Whether a whole element can be passed over.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isDispensable(element, style) {
  if (isMirrorInput(element)) return true;
  if (element.getAttribute("aria-hidden") !== "true") return false;
  return isFocusSentinel(element) || isLineNumbers(element, style);
}

/** An unseen field that only carries a drawn control's value into a form. @param {Element} field */
function isMirrorInput(field) {
  if (field.getAttribute("tabindex") !== "-1" || !field.matches("input, select")) return false;
  if (field.matches("[type=file], [role=combobox]")) return false;
  const isTickBox = field.matches("[type=checkbox], [type=radio], [type=range]");
  if ((isTickBox && field.ariaHidden !== "true") || !isOutOfSight(field)) return false;
  const drawn = [...lineage(field).drop(1).take(2)].at(-1)?.querySelectorAll("[role]") ?? [];
  return [...drawn].some((other) => other !== field && FIELD_ROLES.has(roleOf(other)));
}

/** @param {Element} element */
function isFocusSentinel(element) {
  if (element.firstChild || element.matches("input, select, textarea, iframe")) return false;
  if (!element.matches("button, [tabindex]")) return false;
  const { width, height } = element.getBoundingClientRect();
  return width <= 1 || height <= 1;
}

/** The gutter of a code editor. @param {Element} element @param {CSSStyleDeclaration} style */
function isLineNumbers(element, style) {
  if (!/^[\d\s⌄›]*\d[\d\s⌄›]*$/.test(element.textContent ?? "")) return false;
  const innermost = [...element.querySelectorAll("*")].findLast((part) => part.textContent);
  const font = innermost ? getComputedStyle(innermost).fontFamily : style.fontFamily;
  if (!/mono|courier|consolas/i.test(font)) return false;
  return lineage(element)
    .drop(1)
    .take(8)
    .some(
      (outer) =>
        outer !== document.body &&
        outer.querySelector(":scope > :is(textarea, [role=textbox]), :scope > * > textarea"),
    );
}

/** The controls that take their names from each element. */
const controlsByLabel = untilPageChanges((/** @type {Document | ShadowRoot} */ root) => {
  /** @type {Map<Element, Element>} */
  const controls = new Map();
  for (const control of root.querySelectorAll("[aria-labelledby]")) {
    if (!FIELD_ROLES.has(roleOf(control)) && !control.matches("[role$=group]")) continue;
    for (const label of referenced(control, "aria-labelledby")) controls.set(label, control);
  }
  return controls;
});

/** Whether its text is printed anyway, as the name of a field. @param {Element} element */
function isNameOfControl(element) {
  if (!element.hasAttribute("id") || !/^(|paragraph)$/.test(roleOf(element))) return false;
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const control = controlsByLabel(root).get(element);
  if (!control || encloses(control, element) || element.hasAttribute("aria-label")) return false;
  if (element.querySelector("a, button, input, [role], [aria-hidden]")) return false;
  // A label that is worked in place of its control, or shows its value, keeps its line.
  if (!isLegible(control) || isMirrorInput(control) || isDisabled(control)) return false;
  return (element.textContent ?? "").length < 120;
}

/** @param {Element} element @param {string} role @param {boolean} faded */
function showsOnHover(element, role, faded) {
  if (role !== "button" || element.localName === "input") return false;
  if (faded) hoverButtons.add(element);
  if (faded || !hoverButtons.has(element)) return faded;
  // It keeps its place while it is shown, or each move of the pointer would be a change.
  return lineage(element)
    .take(5)
    .some((outer) => outer !== document.body && outer.matches(":hover, :focus-within"));
}

/**
 * Takes the ref, or the whole line, from an element that adds nothing to what is inside it.
 * @param {Item} item
 * @param {Element} element
 * @param {Item[]} inside
 * @param {Map<Item, Element>} targets The items that have a ref.
 */
function simplify(item, element, inside, targets) {
  if (CONTROL_ROLES.has(item.role) || item.focused || item.value) return;
  const content = contentOf(inside, targets);
  const dropRef = () => {
    item.clickable = false;
    item.hint = undefined;
    targets.delete(item);
  };
  const dropLine = () => {
    dropRef();
    Object.assign(item, { role: "", name: "", ask: false, states: undefined, notes: undefined });
  };
  if (content.isEmpty && EMPTY_CONTAINER.test(item.role)) {
    const showsName = element.ariaHidden !== "true" && element.querySelector("legend");
    const isTarget =
      item.clickable && (item.role !== "toolbar" || item.scrollable) && paintsAnything(element);
    if (!showsName && !isTarget) dropLine();
  } else if (content.isEmpty) {
    if (item.clickable && !item.role && !item.name && isFiller(element, item)) dropLine();
  } else if (item.role === "row") {
    if (item.clickable && !content.hasText && !element.hasAttribute("aria-expanded"))
      if (content.targets.some((inner) => inner.role === "gridcell")) dropRef();
  } else if (isWrapper(item, element, content, targets)) {
    const [inner] = content.targets;
    const isOnlyOne = content.targets.length === 1;
    if (isOnlyOne && !inner.name && !CONTROL_ROLES.has(inner.role)) inner.name = item.name;
    if (isOnlyOne && !inner.name && element.hasAttribute("title")) inner.hint = item.hint;
    if (item.role) dropRef();
    else dropLine();
  } else if (item.role === "listitem" && content.hasText && !labelText(element)) {
    // A tooltip is no name for a row that speaks for itself.
    Object.assign(item, { name: "", ask: false });
  } else if (item.role === "columnheader" && item.clickable) {
    // A click on the title is a click on the header.
    for (const inner of content.targets) {
      const part = targets.get(inner);
      if (inner.role || !part?.textContent?.trim()) continue;
      Object.assign(inner, { clickable: false, name: "", ask: false, hint: undefined });
    }
  }
}

/**
 * The outermost items that have a ref, and whether anything is shown beside them.
 * @param {Item[]} inside
 * @param {Map<Item, Element>} targets
 */
function contentOf(inside, targets) {
  /** @type {Item[]} */
  const outermost = [];
  let hasText = false;
  let isEmpty = true;
  let targetDepth = Infinity;
  for (const item of inside) {
    if (!item.id || item.depth > targetDepth) continue;
    targetDepth = Infinity;
    if (targets.has(item)) {
      outermost.push(item);
      targetDepth = item.depth;
    } else if (item.text || item.name || item.value || item.role === "iframe") hasText = true;
    if (targets.has(item) || item.text || item.role || item.ask) isEmpty = false;
  }
  return { targets: outermost, hasText, isEmpty };
}

/**
 * Whether a click on it could only mean what is inside it.
 * @param {Item} item
 * @param {Element} element
 * @param {{targets: Item[], hasText: boolean}} content
 * @param {Map<Item, Element>} targets
 */
function isWrapper(item, element, content, targets) {
  const isCustom = !item.role && item.ask;
  if (!item.clickable && !isCustom) return false;
  if (item.scrollable || !WRAPPER_ROLE.test(item.role)) return false;
  if (content.hasText || !content.targets.length) return false;
  if (element.matches("[draggable=true], [aria-expanded], [aria-checked]")) return false;
  if (/grab|move/.test(getComputedStyle(element).cursor) || isOperableContainer(element, item.role))
    return false;
  const [first, second] = content.targets;
  // A custom element's name and role are its own, unless the one control inside has taken them.
  if (isCustom && (second || (item.name && first.name && item.name !== first.name))) return false;
  if (second && !content.targets.every((inner) => CONTROL_ROLES.has(inner.role))) return false;
  // A list may take drops, and a cell may be chosen, beside the things that it holds.
  if (/gridcell|columnheader/.test(item.role) && (second || !FIELD_ROLES.has(first.role)))
    return false;
  if (!second && !item.role && !listening.has(element) && !hasOwnCursor(element)) return true;
  const { width, height } = element.getBoundingClientRect();
  if (height <= 64 && (!second || item.role || width < 400)) return true;
  let covered = 0;
  for (const inner of content.targets) {
    const box = /** @type {Element} */ (targets.get(inner)).getBoundingClientRect();
    covered += box.width * box.height;
  }
  return covered >= (second ? 0.9 : 0.5) * width * height;
}

/** Whether an empty box puts anything on the screen. @param {Element} element */
function paintsAnything(element) {
  if (element.firstElementChild || shadowOf(element) || element instanceof SVGElement) return true;
  const style = getComputedStyle(element);
  return (
    style.backgroundColor !== "rgba(0, 0, 0, 0)" ||
    style.backgroundImage !== "none" ||
    style.borderLeftWidth !== "0px" ||
    style.borderRightWidth !== "0px" ||
    ["::before", "::after"].some((side) => getComputedStyle(element, side).content !== "none")
  );
}

/**
 * An empty box that only takes up room, or is a scroll bar.
 * @param {Element} element
 * @param {Item} item
 */
function isFiller(element, item) {
  const { width, height } = element.getBoundingClientRect();
  if (item.scrollable) return width < 25;
  if (element.hasAttribute("title") || element.matches("[tabindex], [draggable=true]"))
    return false;
  if ((!width || !height) && !element.firstElementChild) return !paintsAnything(element);
  // A column is resized at its header, though each row may repeat the handle.
  if (item.hint === "resize") return element.matches("[role=gridcell] + *");
  if (hasOwnCursor(element)) return false;
  // The line between two column headers, where it cannot be dragged.
  if (element.closest("[role=columnheader]") && width < 12) return true;
  if (paintsAnything(element)) return false;
  return (
    !listening.has(element) ||
    element.matches("[role=none], [role=presentation], [aria-hidden=true], [role=toolbar] > *")
  );
}

/** @param {Element} element */
function hasOwnCursor(element) {
  return !/^(auto|default|text)$/.test(getComputedStyle(element).cursor);
}
