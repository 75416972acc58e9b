// Options: in a `<select>`, and in pickers that pages build of other elements.

/** @param {string[]} labels */
function listed(labels) {
  const more = labels.length > 30 ? `, and ${labels.length - 30} more` : "";
  return labels.slice(0, 30).join(", ").replaceAll("{}", "{ }") + more;
}

/**
 * @typedef {{by: "either" | "label" | "value", text: string} | {by: "index", index: number}} Choice
 */

/**
 * The options of a `<select>` that the choices name, by index.
 * @param {number} id
 * @param {Choice[]} choices
 */
function matchOptions(id, choices) {
  const select = /** @type {HTMLSelectElement} */ (elementOf(id));
  // Widgets that dress up a select hide it, and listen to it.
  if (isVisible(select)) requireUncovered(select);
  else if (!select.parentElement || !isVisible(select.parentElement))
    throw new Problem("not_yet", "{} is not visible", select);
  if (isDisabled(select)) throw new Problem("not_yet", "{} is disabled", select);
  if (choices.length !== 1 && !select.multiple)
    throw new Problem("refused", `{} takes one option, not ${choices.length}`, select);
  const options = [...select.options];
  /** @param {HTMLOptionElement[]} some */
  const list = (some) =>
    listed(
      some.map(({ label, value }) =>
        label === value ? `"${label}"` : `"${label}" (value "${value}")`,
      ),
    );
  return choices.map((choice) => {
    const asked = listed([JSON.stringify(choice.by === "index" ? choice.index : choice.text)]);
    /** @param {(text: string) => string} fold */
    const named = (fold) =>
      options.filter((option) => {
        if (choice.by === "index") return option.index === choice.index;
        return (
          (choice.by !== "value" && fold(option.label) === fold(choice.text)) ||
          (choice.by !== "label" && option.value === choice.text)
        );
      });
    const found =
      [named(squash), named((text) => squash(text).toLowerCase())].find((some) => some.length) ??
      [];
    const near = options.filter(
      ({ label }) => "text" in choice && label.toLowerCase().includes(choice.text.toLowerCase()),
    );
    const offer = () => (near.length ? `Near misses: ${list(near)}` : `It has ${list(options)}`);
    if (!found.length)
      throw new Problem("not_yet", `{} has no option ${asked}. ${offer()}`, select);
    if (found.some((option) => option.value !== found[0].value)) {
      throw new Problem(
        "refused",
        `${asked} could mean ${list(found)} in {}. Choose with label=… or by_value=True`,
        select,
      );
    }
    if (found[0].matches(":disabled"))
      throw new Problem("refused", `the option ${asked} of {} is disabled`, select);
    return { index: found[0].index, value: found[0].value };
  });
}

/** @param {number} id @param {number[]} indexes */
function chooseOptions(id, indexes) {
  const select = /** @type {HTMLSelectElement} */ (elementOf(id));
  select.focus({ preventScroll: true });
  for (const option of select.options) option.selected = indexes.includes(option.index);
  announce(select);
}

/** The options that a scripted picker shows now. @param {Element} picker */
function shownOptions(picker) {
  const lists = [
    picker,
    ...referenced(picker, "aria-controls"),
    ...referenced(picker, "aria-owns"),
  ];
  /** @param {Element} scope */
  const within = (scope) =>
    descendants(scope).flatMap((inner) =>
      inner instanceof HTMLSlotElement ? inner.assignedElements({ flatten: true }) : inner,
    );
  /** @param {Element[]} elements */
  const options = (elements) =>
    elements.filter((inner) => inner.getAttribute("role") === "option" && isLegible(inner));
  const marked = options(lists.flatMap(within));
  // A listbox that marks no options offers its links and buttons.
  const listboxes = marked.length
    ? []
    : lists.filter((list) => list.getAttribute("role") === "listbox");
  const unmarked = listboxes
    .flatMap(within)
    .filter((inner) => inner.matches("a, button") && isLegible(inner));
  const own = marked.length ? marked : outermost(unmarked).filter(labelOf);
  const mayBeOpen =
    picker.getAttribute("aria-expanded") !== "false" &&
    encloses(picker, focusedElement() ?? document);
  return own.length || lists.length > 1 || !mayBeOpen ? own : options(descendants(document));
}

