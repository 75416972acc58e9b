// Waits for what an action caused in this document. main/tracker.js does the following, and
// awaited.js judges the work that cannot be traced to its end.

const QUIET_MS = 100;
const LONGEST_QUIET_WAIT_MS = 1000;
const LONGEST_ANIMATION_MS = 1200;
/** On a page that already shows its content, longer timers are analytics and prompts. */
const LONGEST_TIMER_ONCE_LOADED_MS = 120;
/** Some work ends with no event, so a wait looks again this often. */
const RECHECK_MS = 50;
const PAINT_ONLY =
  /color$|^(background|box-shadow|outline|filter|text-|fill|stroke|border-.*radius)/;

/**
 * @typedef {object} SettleOrder
 * @property {number} patience For this call, in ms.
 * @property {number} timeLeft For the whole wait.
 * @property {boolean} loading The action brought this document.
 * @property {boolean} untracked
 * @property {boolean} resumed It is `wait()` that goes on with the action.
 * @property {boolean} pressed The action pressed something, in any frame.
 * @property {number} shownAt When the action last showed something, in any frame, or zero.
 */

/** @type {unknown} */
let lastAnswer = null;
/** @type {Set<() => void>} */
const finishListeners = new Set();
/** @type {WeakSet<Animation>} */
let olderAnimations = new WeakSet();
/** @type {Element | null} */
let lastActedOn = null;
let actionGeneration = 0;
let lastChangeAt = 0;
let reportedWork = 0;
let reacted = false;

window.addEventListener(`${channel}:answer`, (event) => {
  const { detail } = /** @type {CustomEvent<unknown>} */ (event);
  if (detail === "finished") for (const listener of finishListeners) listener();
  else lastAnswer = detail;
});

changeListeners.add((records) => {
  lastChangeAt = performance.now();
  noteChanges(records);
});

/** `null` in a document that has no tracker. @param {string} order @param {number} [amount] */
function tellTracker(order, amount) {
  lastAnswer = null;
  window.dispatchEvent(new CustomEvent(channel, { detail: { order, amount } }));
  return lastAnswer;
}

function trackedWork() {
  return /** @type {Tracked | null} */ (tellTracker("state"));
}

/**
 * Resolves when one of the listeners' events comes, or after `ms`.
 * @param {number} ms
 * @param {Set<any>[]} sources
 */
function anyOf(ms, ...sources) {
  return new Promise((resolve) => {
    const done = () => {
      clearTimeout(timer);
      for (const listeners of sources) listeners.delete(done);
      resolve(undefined);
    };
    const timer = setTimeout(done, ms);
    for (const listeners of sources) listeners.add(done);
  });
}

function allAnimations() {
  return knownRoots().flatMap((root) => root.getAnimations());
}

/** The pointer is about to move onto its target. What that starts is the coming action's work. */
function beginApproach() {
  tellTracker("approach");
}

/**
 * From now on, new work is the action's.
 * @param {number | null} id The element that is acted on.
 */
function beginAction(id) {
  lastActedOn = /** @type {Element | undefined} */ (liveNode(id)) ?? null;
  endTyping();
  followFromNow("begin");
}

/** As `beginAction`, in the opener of the popup that is acted in. */
function expectAnswer() {
  followFromNow("expect");
}

/** Goes on with the work that the last action left outstanding. */
function resumeAction() {
  tellTracker("resume");
  watchResults();
}

/** @param {"begin" | "expect"} order */
function followFromNow(order) {
  const animations = allAnimations();
  olderAnimations = new WeakSet(animations);
  actionGeneration = generation;
  reportedWork = 0;
  forgetResults();
  watchResults();
  noteOlderSigns(animations);
  tellTracker(order);
}

/** The new animations that end soon, less the tints of hover and focus. */
function newAnimations() {
  return allAnimations().filter((animation) => {
    const effect = /** @type {KeyframeEffect | null} */ (animation.effect);
    if (
      olderAnimations.has(animation) ||
      animation.playState !== "running" ||
      animation.timeline !== document.timeline ||
      !effect
    )
      return false;
    const onControl =
      !!effect.target &&
      !!nearest(
        effect.target,
        (outer) => CONTROL_ROLES.has(roleOf(outer)) || outer === lastActedOn,
      );
    if (
      animation instanceof CSSTransition &&
      onControl &&
      PAINT_ONLY.test(animation.transitionProperty)
    )
      return false;
    return (
      Number(effect.getComputedTiming().endTime) - Number(animation.currentTime) <=
      LONGEST_ANIMATION_MS
    );
  });
}

/** Whether a new document has something to read beyond a shell and a spinner. */
function hasContent() {
  const walker = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_TEXT);
  let length = 0;
  for (let node; length < 400 && (node = walker.nextNode());) {
    const text = squash(/** @type {Text} */ (node).substringData(0, 1000));
    if (!text || !node.parentElement?.checkVisibility()) continue;
    if (/^(loading|please wait|로딩|불러오는)/i.test(text)) return false;
    length += text.length;
  }
  return length >= 400 && !document.querySelector("[aria-busy=true]");
}

