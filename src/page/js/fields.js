// Form fields: getting them ready for input, and reading back what they then hold.

const SET_DIRECTLY = /^(color|date|datetime-local|month|range|time|week)$/;
/** @type {Record<string, string | undefined>} */
const FORMATS = {
  color: "#rrggbb",
  date: "YYYY-MM-DD",
  "datetime-local": "YYYY-MM-DDTHH:MM",
  month: "YYYY-MM",
  number: "a number",
  time: "HH:MM",
  week: "YYYY-Www",
};

/**
 * @type {{field: Element, value: string, blurred?: boolean} | null} The field that still has the
 * focus from a fill.
 */
let lastFilled = null;
/** @type {{field: Element | undefined, strayed: boolean, until: number} | null} */
let typing = null;
/** @type {Set<Element>} */
const givenSecrets = new Set();

/**
 * The one control that a label or a wrapper stands for.
 * @param {Element} element
 * @param {(inner: Element) => boolean} fits
 */
function controlIn(element, fits) {
  if (fits(element)) return element;
  const labelled = nearest(element, (outer) => outer instanceof HTMLLabelElement);
  const control = labelled instanceof HTMLLabelElement && labelled.control;
  if (control && fits(control)) return control;
  const inside = descendants(element).filter(fits);
  const seen = inside.length > 1 ? inside.filter(isVisible) : inside;
  return seen.length === 1
    ? seen[0]
    : (nearest(element, (outer) => isEditor(outer) && fits(outer)) ?? element);
}

/** @param {Element} element */
function kindOf(element) {
  if (element instanceof HTMLInputElement && element.type === "file") return "file";
  if (element instanceof HTMLSelectElement) return "select";
  if (element instanceof HTMLInputElement && SET_DIRECTLY.test(element.type)) return "direct";
  if (isTextField(element)) return "text";
  if (isEditor(element)) return "editor";
  if (checkedOf(element) !== null) return "toggle";
  return /^(combobox|listbox)$/.test(roleOf(element)) || element.matches("[aria-haspopup=listbox]")
    ? "picker"
    : "other";
}

/**
 * What a target is, once labels and wrappers are seen through.
 * @param {number} id
 * @param {string[]} wanted
 */
function fieldOf(id, wanted) {
  const element = elementOf(id);
  const field = controlIn(
    element,
    (inner) =>
      wanted.includes(kindOf(inner)) || (wanted.includes("picker") && roleOf(inner) === "combobox"),
  );
  const checked = checkedOf(field);
  const picks = field.matches("input[role=combobox]:not([type=search])");
  return {
    id: shownId(field),
    kind: kindOf(field),
    role: roleOf(field),
    checked: checked === "mixed" ? null : !!checked,
    multiline: field instanceof HTMLTextAreaElement,
    multiple: field.matches("[multiple]"),
    picks,
  };
}

/**
 * Refuses what the field could not hold, before anything in it is changed.
 * @param {number} id
 * @param {string} text
 */
function checkFill(id, text) {
  const field = elementOf(id);
  requireOperable(field);
  if (statesOf(field, "textbox").readonly) throw new Problem("refused", "{} is read-only", field);
  requireUncovered(field);
  if (!isTextField(field)) return text;
  if (field instanceof HTMLInputElement && text.includes("\n"))
    throw new Problem("refused", "{} holds one line, and the text has a line break", field);
  if (
    field.maxLength >= 0 &&
    text.length > field.maxLength &&
    !Object.hasOwn(FORMATS, field.type)
  ) {
    throw new Problem(
      "refused",
      `{} holds at most ${field.maxLength} characters, and the text has ${text.length}`,
      field,
    );
  }
  if (
    !(field instanceof HTMLInputElement) ||
    !(SET_DIRECTLY.test(field.type) || field.type === "number") ||
    !text
  )
    return text;
  const trial = /** @type {HTMLInputElement} */ (field.cloneNode());
  trial.value = text.trim();
  const kept =
    field.type === "range"
      ? Number(trial.value) === Number(text)
      : field.type === "color"
        ? /^#[\da-f]{6}$/i.test(text.trim())
        : !!trial.value;
  const format =
    FORMATS[field.type] ??
    `a number from ${field.min || 0} to ${field.max || 100} in steps of ${field.step || 1}`;
  if (!kept) throw new Problem("refused", `{} takes ${format}`, field);
  return trial.value;
}

/** @param {number} id @param {boolean} writes */
function checkKeys(id, writes) {
  const element = elementOf(id);
  requireOperable(element);
  if (writes && statesOf(element, "textbox").readonly)
    throw new Problem("refused", "{} is read-only", element);
  requireUncovered(element);
}

/**
 * Typing needs no pointer, but a person could not get past an overlay. A floating label or a
 * widget's own chrome is none.
 * @param {Element} field
 */
function requireUncovered(field) {
  try {
    reach(field, null);
  } catch (problem) {
    const cover = problem instanceof Problem && problem.nodes[1];
    const own =
      cover &&
      [...lineage(field)]
        .slice(1, 4)
        .some(
          (outer) =>
            encloses(outer, cover) &&
            outer !== document.body &&
            getComputedStyle(cover).position !== "fixed",
        );
    if (field.closest("[inert]") || (cover && !own && !encloses(field, cover))) throw problem;
  }
}

