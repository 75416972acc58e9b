// Getting a page ready for a picture of all of it.

/** What a box must cover of the viewport for its hidden part to count. */
const LARGE_BOX_SHARE = 0.15;
const PICTURES_PATIENCE_MS = 3000;

/** @type {(() => void)[]} */
const undoAfterPicture = [];
/** The boxes that were large before the window grew. @type {Element[]} */
let picturedBoxes = [];

function largeScrollingBoxes() {
  const area = (/** @type {Element} */ box) => box.clientWidth * box.clientHeight;
  return descendants(document)
    .filter((box) => area(box) >= LARGE_BOX_SHARE * innerWidth * innerHeight)
    .filter((box) => scrolls(box) && isVisible(box));
}

/** The most pixels that one of the boxes keeps out of sight. */
function hiddenInBox() {
  return Math.max(0, ...picturedBoxes.map((box) => box.scrollHeight - box.clientHeight));
}

/** Has the page draw what it skips while that is out of view, until `endWholePage`. */
function beginWholePage() {
  picturedBoxes = largeScrollingBoxes();
  for (const scroller of [document.scrollingElement, ...picturedBoxes]) {
    const top = scroller?.scrollTop;
    undoAfterPicture.push(() => scroller?.scrollTo({ top, behavior: "instant" }));
  }
  for (const element of descendants(document)) {
    if (getComputedStyle(element).contentVisibility !== "auto") continue;
    // An animation overrides the style, and leaves the markup alone.
    const shown = { contentVisibility: ["visible", "visible"] };
    const animation = element.animate(shown, { fill: "forwards" });
    undoAfterPicture.unshift(() => animation.cancel());
  }
}

/**
 * Scrolls through the page, which is what lazy pictures wait for, and comes back.
 * @param {number} most The furthest pixel that the picture can hold.
 * @returns {Promise<number>} How many pictures have still not loaded.
 */
async function loadLazyContent(most) {
  const [start, end] = [scrollY, Math.min(most, pageMetrics().fullHeight)];
  for (let top = 0; top < end; top += Math.max(innerHeight, 300)) {
    scrollTo({ top, behavior: "instant" });
    await nextFrame();
  }
  scrollTo({ top: start, behavior: "instant" });
  const isAwaited = (/** @type {Element} */ picture) => {
    if (!(picture instanceof HTMLImageElement) || picture.complete) return false;
    const { top, left } = picture.getBoundingClientRect();
    return picture.checkVisibility() && top + scrollY < end && left < innerWidth;
  };
  const until = performance.now() + PICTURES_PATIENCE_MS;
  await nextFrame();
  while (inAllRoots("img").some(isAwaited) && performance.now() < until) await nextFrame();
  return inAllRoots("img").filter(isAwaited).length;
}

function endWholePage() {
  for (const undo of undoAfterPicture.splice(0)) undo();
  picturedBoxes = [];
}
