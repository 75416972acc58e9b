// Finds the point at which input reaches an element, and watches that it really did.

/** @typedef {{x: number, y: number}} Point */

/** @type {{element: Element, box: string, drawn: Promise<unknown> | null} | null} */
let aimed = null;
/** The watch lapses by itself, in case the caller goes away before the press. */
const LONGEST_GESTURE_MS = 15000;
const LONGEST_FLICKER_MS = 800;
let guardedUntil = 0;
/** What became of the pointer's events since the last aim. */
let gesture = { guarded: false, hovered: false, pressed: false, diverted: false, released: false };

/**
 * The thing to name when `hit` is in the way: the dialog, bar or banner that it is part of.
 * @param {Element} hit
 * @param {Element} element
 */
function coverOf(hit, element) {
  const layers = [...lineage(hit)].filter((outer) => !encloses(outer, element));
  const modal = openModal();
  if (modal && !encloses(modal, element)) return modal;
  return (
    layers.findLast((outer) => /fixed|sticky|absolute/.test(getComputedStyle(outer).position)) ??
    hit
  );
}

/** @param {Element} element */
function requireVisible(element) {
  if (!isVisible(surfaceOf(element))) throw new Problem("not_yet", "{} is not visible", element);
}

/** @param {Element} element */
function requireOperable(element) {
  requireVisible(element);
  if (
    isDisabled(element) ||
    (element instanceof HTMLLabelElement && element.control && isDisabled(element.control))
  ) {
    throw new Problem("not_yet", "{} is disabled", element);
  }
}

/**
 * Scrolls as needed, and gives a point where the element is on top.
 * @param {Element} element
 * @param {Point | null} position
 */
function reach(element, position) {
  const surface = surfaceOf(element);
  /** @type {Element | null} */
  let inTheWay = null;
  /** @type {(ScrollLogicalPosition | null)[]} */
  const alignments = [null, "center", "end", "start"];
  for (const block of alignments) {
    if (block) surface.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    // Without scrolling, only the middle will do: a sliver at the edge of a bar is too easily lost.
    const points = pointsOn(element, position, surface).slice(0, block ? undefined : 1);
    const rect = surface.getBoundingClientRect();
    if (
      !block &&
      !position &&
      rect.height < innerHeight &&
      (rect.top < 0 || rect.bottom > innerHeight + 1)
    )
      continue;
    const point = points.find(
      ({ x, y }) =>
        counts(element, elementAt(x, y)) ||
        (position && encloses(element, elementAt(x, y) ?? document)),
    );
    if (point) return { point, scrolled: !!block };
    if (block && points.length) inTheWay ??= elementAt(points[0].x, points[0].y);
    // A list may turn the pointer off while it scrolls, and more scrolling would keep it off.
    if (
      inTheWay &&
      getComputedStyle(surface).pointerEvents === "none" &&
      encloses(inTheWay, element)
    )
      break;
  }
  if (!inTheWay)
    throw new Problem(
      "not_yet",
      "{} cannot be scrolled into view; click() with force=True sends it a click anyway",
      element,
    );
  const [middle] = pointsOn(element, position);
  // It is all controls inside, as a toolbar is; its middle is then what was asked for.
  if (
    middle &&
    encloses(element, inTheWay) &&
    encloses(element, elementAt(middle.x, middle.y) ?? document)
  ) {
    throw new Problem(
      "refused",
      "every part of {} belongs to a control inside it, such as {}; name the one you mean",
      element,
      inTheWay,
    );
  }
  const cover = coverOf(inTheWay, element);
  if (encloses(cover, element))
    throw new Problem(
      "not_yet",
      "{} does not take the pointer: it is inert, clipped or has pointer-events: none",
      element,
    );
  throw new Problem("not_yet", "{} is covered by {}", element, cover);
}

/** @param {Element} element */
function boxOf(element) {
  const { x, y, width, height } = surfaceOf(element).getBoundingClientRect();
  return [x, y, width, height].map(Math.round).join();
}

/**
 * @param {number} id
 * @param {{position: Point | null, force: boolean, needsEnabled: boolean}} how
 */
function aim(id, how) {
  const element = elementOf(id);
  gesture = { guarded: false, hovered: false, pressed: false, diverted: false, released: false };
  if (element instanceof HTMLOptionElement && !element.getClientRects().length) {
    throw new Problem(
      "refused",
      "{} is in a closed list; use select() on {}",
      element,
      element.closest("select") ?? element,
    );
  }
  if (how.needsEnabled && !how.force) requireOperable(element);
  else requireVisible(element);
  if (how.force)
    surfaceOf(element).scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const reached = how.force
    ? { point: pointsOn(element, how.position)[0], scrolled: false }
    : reach(element, how.position);
  if (!reached.point) throw new Problem("not_yet", "{} cannot be scrolled into view", element);
  const box = boxOf(element);
  const isHovered = aimed?.element === element && aimed.box === box && element.matches(":hover");
  const isAtRest = !reached.scrolled && isPageAtRest();
  aimed = { element, box, drawn: isAtRest ? null : startOfFrame() };
  return { ...reached, isAtRest, isHovered };
}

