// What a drawn control shows: the box around it, and the texts and chips in that box.

/** How far a control's box may reach below the control. Chips may pile up above it. */
const MOST_BOX_PADDING = 28;

/** @type {WeakSet<Element>} Fields whose text was typed, and may be no choice yet. */
const typedInto = new WeakSet();
window.addEventListener(
  "input",
  (event) => {
    const field = event.isTrusted && focusedElement();
    if (field) typedInto.add(field);
  },
  true,
);

/** How many requests the page's scripts have made. */
let requestsMade = 0;
new PerformanceObserver((entries) => {
  const byScript = /** @type {PerformanceResourceTiming[]} */ (entries.getEntries());
  requestsMade += byScript.filter((entry) => /fetch|xmlhttp/.test(entry.initiatorType)).length;
}).observe({ type: "resource" });

/**
 * The control of an action that is under way, whose own input may have renamed it.
 * @param {number} id
 */
function actedOn(id) {
  return /** @type {Element | undefined} */ (liveNode(id)) ?? elementOf(id);
}

/** Every element that is drawn inside this one, slotted ones too. @param {Element} outer */
function drawnInside(outer) {
  /** @type {Element[]} */
  const found = [];
  /** @param {Element} parent */
  const collect = (parent) => {
    for (const child of childElements(parent)) {
      found.push(child);
      collect(child);
    }
  };
  collect(outer);
  return found;
}

/**
 * Whether a person sees the element itself, and not something drawn for it.
 * @param {Element} element
 */
function isOnShow(element) {
  const { width, height, right } = element.getBoundingClientRect();
  const { clip, clipPath } = getComputedStyle(element);
  const isClipped = clip !== "auto" || clipPath.startsWith("inset(50%") || isInPinhole(element);
  return width > 3 && height > 3 && right + scrollX > 0 && !isClipped && isLegible(element);
}

/** @param {Element} element */
function isFloating(element) {
  return /absolute|fixed/.test(getComputedStyle(element).position);
}

/** @param {Element} element */
function drawsFrame(element) {
  const style = getComputedStyle(element);
  const hasBorder =
    parseFloat(style.borderBottomWidth) > 0 && style.borderBottomColor !== "rgba(0, 0, 0, 0)";
  return (hasBorder || style.boxShadow !== "none") && isOnShow(element);
}

/**
 * The box that a person takes for the control. An input is often a sliver in it, beside the chosen
 * values.
 * @param {Element} control
 */
function controlBox(control) {
  if (!isTextField(control) && !isEditor(control) && isOnShow(control)) return control;
  const labels = [...labelsOf(control), ...referenced(control, "aria-labelledby")];
  const isLaidOut = isOnShow(control);
  let box = control;
  for (const outer of lineage(control).drop(1).take(6)) {
    if (drawsFrame(box) || outer.matches("body, form, dialog, main")) break;
    const below = outer.getBoundingClientRect().bottom - box.getBoundingClientRect().bottom;
    if (below > MOST_BOX_PADDING && (isLaidOut || isOnShow(box))) break;
    const holdsLabel = labels.some(
      (label) => encloses(outer, label) && !encloses(label, control) && !isFloating(label),
    );
    if (holdsLabel && !drawsFrame(outer) && isOnShow(box)) break;
    // One frame may hold the two fields of a range.
    const others = drawnInside(outer)
      .values()
      .filter((inner) => inner !== control && isTextField(inner) && isOnShow(inner));
    if (others.drop(drawsFrame(outer) ? 1 : 0).next().value) break;
    box = outer;
  }
  return box;
}

/**
 * The smallest blocks of text in `scope` that a person can read.
 * @param {Element} scope
 * @param {(inner: Element) => boolean} [isLeftOut]
 * @returns {{element: Element, text: string}[]}
 */