/** @param {number} id @param {"keep" | "all" | "end"} selection */
function focusOn(id, selection) {
  const element = /** @type {HTMLElement} */ (elementOf(id));
  requireOperable(element);
  // Each frame remembers a focused element, whichever frame has the keys.
  const had = focusedElement() === element && document.hasFocus();
  if (!document.hasFocus()) window.focus();
  if (!had) element.focus();
  const focused = focusedElement();
  if (focused !== element && !(focused && encloses(element, focused))) {
    if (focused && focused !== document.body)
      throw new Problem(
        "refused",
        "{} does not keep the focus, which went to {}",
        element,
        focused,
      );
    throw new Problem("refused", "{} cannot take the focus", element);
  }
  if (selection === "keep" || (selection === "end" && had)) return;
  if (isTextField(element)) element.select();
  else if (isEditor(element)) getSelection()?.selectAllChildren(element);
  if (selection === "end") getSelection()?.modify("move", "forward", "documentboundary");
}

/**
 * From here to `endTyping`, text that is headed for another field is stopped.
 * @param {number} id
 * @param {boolean} secret
 */
function beginTyping(id, secret) {
  const field = /** @type {Element | undefined} */ (liveNode(id));
  typing = { field, strayed: false, until: performance.now() + LONGEST_GESTURE_MS };
  if (!field) return;
  if (!formerValues.has(field) && isTextField(field)) formerValues.set(field, squash(field.value));
  if (secret) [secretFields, givenSecrets].forEach((fields) => fields.add(field));
}

/** Whether all the text went to the field. */
function endTyping() {
  const strayed = typing?.strayed;
  typing = null;
  return !strayed;
}

window.addEventListener(
  "beforeinput",
  (event) => {
    if (!typing || !event.isTrusted || performance.now() > typing.until) return;
    typing.until = performance.now() + LONGEST_GESTURE_MS;
    if (focusedElement() === typing.field) return;
    typing.strayed = true;
    event.preventDefault();
    event.stopImmediatePropagation();
  },
  true,
);

/** @param {Element} field */
function announce(field) {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * For fields that are not typed into. From this world the setter is the native one, so React sees
 * the change.
 * @param {number} id
 * @param {string} value
 */
function setValue(id, value) {
  const field = /** @type {HTMLInputElement} */ (elementOf(id));
  field.value = value;
  announce(field);
}

/**
 * A field's state after an action, or `null` if it is gone. It is not asked whether its row still
 * reads the same.
 * @param {number} id
 */
function readBack(id) {
  const field = liveNode(id);
  if (!(field instanceof Element)) return null;
  generation++;
  logChange(field, "content");
  const value = heldValue(field) ?? "";
  if (isTextField(field)) lastFilled = { field, value };
  const scrolled = isEditor(field) && !!nearest(field, (outer) => outer.scrollTop);
  const chosen =
    field instanceof HTMLSelectElement
      ? [...field.selectedOptions].map((option) => option.index)
      : [];
  return {
    value,
    sensitive: isSensitive(field),
    password: field.matches("[type=password]"),
    checked: checkedOf(field) === "mixed" ? null : !!checkedOf(field),
    chosen,
    scrolled,
  };
}

/**
 * Whether acting on the element should first take the focus from the last filled field. Its
 * suggestions need it kept.
 * @param {number | null} id
 */
function needsBlur(id) {
  const field = lastFilled?.field;
  if (!field || focusedElement() !== field) return false;
  const element = id && elementOf(id);
  if (!element) return true;
  if (encloses(element, field) || labelsOf(field).some((label) => encloses(label, element)))
    return false;
  return !nearest(element, (outer) => {
    if (encloses(outer, field)) return false;
    const fresh =
      changeLog.get(outer)?.kind === "content" &&
      (changeLog.get(outer)?.generation ?? 0) > actionGeneration;
    return (
      fresh ||
      /^(option|listbox|menu|menuitem)$/.test(roleOf(outer)) ||
      getComputedStyle(outer).position === "absolute"
    );
  });
}

/** What a later action puts in the field, such as a chosen suggestion, is not the blur's doing. */
function acceptFilledValue() {
  if (lastFilled && !lastFilled.blurred) lastFilled.value = heldValue(lastFilled.field) ?? "";
}

function blurFilled() {
  if (lastFilled) lastFilled.blurred = true;
  /** @type {HTMLElement | undefined} */ (lastFilled?.field)?.blur();
}

/**
 * What the blur did to the field's value. If it hid the next target, the focus goes back.
 * @param {number | null} next
 */
function afterBlur(next) {
  const filled = lastFilled;
  lastFilled = null;
  if (!filled?.field.isConnected) return null;
  const target = liveNode(next);
  if (target instanceof Element && !isVisible(surfaceOf(target)))
    /** @type {HTMLElement} */ (filled.field).focus();
  const now = heldValue(filled.field) ?? "";
  // A search box in a picker empties itself by design.
  if (now === filled.value || (!now && roleOf(filled.field) === "combobox")) return null;
  return {
    field: mention(filled.field),
    before: filled.value,
    now,
    sensitive: isSensitive(filled.field),
  };
}

function focusHolder() {
  const element = focusedElement();
  return element &&
    element !== document.documentElement &&
    (element !== document.body || isEditor(element))
    ? shownId(element)
    : null;
}

function holdsSecret() {
  return [...givenSecrets].some((field) => field.isConnected && !!heldValue(field));
}

/** The whole value of a field or an editor; `null` for anything else. @param {number} id */
function fieldText(id) {
  const element = elementOf(id);
  if (!isTextField(element) && !isEditor(element)) return null;
  return isSensitive(element) && heldValue(element) ? "(hidden)" : heldValue(element);
}

function blurFocused() {
  const focused = focusedElement();
  if (focused instanceof HTMLElement) focused.blur();
}
