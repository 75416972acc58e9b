// Waits for what an action caused in this document, and reports what went wrong in it. tracker.js
// does the following.

const QUIET_MS = 100;
const LONGEST_QUIET_WAIT_MS = 1000;
const LONGEST_ANIMATION_MS = 1200;
/** On a page that already shows its content, longer timers are analytics and prompts. */
const LONGEST_TIMER_ONCE_LOADED_MS = 120;
const PAINT_ONLY =
  /color$|^(background|box-shadow|outline|filter|text-|fill|stroke|border-.*radius)/;

/**
 * @typedef {{jobs: string[], following: boolean, reads: number, started: number, untraced: boolean,
 *   looping: boolean, later: number}} Tracked
 */

/** @type {Tracked | null} */
let lastAnswer = null;
/** @type {Set<() => void>} */
const idleListeners = new Set();
/** @type {WeakSet<Animation>} */
let olderAnimations = new WeakSet();
/** @type {Element | null} */
let lastActedOn = null;
let actionGeneration = 0;
let lastChangeAt = 0;
let reportedWork = 0;
let reacted = false;

window.addEventListener(`${channel}:answer`, (event) => {
  const { detail } = /** @type {CustomEvent<string>} */ (event);
  if (detail === "idle") for (const listener of idleListeners) listener();
  else lastAnswer = JSON.parse(detail);
});

changeListeners.add(() => {
  lastChangeAt = performance.now();
  askTracker("changed");
});

/** `null` in a document that has no tracker. @param {string} order @returns {Tracked | null} */
function askTracker(order) {
  lastAnswer = null;
  window.dispatchEvent(new CustomEvent(channel, { detail: order }));
  return lastAnswer;
}

