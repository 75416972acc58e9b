// Whether an action has shown a result: a change that a person would notice, and that is not more
// of what was changing anyway. A ripple, a focus ring and a clock are none.

const MOST_UNREAD_CHANGES = 1000;
/** A change that no known work made is the work of a message that came this recently. */
const REPLY_TO_CHANGE_MS = 250;
const SHOWS_SOMETHING = "img, video, canvas, iframe, input, select, textarea, button, [role=img]";
const STATE_ATTRIBUTE =
  /^(aria-(checked|expanded|invalid|label|pressed|selected|sort|valuenow)|checked|hidden|open|src|value)$/;
const REVEALING_CLASS = /show|open|hid|visible|collaps|expand|none|^in$/i;
const SELECTING_CLASS = /active|selected|checked|current|error|invalid|success|done/i;
const REVEALING_STYLE = /(?:^|[\s;])(display|visibility)\s*:[^;]*/g;

/**
 * @typedef {{record: MutationRecord, at: number, isOwn: boolean}} Change
 * @typedef {{count: number, last: number, gap: number}} Beat How an element changes by itself.
 */

/** @type {Change[]} They are read only when a wait depends on them. */
let unreadChanges = [];
/** @type {WeakMap<Node, Beat>} */
const beats = new WeakMap();
/** @type {WeakSet<Node>} What has changed by itself during the action. */
let restless = new WeakSet();
/** A new document is followed from its birth, with no action begun. */
const results = {
  began: 0,
  watching: true,
  /** Changes still count, for a later `wait()`. */
  outstanding: false,
  pausedAt: 0,
  /** The last change on the page, and the last that the input itself made. */
  changedAt: 0,
  enteredAt: 0,
  /** Something was pressed that should have an outcome. */
  pressed: false,
};

// Old values cost the page something at each change of style, so only an action asks for them.
const styleObserver = new MutationObserver((records) => keepChanges(records));

function forgetResults() {
  unreadChanges = [];
  restless = new WeakSet();
  Object.assign(results, { pausedAt: 0, changedAt: 0, enteredAt: 0, pressed: false });
  results.began = Date.now();
}

function watchResults() {
  results.watching = true;
  for (const root of knownRoots()) {
    const attributeFilter = ["class", "style"];
    styleObserver.observe(root, { subtree: true, attributeOldValue: true, attributeFilter });
  }
}

/** @param {boolean} outstanding */
function pauseResults(outstanding) {
  Object.assign(results, { watching: false, outstanding, pausedAt: Date.now() });
  if (outstanding) return;
  styleObserver.disconnect();
  unreadChanges = [];
}

/** @param {MutationRecord} record */
function elementOfChange({ target }) {
  return target instanceof Element ? target : (parentOf(target) ?? target);
}

/** @param {MutationRecord[]} records */
function noteChanges(records) {
  const isOwn = keepChanges(records.filter(({ attributeName: name }) => !isStyling(name)));
  const now = Date.now();
  for (const record of records.slice(-50)) {
    if (isStyling(record.attributeName)) continue;
    const element = elementOfChange(record);
    const beat = beats.get(element);
    // What an action changes has no beat, however often the action is repeated.
    if (results.watching && results.began && isOwn && !isTicking(element)) continue;
    if (!beat) beats.set(element, { count: 1, last: now, gap: 0 });
    else if (now - beat.last > 10) {
      beat.count++;
      beat.gap = Math.max(now - beat.last, beat.gap / 2);
      beat.last = now;
    }
  }
}

/** @param {string | null} attribute */
function isStyling(attribute) {
  return attribute === "class" || attribute === "style";
}

/** Says whether the running task may be the action's. @param {MutationRecord[]} records */
function keepChanges(records) {
  const isOwn = tellTracker("changed") !== "older";
  if (!results.watching && !results.outstanding) return isOwn;
  const at = Date.now();
  for (const record of records.slice(-MOST_UNREAD_CHANGES / 2))
    unreadChanges.push({ record, at, isOwn });
  unreadChanges.splice(0, unreadChanges.length - MOST_UNREAD_CHANGES);
  return isOwn;
}

/** @type {WeakMap<Node, number>} The action that each element was found to be ticking before. */
const tickingBefore = new WeakMap();

/** Whether it was changing in a rhythm when the action began. @param {Node} element */
function isTicking(element) {
  const beat = beats.get(element);
  if (tickingBefore.get(element) === results.began) return true;
  if (!beat || beat.count < 3) return false;
  const silence = results.began - beat.last;
  if (results.began && (silence < 0 || silence > 3 * beat.gap + 250)) return false;
  tickingBefore.set(element, results.began);
  return true;
}

