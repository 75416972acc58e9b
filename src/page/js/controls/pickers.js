// Pickers that pages build of other elements: the state of a `select` on one, and what it holds.

/**
 * @typedef {object} Picking
 * @property {Set<string>} offered The labels that the picker showed with no search typed.
 * @property {string[]} echoes What it showed for the search before the present one.
 * @property {string} query That search.
 * @property {Element | null} branch The last step of a path.
 * @property {WeakSet<Element>} expanded The branches that were opened in search of an option.
 * @property {Element[]} popups Its popups before the last click.
 * @property {boolean} couldCreate It has offered to make an option of the search.
 * @property {string[]} listed The labels on show before the last click.
 * @property {string[]} around What was shown in and around its box before the last click.
 */

/** @type {Picking} */
let picking = newPicking();

/** @returns {Picking} */
function newPicking() {
  return {
    offered: new Set(),
    echoes: [],
    query: "",
    branch: null,
    expanded: new WeakSet(),
    around: [],
    listed: [],
    popups: [],
    couldCreate: false,
  };
}

/**
 * Whether `select` may try to open the element. A plain button would do its work instead.
 * @param {Element} element
 */
function mayOpenList(element) {
  if (declaresPopup(element) || isOwnList(element)) return true;
  if (element instanceof HTMLInputElement) {
    // A field with a list of its own turns the browser's off, or names one that does not exist.
    const ownsList = element.hasAttribute("autocomplete") && /^(off|)$/.test(element.autocomplete);
    return isTextField(element) && (element.readOnly || ownsList);
  }
  if (element.hasAttribute("aria-expanded")) return true;
  const isInControl = nearest(element, (outer) => CONTROL_ROLES.has(roleOf(outer)));
  const takesFocus =
    element.matches("[tabindex]") || !!element.querySelector("[tabindex='0'], input");
  const isSmall = element.getBoundingClientRect().height < 120;
  return (
    !isInControl &&
    !roleOf(element) &&
    isSmall &&
    (takesFocus || !!element.closest("[tabindex='0']"))
  );
}

/** @param {number} id */
function beginPicking(id) {
  picking = newPicking();
  watchPopups(id);
}

/** The field that narrows a picker's list: its own, or one in its popup. @param {Element} picker */
function searchFieldOf(picker) {
  const areas = [...popupsOf(picker), picker, controlBox(picker)];
  return areas
    .flatMap((area) => [area, ...drawnInside(area)])
    .filter(
      (inner) =>
        isEditor(inner) || (isTextField(inner) && !inner.readOnly && kindOf(inner) === "text"),
    )
    .find(
      (field) =>
        field.checkVisibility({ visibilityProperty: true }) &&
        !isDisabled(field) &&
        field.ariaHidden !== "true" &&
        field.ariaReadOnly !== "true",
    );
}

/**
 * An entry that repeats the search, such as "Create …" or "Nothing matches …", is no option. It is
 * known by having repeated the search before, too.
 * @param {string} label
 * @param {string} query
 */
