// Ids for nodes, and the check that an element still stands for what it did when it was shown.
// Lists recycle their elements, so that the same "Delete" button may belong to another row a moment
// later.

/**
 * @typedef {object} Identity
 * @property {string} label
 * @property {Element | null} row The repeated element whose text tells this one from its twins, if
 *   any.
 * @property {{text: string, anyNumber: boolean}[]} marks Texts that the row must go on holding.
 * @property {string[]} neighbours How the rows beside it began.
 * @property {boolean} hasTwin
 * @property {number} generation
 *
 * @typedef {{node: WeakRef<Node>, identity?: Identity, was?: string, retired?: boolean}} Known
 */

/** @type {WeakMap<Node, number>} */
const ids = new WeakMap();
/** @type {Map<number, Known>} */
const known = new Map();
/**
 * @type {WeakMap<Element, string>} What fields held before we filled them: our own edit recycles no
 *   row.
 */
const formerValues = new WeakMap();
let lastId = 0;
let sweepAt = 2000;

/** @param {Node} node */
function idOf(node) {
  let id = ids.get(node);
  if (!id) {
    ids.set(node, (id = ++lastId));
    known.set(id, { node: new WeakRef(node) });
  }
  return id;
}

/** Forgets nodes that the page has let go of, once enough have gathered, and says which. */
function sweep() {
  if (known.size < sweepAt) return [];
  const gone = [...known]
    .filter(([, entry]) => entry.retired || !entry.node.deref()?.isConnected)
    .map(([id]) => id);
  for (const id of gone) {
    const node = known.get(id)?.node.deref();
    if (node && ids.get(node) === id) ids.delete(node);
    known.delete(id);
  }
  sweepAt = 2 * known.size + 2000;
  return gone;
}

/** @param {number | null | undefined} id */
function liveNode(id) {
  const node = id ? known.get(id)?.node.deref() : undefined;
  return node?.isConnected ? node : undefined;
}

const labelOf = untilPageChanges((/** @type {Element} */ element) => {
  const role = roleOf(element);
  return (
    nameOf(element, role) ||
    (role || element.childElementCount > 10
      ? ""
      : shorten(squash(contentName(element, element, 80)), 80))
  );
});

/** A row's first texts, each with the node that holds it. */
const textsOf = untilPageChanges((/** @type {Element} */ row) => {
  /** @type {{text: string, holder: Node}[]} */
  const texts = [];
  let room = 200;
  /** @param {Node} parent */
  const collect = (parent) => {
    for (const node of childrenOf(parent)) {
      if (texts.length >= 10 || room-- < 0) return;
      if (node instanceof Text && isEchoOfSecret(node)) continue;
      const field = node instanceof Element && isTextField(node) && !isSensitive(node);
      const text = squash(
        (field ? node.value : node instanceof Text ? node.data : "").slice(0, 200),
      );
      if (text) texts.push({ text, holder: node });
      else if (
        node instanceof Element &&
        !node.matches("script, style, select, time, [hidden]") &&
        !isEditor(node)
      )
        collect(node);
    }
  };
  collect(row);
  return texts;
});

/** The nearest siblings of the same make. */
const likeSiblings = untilPageChanges((/** @type {Element} */ row) => {
  /** @type {Element[]} */
  const found = [];
  const explicit = isExplicitRow(row);
  for (const step of /** @type {const} */ (["previousElementSibling", "nextElementSibling"])) {
    for (let sibling = row[step], left = 6; sibling && left--; sibling = sibling[step]) {
      if (isShadowedForm(sibling)) break;
      if (
        sibling.localName === row.localName &&
        (explicit || sibling.classList[0] === row.classList[0])
      )
        found.push(sibling);
    }
  }
  return found;
});

/** @param {Element} element */
function isExplicitRow(element) {
  return (
    /^(tr|li|article)$/.test(element.localName) ||
    /^(row|listitem|option|treeitem|article)$/.test(element.getAttribute("role") ?? "")
  );
}

/** @param {string} text */
function withoutNumbers(text) {
  return text.replace(/\d+/g, "#");
}

/** @param {Element} row */
function rowId(row) {
  return ["data-id", "data-key", "data-row-id", "data-item-id"]
    .map((name) => row.getAttribute(name))
    .find(Boolean);
}

/**
 * The fewest leading texts that set a row apart from its siblings.
 * @param {Element} row
 * @param {Element | null} except
 */
function marksOf(row, except) {
  let rivals = likeSiblings(row).map((sibling) => textsOf(sibling).map(({ text }) => text));
  const alone = rivals.length < 2;
  const id = rowId(row);
  const marks = id ? [{ text: `\0${id}`, anyNumber: false }] : [];
  for (const { text, holder } of textsOf(row)) {
    if (except && (except === holder || except.contains(holder))) continue;
    // "Apples: 3" is told apart by its word and may count on; "Invoice 17" is told apart by its
    // number.
    const worded = /\p{L}/u.test(text);
    const anyNumber =
      worded &&
      rivals.length > 0 &&
      !rivals.some((rival) => rival.map(withoutNumbers).includes(withoutNumbers(text)));
    marks.push({ text: anyNumber ? withoutNumbers(text) : text, anyNumber });
    // A bare number may be the row's position, which the next occupant has too.
    if (worded) rivals = rivals.filter((rival) => rival.includes(text));
    if (worded && !rivals.length && (!alone || marks.length > 2)) break;
  }
  return marks;
}

