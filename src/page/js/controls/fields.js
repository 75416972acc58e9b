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
/** @type {string[] | null} What was shown around the last field before it was filled. */
let textsAroundFill = null;
let beforeFill = { generation: 0, requestsMade: 0 };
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
  const only = [inside, inside.filter(isVisible), inside.filter(isOnShow)].find(
    (some) => some.length === 1,
  );
  return only?.[0] ?? nearest(element, (outer) => isEditor(outer) && fits(outer)) ?? element;
}

/** @param {Element} element */
function kindOf(element) {
  if (element instanceof HTMLInputElement && element.type === "file") return "file";
  if (element instanceof HTMLSelectElement) return "select";
  if (element instanceof HTMLInputElement && SET_DIRECTLY.test(element.type)) return "direct";
  if (isHelperField(element)) return "code";
  if (isSegment(element)) return "segments";
  if (isTextField(element)) return "text";
  if (isEditor(element)) return "editor";
  if (checkedOf(element) !== null) return "toggle";
  if (isStepper(element)) return "stepper";
  return /^(combobox|listbox)$/.test(roleOf(element)) || element.matches("[aria-haspopup=listbox]")
    ? "picker"
    : "other";
}

/**
 * The one real field behind a code's boxes, whose own inputs only take up room and are never read.
 * @param {Element} element
 */
function fieldBehindSpacer(element) {
  const spacer = "input[aria-hidden=true][tabindex='-1']";
  if (!element.matches(spacer)) return undefined;
  const row = lineage(element)
    .take(6)
    .find((outer) => outer.querySelector(`input:not(${spacer})`));
  const inputs = [...(row?.querySelectorAll("input") ?? [])].filter(isTextField);
  const real = inputs.filter((input) => !input.matches(spacer));
  return real.length === 1 && inputs.length > 3 && !isOnShow(real[0]) ? real[0] : undefined;
}

/** @param {Element} element */
function isGridCell(element) {
  const role = roleOf(element);
  return (
    role === "gridcell" || (role === "cell" && !!element.closest("[role=grid], [role=treegrid]"))
  );
}

/**
 * The control of one of the wanted kinds that an element is or stands for, and its kind.
 * @param {Element} element
 * @param {string[]} wanted
 */
function resolveField(element, wanted) {
  const group = wanted.includes("segments") && !isSegment(element) && segmentGroupOf(element);
  if (group) return { field: group, kind: "segments" };
  const real = wanted.includes("text") && fieldBehindSpacer(element);
  if (real) return { field: real, kind: kindOf(real) };
  // A range is filled from its first field.
  const [start] = wanted.includes("text")
    ? drawnInside(element).slice(0, 40).filter(isTextField).filter(isOnShow)
    : [];
  if (start && controlBox(start) === element && rangeAround(start))
    return { field: start, kind: kindOf(start) };
  const field = controlIn(
    element,
    (inner) =>
      wanted.includes(kindOf(inner)) || (wanted.includes("picker") && declaresPopup(inner)),
  );
  const cell =
    wanted.includes("cell") &&
    nearest(element, (outer) => isGridCell(outer) || CONTROL_ROLES.has(roleOf(outer)));
  if (cell && isGridCell(cell) && kindOf(field) === "other") return { field: cell, kind: "cell" };
  if (field instanceof HTMLSelectElement && wanted.includes("picker")) {
    // A picker that hides its `<select>` may tell the application only of what is done in it.
    const isWrapped = field !== element && encloses(element, field) && !isVisible(field);
    if (isWrapped && mayOpenList(element)) return { field: element, kind: "picker" };
    // A picker that keeps the options itself leaves only the chosen ones in its `<select>`.
    const isEmptied = [...field.options].every((option) => option.selected || !option.value);
    const standIn = isEmptied && standInOf(field);
    if (standIn) return { field: standIn, kind: "picker" };
  }
  const input = wanted.includes("file") && kindOf(field) !== "file" && fileInputOver(element);
  return input ? { field: input, kind: "file" } : { field, kind: kindOf(field) };
}

/**
 * What a target is, once labels and wrappers are seen through.
 * @param {number} id
 * @param {string[]} wanted
 */
