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
  if (invites || isExplicitRow(element)) return true;
  // A listener on a large box serves the things inside it.
  if (element.childElementCount >= 8 || (element.textContent ?? "").length >= 300) return false;
  return !element.querySelector("a, button, input, li, p, tr") || isDropZone(element);
}

/** A box that listens, and keeps a file input out of sight. @param {Element} element */
function isDropZone(element) {
  const input = element.querySelector(":scope > input[type=file]");
  return !!input && isOutOfSight(input);
}

/** @param {Element} element */
function holdsOnlyInput(element) {
  const only = element.childElementCount === 1 ? element.firstElementChild : null;
  return element.localName === "input" || !!only?.matches("input[type=range]");
}

/**
 * An input of no size that the page draws in its own way. One with a label is reported there.
 * @param {Element} element
 */
function isInputBehindDrawnControl(element) {
  if (element.localName !== "input") return false;
  if (element.matches("[type=range], [role=combobox]")) return true;
  return element.matches("[type=checkbox], [type=radio]") && !labelsOf(element).length;
}

/**
 * The item that a walk reports for an element, if the element means anything.
 * @param {Element} element
 * @param {string} cursor
 * @param {boolean} clips
 * @param {Surroundings} around
 */
function walkItemOf(element, cursor, clips, around) {
  let role = roleOf(element);
  if (/^(|list|listitem|paragraph)$/.test(role)) role = messageRoleOf(element) || role;
  const control = CONTROL_ROLES.has(role);
  const scrollable = clips && !isTextField(element) && !isEditor(element) && scrolls(element);
  const pictured =
    /^(img|canvas|video|audio|embed)$/.test(role) &&
    !around.inControl &&
    element.clientWidth > 48 &&
    element.clientHeight > 48;
  const clickable =
    !control &&
    (scrollable ||
      pictured ||
      isOperableContainer(element, role) ||
      isClickable(element, cursor, around) ||
      (!around.inControl && role !== "cell" && isItemOfListeningList(element)));
  // A custom element may have a role that only the accessibility tree knows.
  const custom = !role && element.localName.includes("-") && !around.inControl;
  if (!role && !clickable && !custom) return null;
  const item = itemOf(element, role, control || clickable);
  if (custom) item.ask = true;
  if (item.ask || role === "progressbar" || role === "meter") addValue(item, element);
  if (clickable) item.clickable = true;
  if (item.hint && (cursor.endsWith("-resize") || /resize-?handle/i.test(item.hint)))
    item.hint = "resize";
  if (role === "alert") passingAlerts.delete(element);
  const isActive =
    (control || clickable || role === "listitem") &&
    !item.states &&
    !item.notes &&
    ACTIVE_CLASS.test(element.getAttribute("class") ?? "");
  if (isActive) addNote(item, "active");
  const sorted = element.getAttribute("aria-sort");
  if (sorted === "ascending" || sorted === "descending") addNote(item, `sorted ${sorted}`);
  const rowCount = element.hasAttribute("aria-rowcount") && undrawnRowCount(element);
  if (rowCount) addNote(item, `${rowCount} rows`);
  if (scrollable) {
    const share = element.scrollTop / (element.scrollHeight - element.clientHeight);
    addNote(item, `scrolled ${Math.round(100 * Math.abs(share))}%`);
    item.scrollable = true;
  }
  return item;
}

/** @param {Item} item @param {string} note */
function addNote(item, note) {
  item.notes = [...(item.notes ?? []), note];
}

/**
 * A row that opens, a header that sorts, or the segments of a date or a time.
 * @param {Element} element
 * @param {string} role
 */
function isOperableContainer(element, role) {
  if (role === "row") return element.hasAttribute("aria-expanded");
  if (role === "columnheader")
    return element.hasAttribute("aria-sort") && !element.querySelector("a, button");
  if (role !== "group" || element.querySelector("[role=group]")) return false;
  return element.querySelectorAll("[role=spinbutton]:not(input)").length > 1;
}

/**
 * Gives controls of one name the text around them. Yields after each.
 * @param {[Item, Element][]} twins
 */
function* addContexts(twins) {
  /** @param {Item} item */
  const hasTwin = (item) => known.get(item.id)?.identity?.hasTwin;
  // Links of one name to one place need no telling apart.
  const places = new Set(
    twins.map(
      ([, element]) => element.getAttribute("href")?.replace(/^(#|javascript:.*)$/, "") || element,
    ),
  );
  for (const [item, element] of twins) {
    if (places.size > 1 || hasTwin(item)) item.context = contextOf(element);
    yield;
  }
  // Words that they all share tell none apart, unless from twins that are not shown.
  if (twins.every(([item]) => item.context === twins[0][0].context && !hasTwin(item)))
    for (const [item] of twins) delete item.context;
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
  if (sources.some(holdsEchoOfSecret)) item.ownName = true;
  if (element instanceof HTMLInputElement && element.hasAttribute("aria-checked"))
    item.ownChecked = true;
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
  else if (item.role === "slider") {
    const [least, most] = ["min", "max"].map((end) => element.getAttribute(`aria-value${end}`));
    notes.push(`${least ?? 0} to ${most ?? 100}`);
  }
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
