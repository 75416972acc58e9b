// The signs by which a page says that it is at work. One that was there before the action does not
// count, even if the page has drawn it anew.

const PROGRESS_BARS = "progress, meter, [role=progressbar], [role=meter]";
const MARKED_SIGNS = `[aria-busy=true], ${PROGRESS_BARS}`;
const WORKING_WORDS =
  /^\P{L}*(\p{L}+ing\b[^.…]{0,40}(…|\.\.\.)|(loading|please wait|saving|sending|thinking)\P{L}*$)|(^|[|:] ?)busy$|^(로딩|불러오는)|중(…|\.\.\.)$|中(…|\.\.\.)$/iu;
const STOPPING_WORDS = /^(stop|interrupt)\b.{0,20}$/i;
/** A progress bar that has stood still this long shows a state, such as a step of a form. */
const PROGRESS_STALL_MS = 2000;

/**
 * @typedef {object} Sign
 * @property {string} what
 * @property {"certain" | "stop" | "progress" | "doubtful"} strength
 */

/** @type {Map<string, number>} How many there were of each look. */
let olderSigns = new Map();
/** @type {Set<Element>} Elements that the action gave words such as "Saving…" or "Stop". */
const wordedSigns = new Set();
let progressMovedAt = 0;
let targetWasDisabled = false;

/** @param {Animation[]} animations */
function noteOlderSigns(animations) {
  olderSigns = new Map();
  for (const { look } of standingSigns(animations))
    olderSigns.set(look, (olderSigns.get(look) ?? 0) + 1);
  wordedSigns.clear();
  progressMovedAt = 0;
  targetWasDisabled = !!lastActedOn && isDisabled(lastActedOn);
}

/** How full a progress bar is, from 0 to 1, or `NaN` if it does not say. @param {Element} bar */
function shareOf(bar) {
  if (bar instanceof HTMLProgressElement) return bar.position < 0 ? NaN : bar.position;
  if (bar instanceof HTMLMeterElement) return bar.value / bar.max;
  const [now, most] = ["aria-valuenow", "aria-valuemax"].map((name) => bar.getAttribute(name));
  return parseFloat(now ?? "") / Number(most ?? 100);
}

/**
 * The marked elements and endless animations on show.
 * @param {Animation[]} animations @returns {(Sign & {look: string})[]}
 */