/**
 * Resolves when one of the listeners' events comes, or after `ms`.
 * @param {number} ms
 * @param {Set<() => void>[]} sources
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

/** @param {"begin" | "expect"} order */
function followFromNow(order) {
  olderAnimations = new WeakSet(allAnimations());
  actionGeneration = generation;
  reportedWork = 0;
  askTracker(order);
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

/** @param {{patience: number, loading: boolean, untracked: boolean}} how */
async function settle(how) {
  const began = performance.now();
  const loaded = how.loading && hasContent();
  if (loaded) askTracker(`longest ${LONGEST_TIMER_ONCE_LOADED_MS}`);
  const deadline = began + (loaded ? Math.min(how.patience, 2000) : how.patience);
  /** @type {number | undefined} */
  let quietSince;
  let animated = 0;
  let tracked = askTracker("state");
  // The work is over when a whole frame has passed without any: observers and schedulers run in
  // that frame.
  for (let calm = false; performance.now() < deadline; tracked = askTracker("state")) {
    const left = deadline - performance.now();
    const started = tracked?.started;
    const animations = animated < 2 * LONGEST_ANIMATION_MS && !loaded ? newAnimations() : [];
    if (!tracked?.following || tracked.untraced || how.untracked) quietSince ??= performance.now();
    const quietLeft = quietSince
      ? Math.min(
          Math.max(lastChangeAt, quietSince) + QUIET_MS,
          quietSince + LONGEST_QUIET_WAIT_MS,
        ) - performance.now()
      : 0;
    const busy = !!tracked?.jobs.length || animations.length > 0 || quietLeft > 0;
    if (calm && !busy) break;
    if (tracked?.jobs.length) await anyOf(left, idleListeners);
    else if (animations.length) {
      const from = performance.now();
      await Promise.race([
        Promise.allSettled(animations.map((animation) => animation.finished)),
        anyOf(Math.min(left, 100)),
      ]);
      animated += performance.now() - from;
    } else if (busy) await anyOf(Math.min(left, quietLeft));
    else await nextFrame();
    calm = !busy && askTracker("state")?.started === started;
  }
  const worked = (tracked?.started ?? 0) > reportedWork;
  reportedWork = tracked?.started ?? 0;
  return { pending: tracked?.jobs ?? [], worked };
}

/** @type {WeakMap<Element, {text: string, generation: number}>} */
const reported = new WeakMap();
/** @type {Set<Element>} Fields that the browser's own validation has just turned down. */
const rejectedFields = new Set();
window.addEventListener(
  "invalid",
  (event) => rejectedFields.add(/** @type {Element} */ (event.composedPath()[0])),
  true,
);

/** @param {Element} field */
function complaintAbout(field) {
  const described = [
    ...referenced(field, "aria-errormessage"),
    ...referenced(field, "aria-describedby"),
  ].filter(isLegible);
  const errors = described.filter(
    (each) => messageRoleOf(each) === "error" || roleOf(each) === "alert",
  );
  const sources = errors.length ? errors : described;
  return {
    sources,
    text:
      squash(sources.map(textOf).join(" ")) ||
      String(Reflect.get(field, "validationMessage") ?? ""),
  };
}

/** The alerts and invalid fields that have not been reported as they now stand. */
function newProblems() {
  /** @param {Element} element @param {string} text */
  const isNews = (element, text) => {
    const last = reported.get(element);
    reported.set(element, { text, generation });
    passingAlerts.delete(element);
    // The same words, written again, are a second rejection.
    const rewritten =
      last &&
      [...changeLog].some(
        ([node, change]) =>
          change.kind === "content" &&
          change.generation > last.generation &&
          element.contains(node),
      );
    return last?.text !== text || (rewritten && !isTextField(element));
  };
  const suspects = inAllRoots(
    "[role=alert], [aria-live=assertive], [aria-invalid], :user-invalid, [class*=error i], .invalid-feedback, .alert-danger",
  ).slice(0, 300);
  // A page may probe a field's validity and then relax it.
  const stillRejected = [...rejectedFields].filter((field) => field.matches(":invalid"));
  const invalid = [...new Set([...stillRejected, ...suspects.filter(isInvalid)])].filter(
    (field) => field.isConnected && field.localName !== "form",
  );
  const messages = suspects.filter(
    (each) =>
      (roleOf(each) === "alert" || messageRoleOf(each) === "error") &&
      !each.matches(`button, a, pre *, code *, ${FIELD_SELECTOR}`),
  );
  const shown = messages.filter((message) => isLegible(message) && squash(textOf(message)));
  for (const gone of suspects)
    if (!shown.includes(gone) && !invalid.includes(gone)) reported.delete(gone);
  const complaints = invalid
    .map((field) => ({ field, ...complaintAbout(field) }))
    .filter(({ field, text }) => isNews(field, text) || rejectedFields.has(field));
  rejectedFields.clear();
  const quoted = complaints.flatMap(({ sources }) => sources);
  /** @param {Element} message */
  const words = (message) =>
    shorten(squash(contentName(message, message, 400)) || squash(textOf(message)), 300);
  const alerts = outermost(shown).filter(
    (message) =>
      isNews(message, words(message)) &&
      !quoted.some((source) => source.contains(message) || message.contains(source)),
  );
  return {
    rejected: stillRejected.some((field) => field.isConnected),
    alerts: alerts.slice(0, 8).map(words),
    invalid: complaints
      .slice(0, 12)
      .map(({ field, text }) => ({ field: mention(field), why: shorten(text, 200) })),
  };
}

/** @type {Map<Element, string>} Alerts that have appeared and have not been shown or reported. */
const passingAlerts = new Map();
changeListeners.add(() => {
  for (const [node, change] of changeLog) {
    if (change.generation !== generation || change.kind === "removal" || passingAlerts.size >= 10)
      continue;
    const element = node instanceof Element ? node : node.parentElement;
    if (!element || isShadowedForm(element)) continue;
    const alert =
      element.closest("[role=alert]") ??
      (change.kind === "content" ? element.querySelector("[role=alert]") : null);
    const text = alert && squash(textOf(alert));
    if (text && reported.get(alert)?.text !== text && isVisible(alert))
      passingAlerts.set(alert, shorten(text, 300));
  }
});

/** The alerts that came and went unseen. */
function missedAlerts() {
  const gone = [...passingAlerts].filter(
    ([alert]) => !alert.isConnected || !isVisible(alert) || !squash(textOf(alert)),
  );
  for (const [alert] of gone) passingAlerts.delete(alert);
  return gone.map(([, text]) => text);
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

/** Stops following, and says what there is to know. */
function endAction() {
  const tracked = askTracker("state");
  askTracker("end");
  reacted = generation > actionGeneration || !tracked || tracked.started > 0;
  // An action that was cut short must not leave its guards in a person's way.
  endGesture();
  endTyping();
  acceptFilledValue();
  return {
    ...newProblems(),
    missed: missedAlerts(),
    restyled: wasRestyled(),
    streaming:
      !!tracked &&
      (tracked.reads > 0 ||
        (tracked.looping &&
          generation > actionGeneration &&
          performance.now() - lastChangeAt < 300)),
    changed: generation > actionGeneration,
    looping: !!tracked?.looping,
    later: tracked?.later ?? 0,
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
