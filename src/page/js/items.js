// What is reported of one element, in a walk or in a message.

/** @typedef {Record<string, any>} Item See `snapshot::Item`. */

const MOST_VALUE_CHARS = 2000;
const MOST_LISTED_OPTIONS = 25;

/**
 * Whether a role and a name follow from the tag and the text alone, so that Chrome could add
 * nothing.
 * @param {Element} element
 * @param {string} role
 */
function isPlain(element, role) {
  for (const name of element.getAttributeNames())
    if (name === "role" || name.startsWith("aria-")) return false;
  if (role === "link" || role === "heading")
    return (
      !element.querySelector(
        ":not(a, b, i, em, strong, span, sup, sub, code), [aria-label], [aria-hidden]",
      ) && !!element.textContent?.trim()
    );
  return !CONTROL_ROLES.has(role) && role !== "iframe" && element.localName !== "fieldset";
}

/** @param {Element} element @param {string} cursor @param {Surroundings} around */
function isClickable(element, cursor, around) {
  const grabs = cursor === "grab" || cursor === "move";
  const invites =
    (cursor === "pointer" && !around.pointer) ||
    grabs ||
    element.getAttribute("draggable") === "true" ||
    isBareHandle(element);
  if (!invites && !listening.has(element)) return false;
  if (around.inControl || element === document.body || element === document.documentElement)
    return false;
  if (element instanceof HTMLLabelElement && element.control) return false;
  if (grabs && getComputedStyle(parentOf(element) ?? element).cursor === cursor) return false;
  // A listener on a large box serves the things inside it.
  return (
    invites ||
    isExplicitRow(element) ||
    (element.childElementCount < 8 &&
      !element.querySelector("a, button, input, li, p, tr") &&
      (element.textContent ?? "").length < 300)
  );
}

/**
 * An empty box that Tab stops at, such as a slider's thumb. Focus guards have no size.
 * @param {Element} element
 */
function isBareHandle(element) {
  return (
    !element.firstChild &&
    element.getAttribute("tabindex") === "0" &&
    Math.min(element.clientWidth, element.clientHeight) > 4
  );
}

/**
 * Sortable lists listen on the list, though it is the items that are dragged.
 * @param {Element} element
 */
function isItemOfListeningList(element) {
  const list = element.parentElement;
  if (
    !list ||
    !listening.has(list) ||
    list === document.body ||
    element.querySelector("a, button, input, [role^=menuitem], [role=option]")
  )
    return false;
  return (
    likeSiblings(element).length > 0 &&
    element.localName !== "p" &&
    (element.textContent ?? "").length < 300
  );
}

/**
 * The facts about an element that means something.
 * @param {Element} element
 * @param {string} role
 * @param {boolean} withRef
 * @returns {Item}
 */
function itemOf(element, role, withRef) {
  const structural = /^(cell|columnheader|rowheader|gridcell|row|tooltip)$/.test(role);
  const name = structural ? labelText(element) : nameOf(element, role);
  /** @type {Item} */
  const item = { id: withRef ? shownId(element) : idOf(element), role, name };
  if (!isPlain(element, role) && !structural) item.ask = true;
  if (item.ask || role === "heading" || structural) {
    const states = Object.entries(statesOf(element, role)).filter(
      ([state, on]) => on || (state === "expanded" && on === false),
    );
    if (states.length) item.states = Object.fromEntries(states);
  }
  // Chrome puts the value of a field that lies inside a label into the name.
  const sources = item.ask
    ? [element, ...labelsOf(element), ...referenced(element, "aria-labelledby")]
    : [];
  const fields = sources.flatMap((source) =>
    source === element && !NAMED_BY_CONTENT.has(role)
      ? []
      : [source, ...source.querySelectorAll("input, textarea")],
  );
  if (fields.some((field) => field !== element && isSensitive(field))) item.ownName = true;
  if (withRef && !name && (FIELD_ROLES.has(role) || !element.textContent?.trim()))
    item.hint = hintOf(element);
  return item;
}

/** Adds what a field holds and offers. @param {Item} item @param {Element} element */
function addValue(item, element) {
  const value = item.role === "listbox" ? undefined : heldValue(element);
  if (value && isSensitive(element)) item.value = "(hidden)";
  else if (value)
    item.value =
      value.length > MOST_VALUE_CHARS
        ? `${shorten(value, MOST_VALUE_CHARS)} (${value.length} characters; text() gives all)`
        : value;
  const notes = [];
  if (
    element instanceof HTMLInputElement &&
    /^(color|date|datetime-local|file|month|password|time|week)$/.test(element.type)
  )
    notes.push(`type=${element.type}`);
  // Its name is then a sample, which would pass for its value.
  if (
    value === "" &&
    element.matches(":required") &&
    item.name === element.getAttribute("placeholder")
  )
    notes.push("empty");
  if (element instanceof HTMLInputElement && element.type === "range")
    notes.push(`${element.min || 0} to ${element.max || 100}`);
  if (element.matches("select[multiple], [aria-multiselectable=true]")) notes.push("multiple");
  if (element.matches("[aria-current]:not([aria-current=false])")) notes.push("current");
  if (
    item.role === "menuitem" &&
    element.matches("[aria-haspopup]:not([aria-haspopup=false], [aria-expanded])")
  )
    notes.push("submenu");
  if (element.getAttribute("aria-busy") === "true") notes.push("busy");
  if (notes.length) item.notes = notes;
  if (element instanceof HTMLSelectElement && item.role === "combobox") {
    const labels = [...element.options].map((option) => shorten(option.label, 60));
    const more = labels.length - MOST_LISTED_OPTIONS;
    item.options =
      labels.slice(0, MOST_LISTED_OPTIONS).join(" | ") + (more > 0 ? ` | and ${more} more` : "");
  }
}

/** Enough about an element to name it in a message. @param {Element} element */
function mention(element) {
  const role = roleOf(element);
  const item = itemOf(element, role, true);
  item.name ||= FIELD_ROLES.has(role) ? "" : shorten(squash(contentName(element, element, 80)), 80);
  if (known.get(item.id)?.identity?.hasTwin) item.context = contextOf(element);
  return item;
}