/**
 * Waits for the work that can be traced. Other work is only named, since whether it is worth
 * waiting for depends on the other frames too.
 * @param {SettleOrder} order
 */
async function settle(order) {
  const began = performance.now();
  const loaded = order.loading && hasContent();
  if (order.loading) tellTracker("resume");
  if (loaded) tellTracker("longest", LONGEST_TIMER_ONCE_LOADED_MS);
  const deadline = began + (loaded ? Math.min(order.patience, 2000) : order.patience);
  /** @type {number | undefined} */
  let quietSince;
  let animated = 0;
  let judgedAt = 0;
  let tracked = trackedWork();
  // The work is over when a whole frame has passed without any: observers and schedulers run in
  // that frame.
  for (let calm = false; performance.now() < deadline; tracked = trackedWork()) {
    const left = deadline - performance.now();
    const started = tracked?.started;
    const animations = animated < 2 * LONGEST_ANIMATION_MS && !loaded ? newAnimations() : [];
    if ((!tracked?.following || order.untracked) && !scriptsAreOff)
      quietSince ??= performance.now();
    // Chrome may start a sandboxed frame before the tracker is in it. Silence there proves little.
    const isUnanswered = !tracked && !!lastActedOn && generation === actionGeneration;
    const quietLeft = quietSince
      ? Math.min(
          isUnanswered ? Infinity : Math.max(lastChangeAt, quietSince) + QUIET_MS,
          quietSince + LONGEST_QUIET_WAIT_MS,
        ) - performance.now()
      : 0;
    const busy = !!tracked?.jobs.length || animations.length > 0 || quietLeft > 0;
    if (calm && !busy) break;
    // A ticker's messages would start new work without end.
    if (tracked?.heardAt && performance.now() - judgedAt > RECHECK_MS) {
      tellTracker("listen", Number(!!awaitedWork(tracked, order)));
      judgedAt = performance.now();
    }
    if (tracked?.jobs.length) await anyOf(Math.min(left, RECHECK_MS), finishListeners);
    else if (animations.length) {
      const from = performance.now();
      await Promise.race([
        Promise.allSettled(animations.map((animation) => animation.finished)),
        anyOf(Math.min(left, 100)),
      ]);
      animated += performance.now() - from;
    } else if (busy) await anyOf(Math.min(left, quietLeft, QUIET_MS));
    else if (wasEditIgnored(tracked)) {
      await afterQueuedTasks();
      if (!wasEditIgnored(trackedWork())) continue;
    } else await nextFrame();
    calm = !busy && trackedWork()?.started === started;
  }
  const worked = (tracked?.started ?? 0) > reportedWork;
  reportedWork = tracked?.started ?? 0;
  const awaited = !!awaitedWork(tracked, order);
  if (awaited) tellTracker("listen", 1);
  const isShell = order.loading && !loaded && isEmptyShell();
  return { pending: tracked?.jobs ?? [], worked, awaited, isShell, ...resultsSoFar(tracked) };
}

/** Whether the action changed the class, the style or another attribute of its target. */
function wasRestyled() {
  const target = lastActedOn;
  return [...changeLog].some(([node, change]) => {
    return (
      change.kind === "attribute" &&
      change.generation > actionGeneration &&
      (target?.contains(node) || node === target?.parentElement)
    );
  });
}

/** Stops waiting, and says what there is to know. @param {SettleOrder} order */
function endAction(order) {
  const tracked = trackedWork();
  const outstanding = outstandingWork(tracked, order);
  const goesOn = !!tracked && (!!outstanding || tracked.jobs.length > 0 || !!tracked.question);
  tellTracker(goesOn ? "pause" : "end");
  pauseResults(goesOn);
  reacted = generation > actionGeneration || !tracked || tracked.started > 0 || !!tracked.question;
  // An action that was cut short must not leave its guards in a person's way.
  endGesture();
  endTyping();
  acceptFilledValue();
  editing = null;
  return {
    ...newProblems(),
    ...messageChanges(),
    missed: missedAlerts(),
    restyled: wasRestyled(),
    outstanding,
    idle: !goesOn && !tracked?.looping && !tracked?.slowJob && !tracked?.streams,
    sent: tracked?.question?.kind ?? (tracked?.request ? `Sent ${tracked.request}` : null),
    prompt: tracked?.prompt || null,
  };
}

/** Whether the last action changed anything or started any work. */
function pageReacted() {
  return reacted;
}

/**
 * Resolves once the page changes. Styles and shadow roots can change unseen, hence the time limit.
 * @param {number} since
 * @param {number} ms
 */
async function nextChange(since, ms) {
  if (generation === since) await anyOf(ms, changeListeners);
  return generation;
}

function pageState() {
  return {
    url: location.href,
    title: document.title,
    generation,
    empty: !document.body?.firstChild,
  };
}
