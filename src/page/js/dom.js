// The page as a person sees it: one flat tree through shadow roots and slots, and what has changed
// in it. The files that `world.rs` lists share a scope, in an isolated world that the page cannot
// see.

/** @type {WeakMap<Element, ShadowRoot>} Closed roots, which only the protocol can hand us. */
const closedRoots = new WeakMap();
/** @type {WeakSet<Node>} */
const observed = new WeakSet();
/** @type {Set<WeakRef<ShadowRoot>>} */
const shadowRoots = new Set();

/** Counts changes to the page; `changeLog` says where the latest ones were. */
let generation = 1;
/** @typedef {"content" | "attribute" | "removal"} ChangeKind */
/** @type {Map<Node, {generation: number, kind: ChangeKind}>} */
const changeLog = new Map();
const MOST_LOGGED_CHANGES = 500;
/** @type {Set<(records: MutationRecord[]) => void>} */
const changeListeners = new Set();
const observer = new MutationObserver(recordChanges);
let lastScrollAt = -Infinity;

/** @param {Node} node @param {ChangeKind} kind */
function logChange(node, kind) {
  if (isShadowedForm(node)) return;
  const earlier = changeLog.get(node);
  changeLog.delete(node);
  changeLog.set(node, { generation, kind: earlier?.kind === "content" ? "content" : kind });
  if (changeLog.size > MOST_LOGGED_CHANGES)
    changeLog.delete(/** @type {Node} */ (changeLog.keys().next().value));
}

/** @param {MutationRecord[]} records */
function recordChanges(records) {
  if (!records.length) return;
  generation++;
  for (const record of records.slice(-MOST_LOGGED_CHANGES)) {
    const { target, addedNodes } = record;
    if (record.type !== "childList")
      logChange(target, record.type === "attributes" ? "attribute" : "content");
    else if (!addedNodes.length)
      logChange(record.previousSibling ?? record.nextSibling ?? target, "removal");
    for (let at = Math.min(addedNodes.length, MOST_LOGGED_CHANGES) - 1; at >= 0; at--)
      logChange(addedNodes[at], "content");
  }
  for (const listener of changeListeners) listener(records);
}

/** @param {Document | ShadowRoot} root */
function observe(root) {
  if (observed.has(root)) return;
  observed.add(root);
  if (root instanceof ShadowRoot) shadowRoots.add(new WeakRef(root));
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  // A scroll event stays inside its root.
  root.addEventListener("scroll", () => (lastScrollAt = performance.now()), true);
}
observe(document);

/**
 * Remembers what `compute` gives.
 * @template {Node} N
 * @template T
 * @param {(node: N) => T} compute
 * @returns {(node: N) => T}
 */
function untilPageChanges(compute) {
  /** @type {WeakMap<N, T>} */
  let cache = new WeakMap();
  let cachedAt = 0;
  return (node) => {
    if (cachedAt !== generation) [cache, cachedAt] = [new WeakMap(), generation];
    if (!cache.has(node)) cache.set(node, compute(node));
    return /** @type {T} */ (cache.get(node));
  };
}

/** @param {Element} element */
function shadowOf(element) {
  const root = element.shadowRoot ?? closedRoots.get(element);
  if (root) observe(root);
  return root;
}

/** The document and every shadow root that has been met. */
function knownRoots() {
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document];
  for (const weak of shadowRoots) {
    const root = weak.deref();
    if (!root) shadowRoots.delete(weak);
    else if (root.isConnected) roots.push(root);
  }
  return roots;
}

/**
 * A form's fields hide its own members of the same name, even from this world. A form that has lost
 * members which we use is looked through, as if only its children were there.
 * @param {Node | null} node
 */
function isShadowedForm(node) {
  if (!(node instanceof HTMLFormElement)) return false;
  const fields = [...Reflect.get(HTMLFormElement.prototype, "elements", node)];
  const names = fields.flatMap((field) => [field.id, field.getAttribute("name") ?? ""]);
  return names.some(
    (name) => /[A-Z]|^(matches|closest|contains)$/.test(name) && name in HTMLElement.prototype,
  );
}

/** @type {(ParentNode | null)[]} */
let shadowedParents = [];
let shadowedAt = 0;

/** @param {Node} node @returns {ArrayLike<Node> & Iterable<Node>} */
function childrenOf(node) {
  const children = slottedChildrenOf(node);
  if (shadowedAt !== generation) {
    shadowedAt = generation;
    shadowedParents = [...document.forms]
      .filter(isShadowedForm)
      .map((form) => Reflect.get(Node.prototype, "parentNode", form));
  }
  if (!shadowedParents.includes(/** @type {ParentNode} */ (node))) return children;
  return [...children].flatMap((child) =>
    isShadowedForm(child) ? [...Reflect.get(Node.prototype, "childNodes", child)] : child,
  );
}