function isEcho(label, query) {
  if (!query || picking.offered.has(label) || !label.includes(query)) return false;
  const isQuoted = /["'“”‘’«»„「]\s?$/.test(label.slice(0, label.indexOf(query)));
  return (
    isQuoted ||
    (query !== picking.query && picking.echoes.includes(label.replace(query, () => picking.query)))
  );
}

/**
 * Looks for the option that `text` names among those on show.
 * @param {number} id
 * @param {string} text
 * @param {string} query The search that has been typed, if any.
 */
function findOption(id, text, query) {
  const picker = actedOn(id);
  const all = shownOptions(picker);
  const options = all.filter(({ label }) => !isEcho(label, query));
  const echoes = all.filter((option) => !options.includes(option));
  if (!query) for (const { label } of all) picking.offered.add(label);
  if (query && query !== text)
    Object.assign(picking, { query, echoes: all.map(({ label }) => label) });
  let found = namedOptions(options, text);
  const { branch } = picking;
  if (branch?.isConnected) {
    const after = found.filter(
      ({ element }) => branch.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING,
    );
    found = (after.length ? after : found).slice(0, 1);
  }
  const values = new Set(found.map(({ element }) => element.getAttribute("data-value")));
  if (values.size === 1 && !values.has(null)) found = found.slice(0, 1);
  const labels = query ? options.map(({ label }) => label) : [...picking.offered];
  const search = searchFieldOf(picker);
  const creates = echoes.find(
    ({ element, label }) => !isDisabled(element) && !/^no(thing)?\b/i.test(label),
  );
  if (creates) picking.couldCreate = true;
  return {
    isOpen: popupsOf(picker).length > 0,
    matches: found.map((option) => describeOption(option, all, picker)),
    partMatches: [...new Set(labels.filter((label) => hasWords(label, text)))],
    creates: creates && describeOption(creates, all, picker),
    search: search && { id: shownId(search), text: heldValue(search) ?? "" },
    offered: listed(
      [...(picking.offered.size ? picking.offered : labels)].map((label) => JSON.stringify(label)),
    ),
  };
}

/** @param {Option} option @param {Option[]} all @param {Element} picker */
function describeOption({ element, label, blocks }, all, picker) {
  const index = all.findIndex((option) => option.element === element);
  const neighbour = [all[index + 1], all[index - 1]].find(
    (other) => other && !isDisabled(other.element),
  );
  const holdsOptions = all.some(
    (other) => other.element !== element && encloses(element, other.element),
  );
  const role = roleOf(element);
  const isCommand =
    /^(menuitem|button|link)$/.test(role) || (!role && !!element.querySelector("a[href], button"));
  const shown = isMenuButton(picker) ? [] : displayOf(picker);
  return {
    id: shownId(element),
    target: shownId(
      holdsOptions || role === "treeitem" ? (blocks[0]?.element ?? element) : element,
    ),
    label,
    mark: markOf(element),
    takesMany:
      isOwnList(picker) || !!nearest(element, (outer) => outer.ariaMultiSelectable === "true"),
    neighbour: neighbour && shownId(neighbour.element),
    disabled: isDisabled(element),
    expanded: expandedOf(element),
    expander: expanderOf(element, blocks[0]?.element),
    isCommand: isCommand && !/^(combobox|listbox|textbox)$/.test(roleOf(picker)),
    // "Korea, South" on show is not "Korea" among other things.
    isListed: shown.some(
      (text) =>
        !all.some(
          (other) =>
            other.label !== label && other.label.includes(",") && text.includes(other.label),
        ) && text.split(",").map(squash).includes(label),
    ),
  };
}

/**
 * The text of a menu's button is no value, even where an item reads the same.
 * @param {Element} picker
 */
function isMenuButton(picker) {
  return /^(button|link|menuitem)$/.test(roleOf(picker)) && picker.ariaHasPopup !== "listbox";
}

/** @param {number} optionId */
function optionMark(optionId) {
  const option = liveNode(optionId);
  return option instanceof Element ? markOf(option) : "none";
}

/**
 * Whether `next` is on show below an option, which makes the option a step of a path. In a tree it
 * is indented, and in a cascade it is in another column.
 * @param {number} id
 * @param {number} optionId
 * @param {string} next
 */
function enterBranch(id, optionId, next) {
  const [picker, branch] = [liveNode(id), liveNode(optionId)];
  if (!(picker instanceof Element)) return false;
  const options = shownOptions(picker);
  // A cascade may have drawn the option anew, or put the next level in its place.
  if (!(branch instanceof Element))
    return (
      !!picking.listed.length &&
      newOptions(picker).length === options.length &&
      namedOptions(options, next).length > 0
    );
  /** @param {Option} option */
  const indent = ({ element, blocks }) =>
    (blocks[0]?.element ?? element).getBoundingClientRect().left;
  const own = optionOf(branch);
  const after = options.slice(options.findIndex(({ element }) => element === branch) + 1);
  const { left, right } = branch.getBoundingClientRect();
  /** @param {Option} option */
  const isBeside = ({ element }) => {
    const rect = element.getBoundingClientRect();
    return rect.left > right - 16 || rect.right < left + 16;
  };
  const end = after.findIndex((option) => indent(option) <= indent(own) + 4);
  const beside = after.filter(isBeside);
  const below = [
    ...after.slice(0, end < 0 ? undefined : end).filter((option) => !isBeside(option)),
    ...beside,
  ];
  const opened = newOptions(picker).some(({ element }) =>
    beside.some((option) => option.element === element),
  );
  const mayLead =
    expandedOf(branch) !== null ||
    declaresPopup(branch) ||
    opened ||
    !nearest(branch, (outer) => outer.ariaMultiSelectable === "true");
  if (!mayLead || !(opened || namedOptions(below, next).length)) return false;
  picking.branch = branch;
  return true;
}

/** The options that were not on show before the last click. @param {Element} picker */
function newOptions(picker) {
  return shownOptions(picker).filter(({ label }) => !picking.listed.includes(label));
}

/**
 * The options that the last click opened beside the list, or `null` if it opened none.
 * @param {number} id
 */
function openedByChoice(id) {
  const picker = actedOn(id);
  const fresh = newOptions(picker).map(({ element }) => element);
  const options = shownOptions(picker);
  const [first] = options;
  const opened = options.filter(
    ({ element }) =>
      fresh.includes(element) &&
      Math.abs(element.getBoundingClientRect().left - first.element.getBoundingClientRect().left) >
        40,
  );
  return opened.length ? listed(opened.map(({ label }) => JSON.stringify(label))) : null;
}

function offeredToCreate() {
  return picking.couldCreate;
}

/**
 * Whether a search field still holds what was typed there.
 * @param {number} id
 * @param {string} query
 */
function holdsQuery(id, query) {
  const field = liveNode(id);
  return field instanceof Element && field.checkVisibility() && heldValue(field)?.trim() === query;
}

/** The field's text is again what the page put there. @param {number} id */
function forgetTyping(id) {
  typedInto.delete(/** @type {Element} */ (liveNode(id)));
}

/** What opens the first closed branch of a tree that has not been tried. @param {number} id */
function closedBranch(id) {
  for (const { element, blocks } of shownOptions(actedOn(id))) {
    if (expandedOf(element) !== false || picking.expanded.has(element)) continue;
    picking.expanded.add(element);
    const expander = expanderOf(element, blocks[0]?.element);
    if (expander) return expander;
  }
  return null;
}

/**
 * Moves a picker's list to its top, or on to what it has not drawn yet. Says whether it moved.
 * @param {number} id
 * @param {boolean} toTop
 */
function scrollOptions(id, toTop) {
  const picker = actedOn(id);
  const last = shownOptions(picker).at(-1)?.element;
  const list =
    last &&
    nearest(
      last,
      (outer) =>
        outer !== last &&
        outer.scrollHeight > outer.clientHeight + 4 &&
        getComputedStyle(outer).overflowY !== "visible",
    );
  if (!list || !popupsOf(picker).some((popup) => encloses(popup, list))) return false;
  const before = list.scrollTop;
  const drawn = last.getBoundingClientRect().top - list.getBoundingClientRect().top;
  list.scrollTo({
    top: toTop ? 0 : before + Math.max(drawn, list.clientHeight / 2),
    behavior: "instant",
  });
  return list.scrollTop !== before;
}

/**
 * What a picker shows as its value, or `null` if it is gone.
 * @param {number} id
 * @param {string} label
 */
function pickerDisplay(id, label) {
  const picker = liveNode(id);
  if (!(picker instanceof Element)) return null;
  const texts = displayOf(picker);
  const around = displayAround(picker);
  const fresh = around.filter((text) => !picking.around.includes(text));
  /** A control may show more of an option than its label, or less. @param {string} text */
  const resembles = (text) =>
    !picking.offered.has(text) &&
    (hasWords(text, label) || (text.length > 1 && hasWords(label, text)));
  const search = searchFieldOf(picker);
  const typed = search && popupsOf(picker).length === 0 && folded(heldValue(search) ?? "");
  return {
    texts,
    isExactly: !isMenuButton(picker) && texts.some((text) => text === squash(label)),
    shows:
      mentions([...texts, ...fresh], label) || fresh.some(resembles) || typed === folded(label),
    showsOther: fresh.some((text) => text !== label && picking.offered.has(text)),
  };
}

/** Call before an option is clicked. @param {number} id */
function beforeChoice(id) {
  const picker = actedOn(id);
  picking.around = displayAround(picker);
  picking.listed = shownOptions(picker).map(({ label }) => label);
  picking.popups = popupsOf(picker);
  return displayOf(picker);
}

/**
 * Call once the click has settled. Says whether the search is over: its text is gone, or is now the
 * picker's value.
 * @param {number} id
 * @param {string} query
 * @param {string} label
 */
function afterChoice(id, query, label) {
  const picker = liveNode(id);
  if (!(picker instanceof Element)) return true;
  disownNewPopups(picker, picking.popups);
  const search = searchFieldOf(picker);
  if (!search) return true;
  const isValue = folded(query) === folded(label) && !popupsOf(picker).length;
  const isOver = !query || heldValue(search)?.trim() !== query || isValue;
  if (isOver && (query || !popupsOf(picker).length)) typedInto.delete(search);
  return isOver;
}

/** The labels on show in a combobox that was filled. @param {number} id */
function suggestionsOf(id) {
  const field = liveNode(id);
  if (!(field instanceof Element)) return null;
  return listed(
    shownOptions(field)
      .slice(0, 8)
      .map(({ label }) => JSON.stringify(label)),
  );
}
