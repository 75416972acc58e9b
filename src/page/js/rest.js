// Knows when the page is at rest, so that an action need not wait for a frame that would show
// nothing new. A frame runs only its callbacks, animations, scroll events and layout observers.

/** @type {{field: Element, place: string, generation: number} | null} */
let editing = null;

// A press, or a key that is no part of the text, may scroll or open what only a frame shows.
window.addEventListener("pointerdown", () => (editing = null), true);
window.addEventListener("keydown", () => typing || (editing = null), true);

/** @param {Element} field */
function placeOfField(field) {
  return [boxOf(field), field.scrollLeft, field.scrollTop].join();
}

/** A field is about to get text, or to lose the focus. @param {Element} field */
function beginEdit(field) {
  editing = { field, place: placeOfField(field), generation };
}

/**
 * Whether the action has only edited a field, and the page has nothing to do about it.
 * @param {Tracked | null} tracked
 */
function wasEditIgnored(tracked) {
  return (
    !!tracked?.following &&
    !tracked.started &&
    !tracked.hasWorkDue &&
    !tracked.observesLayout &&
    editing?.field === lastActedOn &&
    editing.generation === generation &&
    editing.place === placeOfField(editing.field)
  );
}

/** Resolves after the tasks that the page has queued. */
function afterQueuedTasks() {
  return Reflect.get(window, "scheduler").postTask(() => {}, { priority: "background" });
}

/** A smooth scroll is no animation, and shows only by its events, which come with frames. */
const SCROLL_PAUSE_MS = 100;

/** Whether nothing has moved since the last frame, and nothing is about to. */
function isPageAtRest() {
  return (
    window === top &&
    lastChangeAt <= lastFrameAt &&
    performance.now() - lastScrollAt > SCROLL_PAUSE_MS &&
    trackedWork()?.hasWorkDue === false &&
    !allAnimations().some((animation) => animation.playState === "running")
  );
}