/** @param {Node} node @returns {ArrayLike<Node> & Iterable<Node>} */
function slottedChildrenOf(node) {
  if (node instanceof HTMLSlotElement) {
    const assigned = node.assignedNodes();
    if (assigned.length) return assigned;
  }
  return ((node instanceof Element && shadowOf(node)) || node).childNodes;
}

/** @param {Node} node @returns {Element | null} */
function parentOf(node) {
  let parent = Reflect.get(Node.prototype, "parentNode", node);
  if (parent && shadowedParents.length && isShadowedForm(parent))
    parent = Reflect.get(Node.prototype, "parentNode", parent);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const closed = closedRoots.get(parent);
  const slot = closed
    ? [...closed.querySelectorAll("slot")].find((each) => each.assignedNodes().includes(node))
    : null;
  return slot ?? /** @type {Element} */ (node).assignedSlot ?? parent;
}

/** @param {Element} element */
function childElements(element) {
  return [...childrenOf(element)].filter((child) => child instanceof Element);
}

/** The node itself if it is an element, then its ancestors. @param {Node} node */
function* lineage(node) {
  for (let at = node instanceof Element ? node : parentOf(node); at; at = parentOf(at)) yield at;
}

/** @param {Node} node @param {(element: Element) => unknown} test */
function nearest(node, test) {
  for (const element of lineage(node)) if (test(element)) return element;
  return null;
}

/** @param {Element} outer @param {Node} inner */
function encloses(outer, inner) {
  return !!nearest(inner, (element) => element === outer);
}

/**
 * Every element below `scope` in document order, through shadow roots.
 * @param {Element | Document} scope
 */
function descendants(scope) {
  /** @type {Element[]} */
  const found = [];
  /** @param {ParentNode | undefined} root */
  const collect = (root) => {
    if (!root) return;
    // Every selector comes through here, and a NodeList's iterator is several times slower.
    const all = root.querySelectorAll("*");
    for (let at = 0, count = all.length; at < count; at++) {
      const element = all[at];
      if (isShadowedForm(element)) continue;
      found.push(element);
      collect(shadowOf(element));
    }
  };
  if (scope instanceof Element) collect(shadowOf(scope));
  collect(scope);
  return found;
}

/** @returns {Element | null} */
function focusedElement() {
  let element = document.activeElement;
  for (let inner; element && (inner = shadowOf(element)?.activeElement);) element = inner;
  return element;
}

/** @param {number} x @param {number} y */
function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  for (
    let inner;
    element && (inner = shadowOf(element)?.elementFromPoint(x, y)) && inner !== element;
  ) {
    if (inner.getRootNode() !== shadowOf(element)) return inner;
    element = inner;
  }
  return element;
}

/** @param {Element} element @param {"x" | "y"} axis */
function scrolls(element, axis = "y") {
  if (element === document.documentElement || element === document.scrollingElement) return false;
  const style = getComputedStyle(element);
  // The body's overflow belongs to the window, unless the root has its own.
  if (
    element === document.body &&
    getComputedStyle(document.documentElement).overflow === "visible"
  )
    return false;
  if (!/auto|scroll/.test(axis === "y" ? style.overflowY : style.overflowX)) return false;
  return axis === "y"
    ? element.scrollHeight > element.clientHeight + 1
    : element.scrollWidth > element.clientWidth + 1;
}

/** @param {string} text */
function squash(text) {
  return text.replace(/\s+/g, " ").trim();
}

/** @param {string} text @param {number} most */
function shorten(text, most) {
  return text.length > most
    ? `${text
        .slice(0, most)
        .toWellFormed()
        .replace(/\uFFFD$/, "")}…`
    : text;
}

/** When the last frame that `nextFrame` waited for began. */
let lastFrameAt = 0;

/**
 * Resolves after the next frame's observers have run, or soon in a frame that Chrome does not draw.
 */
function nextFrame() {
  return new Promise((resolve) => {
    const done = () => {
      clearTimeout(late);
      fence.disconnect();
      setTimeout(resolve);
    };
    let late = setTimeout(done, 100);
    // Intersections are reported in one task, some time after the frame, and a first one is always
    // reported.
    const fence = new IntersectionObserver(done);
    requestAnimationFrame(() => {
      lastFrameAt = performance.now();
      clearTimeout(late);
      late = setTimeout(done, 100);
      if (document.documentElement) fence.observe(document.documentElement);
    });
  });
}

/**
 * What the page says when it turns a call down. Each `{}` in the message stands for one of the
 * nodes.
 */
class Problem extends Error {
  /**
   * @param {"stale" | "not_yet" | "refused" | "usage"} kind
   * @param {string} message
   * @param {Element[]} nodes
   */
  constructor(kind, message, ...nodes) {
    super(message);
    this.kind = kind;
    this.nodes = nodes;
  }
}