/** @param {Element} element @returns {Identity} */
function identityOf(element) {
  const label = labelOf(element);
  const role = roleOf(element);
  /** @param {Element | null} row @param {Identity["marks"]} marks @param {boolean} hasTwin */
  const identity = (row, marks, hasTwin) => {
    const neighbours = row ? likeSiblings(row).map((sibling) => textsOf(sibling)[0]?.text) : [];
    return { label, row, marks, neighbours, hasTwin, generation };
  };
  if (role && !CONTROL_ROLES.has(role) && !isExplicitRow(element) && role !== "img")
    return identity(null, [], false);
  /** @param {Element} sibling */
  const holdsTwin = (sibling) =>
    [...sibling.getElementsByTagName(element.localName)]
      .slice(0, 12)
      .some((other) => labelOf(other) === label);
  /** @type {Element | null} */
  let item = null;
  let climbed = 0;
  for (const outer of lineage(element)) {
    if (climbed++ > 8 || outer === document.body) break;
    const siblings = outer.localName === "td" ? [] : likeSiblings(outer);
    const twinned =
      outer !== element &&
      (siblings.slice(0, 1).some(holdsTwin) || siblings.slice(-1).some(holdsTwin));
    const marks =
      twinned ||
      (isExplicitRow(outer) &&
        outer !== element &&
        !siblings.length &&
        (outer.localName !== "li" || !isTextField(element)))
        ? marksOf(outer, element)
        : [];
    if (marks.length) return identity(outer, marks, true);
    if (
      isExplicitRow(outer) ||
      (siblings.length > 1 && outer.localName !== "p" && outer.localName !== "a")
    )
      item ??= outer;
    if (isExplicitRow(outer)) break;
  }
  if (!item || (FIELD_ROLES.has(role) && label)) return identity(null, [], false);
  const marks = item === element || !label ? marksOf(item, null) : [];
  // With no twin around, a bare number beside a control is its reading, as beside a slider.
  const isRow = item === element || isExplicitRow(item);
  return identity(item, isRow ? marks : marks.filter(({ text }) => /[\p{L}\0]/u.test(text)), false);
}

/**
 * @param {Element} element
 * @param {Identity} identity
 * @returns {"same" | "renamed" | "recycled"}
 */
function compareIdentity(element, identity) {
  const { row, marks } = identity;
  const label = labelOf(element);
  if (!row)
    return withoutNumbers(label) === withoutNumbers(identity.label) || element === lastActedOn
      ? "same"
      : "renamed";
  const texts = textsOf(row).flatMap(({ text, holder }) => [
    text,
    formerValues.get(/** @type {Element} */ (holder)) ?? text,
  ]);
  texts.push(`\0${rowId(row)}`);
  const holds = marks.every(({ text, anyNumber }) =>
    texts.some((held) => (anyNumber ? withoutNumbers(held) : held) === text),
  );
  if (encloses(row, element) && (marks.length ? holds : label === identity.label)) return "same";
  // "Play" may turn into "Pause" under our own click; an item that takes its neighbour's text has
  // been recycled.
  const toggled =
    element === lastActedOn &&
    !identity.hasTwin &&
    !identity.neighbours.includes(texts[0]) &&
    !rowId(row);
  return toggled && withoutNumbers(label) !== withoutNumbers(identity.label) ? "same" : "recycled";
}

/** The row's text, to tell the element from others of its name. */
const contextOf = untilPageChanges((/** @type {Element} */ element) => {
  /** @param {Element} each */
  const isControl = (each) => each === element || each.matches("button, [role=button]");
  /** @param {Element} outer */
  const around = (outer) =>
    textsOf(outer).filter(({ holder }) => isRendered(holder) && !nearest(holder, isControl));
  const label = labelOf(element);
  const row = known.get(ids.get(element) ?? 0)?.identity?.row;
  const rows = [...(row && row !== element ? [row] : []), ...[...lineage(element)].slice(1, 5)];
  const texts = rows
    .map((outer) =>
      around(outer).filter(
        ({ text, holder }) =>
          text !== label &&
          (outer === row || !nearest(holder, (each) => each.matches("a, textarea"))),
      ),
    )
    .find((found) => found.length);
  return (
    texts &&
    shorten(
      texts
        .slice(0, 3)
        .map(({ text }) => text)
        .join(" "),
      60,
    )
  );
});

/**
 * The id under which to show an element now. A recycled one gets a new id, and its old one goes
 * stale.
 * @param {Element} element
 */
function shownId(element) {
  let entry = /** @type {Known} */ (known.get(idOf(element)));
  if (entry.identity?.generation === generation) return idOf(element);
  if (entry.identity && compareIdentity(element, entry.identity) === "recycled") {
    entry.retired = true;
    entry.identity = undefined;
    ids.delete(element);
    entry = /** @type {Known} */ (known.get(idOf(element)));
  }
  const { label, marks, hasTwin } = (entry.identity = identityOf(element));
  const place = hasTwin
    ? ` in "${shorten(textsOf(/** @type {Element} */ (entry.identity.row))[0]?.text ?? marks[0].text, 40)}"`
    : "";
  entry.was = `${roleOf(element) || "element"} ${JSON.stringify(shorten(label, 60))}${place}`;
  return idOf(element);
}

/**
 * The element behind an id, if it is there and still stands for the same thing.
 * @param {number} id
 */
function elementOf(id) {
  const entry = known.get(id);
  const element = liveNode(id);
  const was = entry?.was?.replaceAll("{}", "{ }") ?? "the element";
  if (!entry || !(element instanceof Element))
    throw new Problem("stale", `${was} is no longer on the page`);
  if (entry.retired || (entry.identity && compareIdentity(element, entry.identity) !== "same")) {
    throw new Problem("stale", `it was ${was}, and that element is now {}`, element);
  }
  return element;
}