function textBlocks(scope, isLeftOut = () => false) {
  /** @type {{element: Element, text: string}[]} */
  const blocks = [];
  /** @param {Element} parent @param {{element: Element, text: string}} block */
  const read = (parent, block) => {
    const hasOwnText = [...childrenOf(parent)].some(
      (child) => child instanceof Text && child.data.trim(),
    );
    for (const child of childrenOf(parent)) {
      if (child instanceof Text) block.text += child.data;
      if (!(child instanceof Element) || isLeftOut(child)) continue;
      if (child.matches("script, style, select, textarea, svg, [aria-live], [role=status]"))
        continue;
      const { display, visibility } = getComputedStyle(child);
      if (display === "none" || visibility === "hidden") continue;
      // A match that is highlighted inside a flex row is a block by its style alone.
      const isPartOfLine =
        /^(inline|contents)$/.test(display) ||
        (hasOwnText && child.matches("b, em, mark, strong, u"));
      if (isPartOfLine) read(child, block);
      else begin(child);
    }
  };
  /** @param {Element} element */
  const begin = (element) => {
    const block = { element, text: "" };
    blocks.push(block);
    read(element, block);
  };
  begin(scope);
  /** @param {Element} element */
  const isRead = (element) =>
    isLegible(element) && (element.clientWidth !== 1 || element.clientHeight > 1);
  return blocks
    .map(({ element, text }) => ({ element, text: squash(text.replace(/[\u200B\p{Co}]/gu, "")) }))
    .filter(({ element, text }) => text && isRead(element));
}

/**
 * The texts that a control shows as its value, one for each chip.
 * @param {Element} control
 * @param {Element} area
 */
function displayOf(control, area = controlBox(control)) {
  const popups = popupsOf(control);
  const labels = labelsOf(control).filter((label) => !encloses(label, control));
  /** @param {Element} inner */
  const isLeftOut = (inner) =>
    popups.includes(inner) ||
    labels.includes(inner) ||
    inner.localName === "legend" ||
    isEditor(inner);
  const typed = [area, ...drawnInside(area)]
    .filter(isTextField)
    .filter((field) => field.value && !typedInto.has(field))
    .filter((field) => isOnShow(field) && !isSensitive(field))
    .filter((field) => !popups.some((popup) => encloses(popup, field)))
    .map((field) => squash(field.value));
  const texts = popups.includes(area) ? [] : textBlocks(area, isLeftOut).map(({ text }) => text);
  // A chip ends in the sign that removes it.
  return [...typed, ...texts]
    .map((text) => text.replace(/^[×✕✖]\s*|\s*[×✕✖]$/g, ""))
    .filter(Boolean);
}

/** The texts in and around a control's box, where some put their chips. @param {Element} control */
function displayAround(control) {
  const box = controlBox(control);
  const around = [...lineage(box).take(3)].findLast(
    (outer) => !outer.matches("body, html") && outer.getElementsByTagName("*").length < 150,
  );
  return displayOf(control, around ?? box);
}

/** @param {string} text */
function folded(text) {
  return squash(text).normalize().toLowerCase();
}

/**
 * Whether one of the texts is the label, or has it in a list or a path.
 * @param {string[]} texts
 * @param {string} label
 */
function mentions(texts, label) {
  /** @param {string} text */
  const parts = (text) => `,${folded(text).replace(/\s*[,;/>›»|]\s*/g, ",")},`;
  return texts.some((text) => parts(text).includes(parts(label)));
}

/**
 * Whether a tag field has turned `text` into chips, but for what it still holds.
 * @param {Element} field
 * @param {string} text
 * @param {string[]} before What was shown around the field before it was filled.
 */
function becameChips(field, text, before) {
  const rest = folded(heldValue(field) ?? "");
  const shown = displayAround(field).map(folded);
  /** @param {RegExp} separator */
  const areChips = (separator) => {
    const tags = text.split(separator).map(folded).filter(Boolean);
    const chips = rest && rest === tags.at(-1) ? tags.slice(0, -1) : tags;
    const isNew = chips.some((chip) => !before.map(folded).includes(chip));
    return (!rest || chips !== tags) && isNew && chips.every((chip) => shown.includes(chip));
  };
  return areChips(/[,;\n]/) || areChips(/[,;\s]/);
}