/** An option of a list of many that says so by its class alone. @param {Element} option */
function isTicked(option) {
  return option.getAttribute("role") !== "option" && option.classList.contains("checked");
}

/**
 * The shown option that `text` names: by its whole text or value, else by a part that only one has.
 * @param {number} id
 * @param {string} text
 * @param {boolean} byPart
 */
function pickerOption(id, text, byPart) {
  const picker = elementOf(id);
  const options = shownOptions(picker);
  const wanted = squash(text).toLowerCase();
  /** @param {Element} option */
  const label = (option) => labelOf(option).toLowerCase();
  /** "Male" is no part of "Female". @param {string} phrase */
  const words = (phrase) => ` ${squash(phrase.replace(/[^\p{L}\p{N}]+/gu, " "))} `;
  const whole = options.filter(
    (option) =>
      label(option) === wanted ||
      [option.getAttribute("value"), option.getAttribute("data-value")].includes(text),
  );
  const found =
    whole.length || !byPart
      ? whole
      : options.filter((option) => words(label(option)).includes(words(wanted)));
  /** @param {Element[]} some */
  const labels = (some) => listed(some.map((option) => JSON.stringify(labelOf(option))));
  if (found.length > 1)
    throw new Problem("refused", `several options of {} match: ${labels(found)}`, picker);
  const option = found.map((each) => ({
    id: shownId(each),
    label: labelOf(each),
    selected: each.getAttribute("aria-selected") === "true" || isTicked(each),
  }))[0];
  return { option, shown: labels(options), typeable: isTextField(picker) && !picker.readOnly };
}

/** What to click to open a picker. @param {number} id */
function pickerSurface(id) {
  const picker = elementOf(id);
  /** @param {Element} outer */
  const takesPointer = (outer) => {
    const { left, top, width, height } = outer.getBoundingClientRect();
    return width > 30 && encloses(outer, elementAt(left + width / 2, top + height / 2) ?? document);
  };
  return shownId([...lineage(picker)].slice(0, 4).find(takesPointer) ?? picker);
}

/** @param {number} id */
function isOpen(id) {
  const picker = liveNode(id);
  return picker instanceof Element && picker.getAttribute("aria-expanded") === "true";
}

/** @param {number} optionId */
function takesMany(optionId) {
  const option = elementOf(optionId);
  return (
    isTicked(option) ||
    !!nearest(option, (outer) => outer.getAttribute("aria-multiselectable") === "true")
  );
}

/**
 * Whether a picker shows `label` as chosen: in its value, its text or its chips, or on the option.
 * @param {number} id
 * @param {number} optionId
 * @param {string} label
 */
function pickerHolds(id, optionId, label) {
  const [picker, option] = [liveNode(id), liveNode(optionId)];
  if (!(picker instanceof Element)) return null;
  if (
    option instanceof Element &&
    labelOf(option) === label &&
    (option.matches("[aria-selected=true], [aria-checked=true]") || isTicked(option))
  )
    return true;
  const holds = matcher({ text: label, exact: false });
  /** @param {string} text */
  const agrees = (text) =>
    holds(text) || (squash(text).length > 1 && matcher({ text, exact: false })(label));
  const offered = shownOptions(picker);
  if (!offered.length && agrees(heldValue(picker) ?? "")) return true;
  const box =
    [...lineage(picker)]
      .slice(0, 5)
      .findLast(
        (outer) => outer !== document.body && outer.querySelectorAll("[role=combobox]").length < 2,
      ) ?? picker;
  return byText(box, { text: label, exact: false }).some(
    (shown) =>
      isLegible(shown) &&
      !nearest(
        shown,
        (outer) => offered.includes(outer) || /^(option|log|status)$/.test(roleOf(outer)),
      ),
  );
}
