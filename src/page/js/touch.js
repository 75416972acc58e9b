// Watches a tap. Chrome makes its click some time after the finger has lifted.

/** A page that is not laid out for phones gets its click only when no second tap has come. */
const LONGEST_TAP_DELAY_MS = 600;
/** @type {{isOver: Promise<unknown>, watch: AbortController} | null} */
let watchedTap = null;

/** Call once the aim is confirmed. */
function beginTap() {
  watchedTap?.watch.abort();
  gesture.guarded = !aimed?.element.matches("iframe, embed");
  guardedUntil = performance.now() + LONGEST_GESTURE_MS;
  const watch = new AbortController();
  const options = { capture: true, passive: true, signal: watch.signal };
  const isOver = new Promise((resolve) => {
    window.addEventListener("click", resolve, options);
    /** A page that handles the touch itself gets no click. @param {Event} event */
    const endIfHandled = (event) => setTimeout(() => event.defaultPrevented && resolve(null), 0);
    window.addEventListener("touchstart", endIfHandled, options);
    window.addEventListener("touchend", endIfHandled, options);
  });
  watchedTap = { isOver, watch };
}

/** Waits for the tap's click. Says whether the finger came down on the target, and if it waited in vain. */
async function endTap() {
  const lapse = new Promise((resolve) => setTimeout(() => resolve("lapsed"), LONGEST_TAP_DELAY_MS));
  const ending = await Promise.race([watchedTap?.isOver, lapse]);
  watchedTap?.watch.abort();
  const { guarded, pressed, diverted } = gesture;
  gesture.guarded = false;
  return { isOnTarget: !guarded || (pressed && !diverted), lacksClick: ending === "lapsed" };
}

/** A phone shows only a part of a page that is too wide for it. @param {number} id */
function panTo(id) {
  const surface = surfaceOf(elementOf(id));
  const { left, top, width, height } = surface.getBoundingClientRect();
  const shown = window.visualViewport;
  if (!shown) return;
  const [x, y] = [left + width / 2 - shown.offsetLeft, top + height / 2 - shown.offsetTop];
  if (x < 0 || y < 0 || x > shown.width || y > shown.height)
    surface.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
}