function standingSigns(animations) {
  /** @type {(Sign & {look: string})[]} */
  const signs = [];
  for (const element of inAllRoots(MARKED_SIGNS).slice(0, 50)) {
    const isBusy = element.getAttribute("aria-busy") === "true";
    const share = isBusy ? NaN : shareOf(element);
    if (share >= 1 || !isRendered(element)) continue;
    const what = isBusy ? "a part marked as busy" : "a progress bar";
    const strength = Number.isNaN(share) ? "certain" : "progress";
    signs.push({ what, strength, look: `${what} ${strength} ${element.localName}` });
  }
  for (const animation of animations.slice(0, 200)) {
    const effect = /** @type {KeyframeEffect | null} */ (animation.effect);
    const element = effect?.target;
    if (!element || animation.playState !== "running") continue;
    if (effect.getComputedTiming().endTime !== Infinity || !isLegible(element)) continue;
    const frames = JSON.stringify(effect.getKeyframes());
    const spins = /rotate/.test(frames);
    // A caret blinks in steps, and a focused control may pulse.
    const marksFocus = /steps?[(-]/.test(frames) || !!element.parentElement?.closest(":focus");
    if (!spins && marksFocus) continue;
    const what = spins ? "a spinner" : "an endless animation";
    signs.push({ what, strength: spins ? "certain" : "doubtful", look: frames });
  }
  return signs;
}

/** @param {Element} element */
function shortWordsOf(element) {
  const text = squash(element.textContent?.slice(0, 200) ?? "");
  return text || element.getAttribute("aria-label") || element.getAttribute("alt") || "";
}

/** @param {Element} element @returns {Sign | null} */
function wordedSign(element) {
  const words = shortWordsOf(element);
  if (words.length > 60) return null;
  if (WORKING_WORDS.test(words)) return { what: `"${words}"`, strength: "certain" };
  const isStop = STOPPING_WORDS.test(words) && !!element.closest("button, [role=button]");
  return isStop ? { what: `a "${words}" button`, strength: "stop" } : null;
}

/**
 * Notes the signs that one of the action's changes brings, and says whether it is only that.
 * @param {MutationRecord} record @param {number} at
 */
function noteSignsIn(record, at) {
  const element = elementOfChange(record);
  if (!(element instanceof Element) || isShadowedForm(element)) return false;
  if (record.type === "attributes") {
    const name = record.attributeName ?? "";
    if (/^(value|aria-valuenow)$/.test(name) && element.matches(PROGRESS_BARS))
      progressMovedAt = at;
    const mayShow = isStyling(name)
      ? isRevealing(element, record)
      : /^(hidden|aria-label)$/.test(name);
    if (!mayShow) return false;
  }
  if (record.type === "childList" && wordsOf(record.addedNodes) === wordsOf(record.removedNodes)) {
    if (wordsOf(record.addedNodes)) return false;
  }
  const added = [...record.addedNodes].slice(0, 20).filter((node) => node instanceof Element);
  if (added.some((node) => node.matches(PROGRESS_BARS) || node.querySelector(PROGRESS_BARS)))
    progressMovedAt = at;
  const inner = added.flatMap((node) => [...node.querySelectorAll("*")].slice(-30));
  const changed = added.length ? added : [element];
  for (const each of [...changed, ...inner])
    if (wordedSigns.size < 50 && wordedSign(each)) wordedSigns.add(each);
  // "Stop" alone may be the result: a recording has begun.
  return changed.every((each) => wordedSign(each)?.strength === "certain");
}

/** The signs that have appeared since the action began, and are still there. @returns {Sign[]} */
function newSigns() {
  const older = new Map(olderSigns);
  /** @type {Sign[]} */
  const signs = standingSigns(allAnimations()).filter(({ look, strength }) => {
    if (strength === "progress") return progressMovedAt > 0;
    const left = older.get(look) ?? 0;
    older.set(look, left - 1);
    return left <= 0;
  });
  for (const element of wordedSigns) {
    const sign = element.isConnected && wordedSign(element);
    if (sign && isLegible(element)) signs.push(sign);
  }
  if (lastActedOn?.isConnected && !targetWasDisabled && isDisabled(lastActedOn))
    signs.push({ what: "the target is disabled", strength: "doubtful" });
  return signs;
}

/** Whether a new document holds only a header, or only a few words and a sign of work. */
function isEmptyShell() {
  return showsAtMost(80) && (showsAtMost(0) || newSigns().length > 0);
}

/** Beyond its header and its words about loading. @param {number} mostCharacters */
function showsAtMost(mostCharacters) {
  if (innerWidth < 50 || innerHeight < 50) return false;
  const FRAME = `header, nav, footer, [role=banner], ${MARKED_SIGNS}`;
  /** @param {Element} element */
  const isContent = (element) => !element.closest(FRAME) && isRendered(element);
  if (inAllRoots(`${FIELD_SELECTOR}, button, iframe, canvas, video, embed`).some(isContent))
    return false;
  if ([...document.images].some((image) => image.width > 300)) return false;
  let length = 0;
  for (const root of knownRoots()) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode());) {
      const text = squash(/** @type {Text} */ (node).substringData(0, 200));
      const parent = text && parentOf(node);
      if (!parent || !isContent(parent)) continue;
      if (!WORKING_WORDS.test(text)) length += text.length;
      else wordedSigns.add(parent);
      if (length > mostCharacters) return false;
    }
  }
  return true;
}
