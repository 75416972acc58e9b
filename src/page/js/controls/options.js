// The options in a picker's popup, whether or not they have the role: their labels and states.

const OPTION_ROLES = /^(option|menuitem|menuitemradio|menuitemcheckbox|treeitem)$/;

/**
 * @typedef {object} Option
 * @property {Element} element
 * @property {string} label
 * @property {{element: Element, text: string}[]} blocks Its texts, less those of options inside it.
 */

/** An option that a tree's item wraps is that item. @param {Element} element */
function isOption(element) {
  const role = roleOf(element);
  if (role !== "option") return OPTION_ROLES.test(role);
  return !element.parentElement?.closest("[role=treeitem]");
}

/** @param {Element} element @returns {Option} */
function optionOf(element) {
  /** @param {Element} inner */
  const isNested = (inner) => /^(group|menu)$/.test(roleOf(inner)) || isOption(inner);
  const all = textBlocks(element, isNested);
  const spoken = all.filter(
    (block) =>
      !nearest(block.element, (outer) => encloses(element, outer) && outer.ariaHidden === "true"),
  );
  const blocks = spoken.length ? spoken : all;
  return { element, blocks, label: blocks.map(({ text }) => text).join(" ") || labelOf(element) };
}

/** The options that a picker shows now. @param {Element} picker @returns {Option[]} */
function shownOptions(picker) {
  return popupsOf(picker).flatMap((popup) => {
    const inside = [popup, ...drawnInside(popup)].filter(
      (inner) => !(inner instanceof HTMLOptionElement),
    );
    /** @param {(inner: Element) => boolean} fits */
    const marked = (fits) =>
      inside
        .filter((inner) => fits(inner) && isLegible(inner))
        .map(optionOf)
        .filter(({ label }) => label);
    const options = marked(isOption);
    if (options.length) return options;
    const rows = marked(
      (inner) => roleOf(inner) === "row" && !inner.querySelector("th, [role=columnheader]"),
    );
    return rows.length ? rows : unmarkedOptions(popup);
  });
}

/**
 * In a popup that marks no options, each link, button, label or block of text is one.
 * @param {Element} popup
 */
function unmarkedOptions(popup) {
  const isRow = (/** @type {Element} */ inner) =>
    inner.matches("a, button, label, [role=radio], [role=checkbox]");
  const rows = outermost(drawnInside(popup).filter(isRow)).filter(isLegible);
  const others = textBlocks(popup, isRow).map(({ element }) => {
    // The whole row takes the click and carries the state.
    const row = [...lineage(element)].findLast(
      (outer) =>
        outer !== popup &&
        encloses(popup, outer) &&
        squash(textOf(outer)) === squash(textOf(element)) &&
        outer.getBoundingClientRect().height < 3 * element.getBoundingClientRect().height,
    );
    return row ?? element;
  });
  return [...new Set([...rows, ...others])].map(optionOf).filter(({ label }) => label);
}

/**
 * The options that `text` names best: by their whole label or value, else by their first line.
 * @param {Option[]} options
 * @param {string} text
 */
function namedOptions(options, text) {
  /** @type {((option: Option) => boolean)[]} */
  const tests = [
    ({ label }) => label === squash(text),
    ({ element, label }) => [label, labelOf(element)].some((name) => folded(name) === folded(text)),
    ({ element }) =>
      [element.getAttribute("value"), element.getAttribute("data-value")].includes(text),
    ({ element, blocks }) => {
      const worded = blocks.filter((block) => /[\p{L}\p{N}]{2}/u.test(block.text));
      return (roleOf(element) === "row" ? blocks : worded.slice(0, 1)).some(
        (block) => folded(block.text) === folded(text),
      );
    },
  ];
  return tests.map((test) => options.filter(test)).find((found) => found.length) ?? [];
}

/**
 * Whether a label has the text as whole words: "Male" is no part of "Female".
 * @param {string} label
 * @param {string} text
 */
function hasWords(label, text) {
  /** @param {string} phrase */
  const words = (phrase) => ` ${folded(phrase.replace(/[^\p{L}\p{N}]+/gu, " "))} `;
  return words(label).includes(words(text));
}

/**
 * How an option says that it is chosen. "selected" may mean only that it is highlighted.
 * @param {Element} option
 * @returns {"checked" | "selected" | "none"}
 */
function markOf(option) {
  const own = [
    option,
    ...drawnInside(option).filter(
      (inner) => nearest(inner, (outer) => outer === option || isOption(outer)) === option,
    ),
  ];
  const box = own.find((inner) => checkedOf(inner) !== null);
  const isTicked = !OPTION_ROLES.test(roleOf(option)) && option.classList.contains("checked");
  if (isTicked || (box && checkedOf(box) === true)) return "checked";
  const byClass =
    option.ariaSelected === null &&
    /(^|[\s_-])selected($|\s)/.test(option.getAttribute("class") ?? "");
  return option.ariaSelected === "true" || byClass ? "selected" : "none";
}

/** `null` for an option with none below it. @param {Element} option */
function expandedOf(option) {
  const state = option.getAttribute("aria-expanded");
  return state === null ? null : state === "true";
}

/**
 * In a tree, the sign before an item's text opens it, and the text chooses it.
 * @param {Element} option
 * @param {Element | undefined} text
 */
function expanderOf(option, text) {
  if (expandedOf(option) === null || !text || nearest(option, (outer) => roleOf(outer) === "menu"))
    return null;
  const range = document.createRange();
  range.selectNodeContents(text);
  const start = [...range.getClientRects()].at(-1);
  const sign = drawnInside(option).find((inner) => {
    const { width, right, top } = inner.getBoundingClientRect();
    const isBefore = !!start && right <= start.left + 2 && top < start.bottom;
    const isSign =
      inner.matches("button, svg, i, img") ||
      generatedText(inner, "::before") ||
      (getComputedStyle(inner).cursor === "pointer" && !!inner.querySelector("svg, i"));
    return isBefore && width > 4 && isSign && checkedOf(inner) === null && isLegible(inner);
  });
  return sign ? shownId(sign) : null;
}