/** @param {Iterable<Node>} nodes */
function wordsOf(nodes) {
  const shown = [...nodes].filter(
    (node) => node instanceof Text || (node instanceof Element && !node.matches("script, style")),
  );
  return squash(shown.map((node) => node.textContent?.slice(0, 2000)).join(""));
}

/** Whether a change of class or style shows, hides or selects something. */
function isRevealing(/** @type {Element} */ element, /** @type {MutationRecord} */ record) {
  const before = record.oldValue ?? "";
  const after = element.getAttribute(record.attributeName ?? "") ?? "";
  if (record.attributeName === "style")
    return String(before.match(REVEALING_STYLE)) !== String(after.match(REVEALING_STYLE));
  const toggled = new Set(before.split(/\s+/)).symmetricDifference(new Set(after.split(/\s+/)));
  // A pressed button is "active" for a moment, and one with the focus is "focus-visible".
  const isTarget =
    !!lastActedOn && (lastActedOn.contains(element) || element.contains(lastActedOn));
  return [...toggled].some(
    (name) =>
      !/focus|hover/i.test(name) &&
      (REVEALING_CLASS.test(name) || (!isTarget && SELECTING_CLASS.test(name))),
  );
}

/** @param {MutationRecord} record */
function isNoticeable(record) {
  const element = elementOfChange(record);
  if (!(element instanceof Element) || isShadowedForm(element) || !element.isConnected)
    return false;
  if (element.closest("head, script, style, [role=tooltip]")) return false;
  if (record.type === "characterData") return isRendered(element);
  if (record.type === "attributes") {
    const name = record.attributeName ?? "";
    if (!isStyling(name)) return STATE_ATTRIBUTE.test(name) && !element.matches(PROGRESS_BARS);
    return isRevealing(element, record) && !!element.textContent?.trim();
  }
  const added = [...record.addedNodes].filter(
    (node) => !(node instanceof Element && node.matches("[role=tooltip], :has(> [role=tooltip])")),
  );
  /** @param {Node} node */
  const isThing = (node) =>
    node instanceof Element &&
    (node.matches(SHOWS_SOMETHING) || !!node.querySelector(SHOWS_SOMETHING) || !!shadowOf(node));
  if (wordsOf(added) !== wordsOf(record.removedNodes))
    return added.length ? added.some(isRendered) : isRendered(element);
  return added.some(isThing) !== [...record.removedNodes].some(isThing) && isRendered(element);
}

/** Goes through the changes that have come since the last time. @param {Tracked | null} tracked */
function readChanges(tracked) {
  const heardAt = tracked?.heardAt ?? 0;
  for (const { record, at, isOwn } of unreadChanges.splice(0)) {
    const element = elementOfChange(record);
    if (isTicking(element) || (restless.has(element) && !isOwn)) continue;
    // An older loop may draw what a reply has brought.
    if (!isOwn && !(heardAt && at - heardAt < REPLY_TO_CHANGE_MS)) {
      restless.add(element);
      continue;
    }
    const isSign = noteSignsIn(record, at);
    if (!isSign && at > results.changedAt && isNoticeable(record)) results.changedAt = at;
  }
}

/** What the other frames need to know. @param {Tracked | null} tracked */
function resultsSoFar(tracked) {
  if (window !== top || window.length > 0) readChanges(tracked);
  return { shownAt: Math.max(results.changedAt, results.enteredAt), pressed: results.pressed };
}

for (const type of ["input", "change", "pointerdown", "keydown", "drop"]) {
  window.addEventListener(type, noteInput, true);
}

window.addEventListener("hashchange", () => (results.enteredAt = Date.now()));

/** Typed text, a ticked box, a placed caret and a canvas change with no mutation to tell. */
function noteInput(/** @type {Event} */ event) {
  const target = event.composedPath()[0];
  if (!results.watching || !(target instanceof Element)) return;
  const isEditor = isTextField(target) || !!Reflect.get(target, "isContentEditable");
  if (event instanceof KeyboardEvent) {
    const isCommand = event.key === "Enter" || event.ctrlKey || event.metaKey;
    const onlyMoves = /^(Tab|Shift|Control|Alt|Meta|Arrow.*|Page.*|Home|End)$/.test(event.key);
    // Select-all and the like are steps of typing.
    const edits = isEditor && (!isCommand || /^[acvxz]$/i.test(event.key));
    results.pressed ||= !onlyMoves && !edits;
  } else if (event.type === "pointerdown" || event.type === "drop") {
    results.pressed = true;
    if (isEditor || target.matches("canvas, video")) results.enteredAt = Date.now();
  } else results.enteredAt = Date.now();
}
