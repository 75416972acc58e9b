// Choosing in a native `<select>`.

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

/**
 * The picker that a page draws in place of a hidden `<select>`.
 * @param {Element} select
 */
function standInOf(select) {
  if (isOnShow(select)) return null;
  const beside = [select.nextElementSibling, ...lineage(select).drop(1).take(2)];
  for (const area of beside) {
    if (!area || area === document.body) continue;
    const inside = [area, ...descendants(area)];
    if (inside.some((inner) => inner !== select && inner.localName === "select")) break;
    const pickers = outermost(
      inside.filter((inner) => inner !== select && declaresPopup(inner) && isVisible(inner)),
    );
    if (pickers.length === 1) return pickers[0];
  }
  return null;
}

/**
 * The stand-in of a `<select>`, if it took no notice of what was chosen there.
 * @param {number} id
 */
function deafStandIn(id) {
  const select = liveNode(id);
  const standIn = select instanceof HTMLSelectElement && standInOf(select);
  if (!standIn) return null;
  const labels = [...select.selectedOptions]
    .filter((option) => option.value)
    .map((option) => option.label);
  const shown = displayOf(standIn);
  // A count stands for several labels.
  const agrees = labels.every((label) => mentions(shown, label)) || /\d/.test(shown.join());
  return agrees ? null : { id: shownId(standIn), labels };
}