function fieldOf(id, wanted) {
  const { field, kind } = resolveField(elementOf(id), wanted);
  const checked = checkedOf(field);
  const opensDialog = field.matches("[aria-haspopup=dialog], [aria-haspopup=grid]");
  const suggests = field.matches("[role=combobox], [aria-haspopup=listbox]");
  return {
    id: shownId(field),
    item: mention(field),
    kind,
    role: roleOf(field),
    checked: checked === "mixed" ? null : !!checked,
    multiline: field instanceof HTMLTextAreaElement,
    multiple: field.matches("[multiple]"),
    takesFolder: field.matches("[webkitdirectory]"),
    readonly: !!statesOf(field, "textbox").readonly,
    picks: suggests && !opensDialog && field.matches("input:not([type=search])"),
    listsOptions:
      !opensDialog &&
      (kind === "picker" || field.matches("[aria-haspopup=listbox], [aria-autocomplete=list]")),
    mayOpenList: mayOpenList(field),
    declaresPopup: declaresPopup(field) || field.hasAttribute("aria-expanded"),
  };
}

/**
 * Refuses what the field could not hold, and notes what it holds now.
 * @param {number} id
 * @param {string} text
 */
function planFill(id, text) {
  const field = elementOf(id);
  beginEdit(field);
  const boxes = codeBoxesFrom(field, text);
  const value = checkFill(field, boxes ? [...text][0] : text);
  const takesChips = kindOf(field) !== "direct" && !(field instanceof HTMLTextAreaElement);
  beforeFill = { generation, requestsMade };
  textsAroundFill = takesChips && text.length < 500 ? displayAround(field) : null;
  return {
    value: boxes ? text : value,
    before: heldValue(field) ?? "",
    boxes: boxes?.map(idOf) ?? [],
    takesOneCharacter: field instanceof HTMLInputElement && field.maxLength === 1,
    isOneLine: field instanceof HTMLInputElement,
  };
}

/**
 * Whether the field has turned the text that it was filled with into chips.
 * @param {number} id
 * @param {string} text
 */
function showsAsChips(id, text) {
  const field = liveNode(id);
  return field instanceof Element && !!textsAroundFill && becameChips(field, text, textsAroundFill);
}

/**
 * Whether the page has done more with the last fill than to change the field.
 * @param {number} id
 */
function usedFill(id) {
  const box = controlBox(actedOn(id));
  const changedElsewhere = [...changeLog].some(
    ([node, change]) =>
      change.kind === "content" &&
      change.generation > beforeFill.generation &&
      !encloses(box, node),
  );
  return changedElsewhere || requestsMade > beforeFill.requestsMade;
}

/** The editor that has opened in or over a grid's cell. @param {number} id */
function cellEditor(id) {
  const [cell, focused] = [liveNode(id), focusedElement()];
  /** @param {Element} element */
  const isField = (element) => /^(text|editor|direct|select|picker)$/.test(kindOf(element));
  if (focused && isField(focused) && (!(cell instanceof Element) || areAdjacent(cell, focused)))
    return shownId(focused);
  const inside = cell instanceof Element && drawnInside(cell).filter(isField).find(isOnShow);
  return inside ? shownId(inside) : null;
}

/**
 * What a cell reads, or `null` if it is gone.
 * @param {number} id
 * @param {number} editorId
 */
function readCell(id, editorId) {
  const [cell, editor] = [liveNode(id), liveNode(editorId)];
  if (!(cell instanceof Element)) return null;
  const isEditing = editor instanceof Element && isOnShow(editor) && editor !== cell;
  return {
    text: textBlocks(cell)
      .map(({ text }) => text)
      .join(" "),
    isEditing,
  };
}

/**
 * Refuses what the field could not hold, before anything in it is changed.
 * @param {Element} field
 * @param {string} text
 */
function checkFill(field, text) {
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
  // The two fields of a range are left together.
  if (rangeAround(field)?.includes(element)) return false;
  return !nearest(element, (outer) => {
    if (encloses(outer, field)) return false;
    const fresh =
      changeLog.get(outer)?.kind === "content" &&
      (changeLog.get(outer)?.generation ?? 0) > actionGeneration;
    return (
      fresh ||
      /^(option|listbox|menu|menuitem)$/.test(roleOf(outer)) ||
      (getComputedStyle(outer).position === "absolute" && areAdjacent(controlBox(field), outer))
    );
  });
}

/** What a later action puts in the field, such as a chosen suggestion, is not the blur's doing. */
function acceptFilledValue() {
  if (lastFilled && !lastFilled.blurred) lastFilled.value = heldValue(lastFilled.field) ?? "";
}

function blurFilled() {
  if (!lastFilled) return;
  lastFilled.blurred = true;
  beginEdit(lastFilled.field);
  /** @type {HTMLElement} */ (lastFilled.field).blur();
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
  if (now === filled.value || showsAsChips(idOf(filled.field), filled.value)) return null;
  const day = isoDay(filled.value);
  return {
    isSameDay: !!day && showsDay(now, day),
    // A search box in a picker empties itself by design.
    isDropped: !now && declaresPopup(filled.field),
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