function startOfFrame() {
  return new Promise((resolve) => (requestAnimationFrame(resolve), setTimeout(resolve, 100)));
}

/**
 * Whether the element is on the page but no pointer could get to it, as a button that is meant for
 * screen readers alone.
 * @param {number} id
 */
function isBeyondPointer(id) {
  const element = elementOf(id);
  if (!isRendered(element) && !(element instanceof HTMLAreaElement)) return false;
  const surface = surfaceOf(element);
  if (element instanceof HTMLOptionElement || isDisabled(element)) return false;
  surface.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const { width, height } = surface.getBoundingClientRect();
  return !isVisible(surface) || !pointsOn(element, null).length || (width < 3 && height < 3);
}

/** @param {number} id */
function dispatchClick(id) {
  const init = { bubbles: true, cancelable: true, composed: true, view: window };
  elementOf(id).dispatchEvent(new PointerEvent("click", init));
}

/** Whether the press has started a timer, as in a list that drags only what is held a while. */
function awaitsHold() {
  return !!trackedWork()?.jobs.length;
}

/** @param {Element} element */
function isAnimated(element) {
  const moves = /^(transform|translate|top|left|right|bottom|margin.*|inset.*|height|maxHeight)$/;
  return !!nearest(element, (outer) =>
    outer.getAnimations().some((animation) => {
      const effect = /** @type {KeyframeEffect} */ (animation.effect);
      const finite = effect.getComputedTiming().endTime !== Infinity;
      // A button that lifts under the pointer is not on its way anywhere.
      const hoverEffect =
        animation instanceof CSSTransition &&
        outer === element &&
        outer.matches(":hover") &&
        Number(effect.getComputedTiming().duration) <= 300;
      return (
        animation.playState === "running" &&
        finite &&
        !hoverEffect &&
        effect.getKeyframes().some((frame) => Object.keys(frame).some((name) => moves.test(name)))
      );
    }),
  );
}

/** @type {{element: Element, since: number} | null} */
let unhovered = null;

/**
 * An element that its hover style moves away loses the hover and comes back, and a press would move
 * it again. That ends when its hover picture has loaded, say. Some never show as hovered, so this
 * holds only for a while.
 * @param {Element} hit
 */
function shedsHover(hit) {
  if (hit.matches(":hover, iframe, embed, object")) return false;
  if (unhovered?.element !== hit) unhovered = { element: hit, since: performance.now() };
  return performance.now() - unhovered.since < LONGEST_FLICKER_MS;
}

/**
 * With the pointer in place: the element has not moved and is still on top.
 * @param {number} id
 * @param {Point} point
 * @param {boolean} anywhereInside
 * @param {boolean} pressing
 */
async function confirmAim(id, point, anywhereInside, pressing) {
  const last = aimed;
  // The pointer's arrival may have ended the page's rest.
  await (last?.drawn ?? (isPageAtRest() || startOfFrame()));
  const element = elementOf(id);
  const [before, after] = [last?.box ?? "", boxOf(element)].map((box) =>
    box.split(",").map(Number),
  );
  const lifted =
    element.matches(":hover") &&
    element.getAnimations().some((animation) => animation instanceof CSSTransition);
  const moved = after.some((edge, at) => Math.abs(edge - before[at]) > (lifted ? 4 : 0));
  if (last?.element !== element || moved || isAnimated(element))
    throw new Problem("not_yet", "{} is still moving", element);
  const hit = elementAt(point.x, point.y);
  if (!hit || !(counts(element, hit) || (anywhereInside && encloses(element, hit)))) {
    throw new Problem(
      "not_yet",
      "{} is covered by {}",
      element,
      coverOf(hit ?? document.documentElement, element),
    );
  }
  if (!pressing) return;
  if (shedsHover(hit))
    throw new Problem("not_yet", "{} keeps moving from under the pointer", element);
  if (window !== top && !gesture.hovered && !element.matches("iframe, :disabled"))
    throw new Problem("not_yet", "the pointer does not reach the frame of {}", element);
  gesture.guarded = !element.matches("iframe, embed");
  guardedUntil = performance.now() + LONGEST_GESTURE_MS;
}

/**
 * After the press: where to release, given that the page may have shifted or replaced the element.
 * @param {Point} point @returns {{outcome: "diverted" | "missed" | "replaced" | "held", point:
 *   Point}}
 */
function afterPress(point) {
  const element = aimed?.element;
  if (gesture.diverted) return { outcome: "diverted", point };
  if (gesture.guarded && !gesture.pressed && !element?.matches(":active"))
    return { outcome: "missed", point };
  if (!element?.isConnected || !isVisible(surfaceOf(element)))
    return { outcome: "replaced", point };
  const hit = elementAt(point.x, point.y);
  if (boxOf(element) === aimed?.box || counts(element, hit)) return { outcome: "held", point };
  try {
    return { outcome: "held", point: reach(element, null).point };
  } catch {
    return { outcome: "replaced", point };
  }
}

/** Ends the watch on the pointer, and says whether the release reached the element. */
function endGesture() {
  const { guarded, released } = gesture;
  gesture.guarded = false;
  return !guarded || released;
}

/**
 * A list that opens under the pressed pointer takes a late release for a choice.
 * @param {Event} event
 */
function isOnOption(event) {
  const { clientX, clientY } = /** @type {MouseEvent} */ (event);
  const hit = elementAt(clientX, clientY);
  return !!hit && !!nearest(hit, (outer) => /^(option|menuitem)/.test(roleOf(outer)));
}

// The page may change between our last look and the press. A press that would land elsewhere is
// swallowed whole.
for (const type of [
  "pointermove",
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "auxclick",
  "dblclick",
  "contextmenu",
]) {
  window.addEventListener(
    type,
    (event) => {
      if (!event.isTrusted || !aimed) return;
      gesture.hovered = true;
      if (!gesture.guarded || performance.now() > guardedUntil) return;
      const { clientX, clientY } = /** @type {MouseEvent} */ (event);
      const { element } = aimed;
      const onTarget = () =>
        counts(element, elementAt(clientX, clientY)) ||
        encloses(element, elementAt(clientX, clientY) ?? document);
      if (type === "pointerdown") gesture[onTarget() ? "pressed" : "diverted"] = true;
      if (type === "pointerup")
        [gesture.released, guardedUntil] = [onTarget(), performance.now() + 200];
      if (gesture.diverted || (type === "mouseup" && !gesture.released && isOnOption(event))) {
        event.preventDefault();
        event.stopImmediatePropagation();
      }
    },
    true,
  );
}

/**
 * Maps a point in a child frame to this document, through the frame's borders and transforms.
 * @param {Element} frame
 * @param {Point} point
 */
function pointFromFrame(frame, point) {
  let matrix = new DOMMatrix().scale(frame.currentCSSZoom);
  for (const outer of lineage(frame)) {
    const { transform, rotate, scale } = getComputedStyle(outer);
    const steps = [];
    if (/^[-\d.]+deg$/.test(rotate)) steps.push(`rotate(${rotate})`);
    if (scale !== "none") steps.push(`scale(${scale.split(" ").slice(0, 2).join()})`);
    if (transform !== "none") steps.push(transform);
    matrix = new DOMMatrix(steps.join(" ")).multiply(matrix);
  }
  // A transform maps the middle of a box to the middle of its bounding rectangle, which spares us
  // the origins.
  const { offsetWidth, offsetHeight } = /** @type {HTMLElement} */ (frame);
  const style = getComputedStyle(frame);
  const x = point.x + frame.clientLeft + parseFloat(style.paddingLeft) - offsetWidth / 2;
  const y = point.y + frame.clientTop + parseFloat(style.paddingTop) - offsetHeight / 2;
  const rect = frame.getBoundingClientRect();
  return {
    x: rect.left + rect.width / 2 + matrix.a * x + matrix.c * y,
    y: rect.top + rect.height / 2 + matrix.b * x + matrix.d * y,
  };
}

/** @param {number} id @param {Point[]} points */
function pointsFromFrame(id, points) {
  return points.map((point) => pointFromFrame(elementOf(id), point));
}

/** The same, and the frame must be on top there. @param {number} id @param {Point} inner */
function throughFrame(id, inner) {
  const frame = elementOf(id);
  let point = pointFromFrame(frame, inner);
  /** @type {Element | null} */
  let inTheWay = null;
  for (const share of [null, 0.5, 0.8, 0.2]) {
    if (share) {
      const box = nearest(frame, (outer) => scrolls(outer)) ?? document.scrollingElement;
      const { top, height } =
        box === document.scrollingElement || !box
          ? { top: 0, height: innerHeight }
          : box.getBoundingClientRect();
      box?.scrollBy({
        top: point.y - top - height * share,
        left: point.x < 0 || point.x > innerWidth ? point.x - innerWidth / 2 : 0,
        behavior: "instant",
      });
      point = pointFromFrame(frame, inner);
    }
    const hit = elementAt(point.x, point.y);
    if (hit === frame) return { point, scrolled: !!share };
    if (share) inTheWay ??= hit;
  }
  if (!inTheWay) throw new Problem("not_yet", "its frame {} cannot be scrolled into view", frame);
  throw new Problem("not_yet", "its frame is covered by {}", coverOf(inTheWay, frame));
}
