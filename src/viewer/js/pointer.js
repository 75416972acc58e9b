// Mouse, wheel and fingers on the picture.

import { send, sendInput, sendSequel } from "./connection.js";
import { endComposition } from "./keys.js";
import { holdFit, inTab } from "./picture.js";
import { dismissProblem, hasControl, modifiersOf, picture, stage, typing } from "./view.js";

const SWIPE_PIXELS = 8;
const HOLD_MS = 400;
const DOUBLE_CLICK_MS = 400;
const LINE_PIXELS = 32;

/** @param {"down" | "move" | "up"} action @param {MouseEvent} event @param {object} [instead] */
function sendMouse(action, event, instead) {
  const { buttons, detail: clicks } = event;
  const button = Math.max(event.button, 0);
  const modifiers = modifiersOf(event);
  const fields = { action, ...inTab(event), button, buttons, clicks, modifiers, ...instead };
  (action === "down" ? sendInput : sendSequel)("mouse", fields);
}

/** @param {MouseEvent} at */
function beforePress(at) {
  endComposition();
  const box = stage.getBoundingClientRect();
  const top = Math.min(at.clientY - box.top, box.height - 20);
  typing.style.translate = `${at.clientX - box.left}px ${top}px`;
  dismissProblem();
}

export function listenToMouse() {
  let isDown = false;
  let fitTimer = 0;
  picture.addEventListener("mousedown", (event) => {
    event.preventDefault();
    typing.focus({ preventScroll: true });
    beforePress(event);
    isDown = true;
    clearTimeout(fitTimer);
    holdFit(true);
    sendMouse("down", event);
  });
  addEventListener("mousemove", (event) => {
    if (isDown || (hasControl() && event.target === picture)) sendMouse("move", event);
  });
  addEventListener("mouseup", (event) => {
    if (!isDown) return;
    isDown = event.buttons !== 0;
    sendMouse("up", event);
    if (isDown) return;
    if (event.button === 0) send("look", { has_clicked: true });
    fitTimer = setTimeout(holdFit, DOUBLE_CLICK_MS, false);
  });
  picture.addEventListener("contextmenu", (event) => event.preventDefault());
  const turn = (/** @type {WheelEvent} */ event) => {
    // A pinch on a touchpad zooms the view, and a watcher's wheel moves about in it.
    if (event.ctrlKey || !hasControl()) return;
    event.preventDefault();
    const unit = [1, LINE_PIXELS, stage.clientHeight][event.deltaMode];
    const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
    sendInput("wheel", { ...inTab(event), dx, dy, modifiers: modifiersOf(event) });
  };
  picture.addEventListener("wheel", turn, { passive: false });
}

/**
 * The tab is a desktop browser's, so a tap clicks, a swipe turns the wheel, and holding before
 * moving drags. Two fingers zoom the view, and so a watcher's touch counts only if it is a tap.
 */
export function listenToTouch() {
  const [held, released] = [1, 0].map((buttons) => ({ button: 0, buttons, clicks: 1 }));
  /** @type {{ start: PointerEvent, last: PointerEvent, as: "tap" | "swipe" | "drag" } | null} */
  let finger = null;

  // Without this the browser follows a tap with mouse events, and takes the focus from the
  // keyboard.
  picture.addEventListener("touchend", (event) => event.cancelable && event.preventDefault());
  picture.addEventListener("pointerdown", (event) => {
    if (event.pointerType !== "touch") return;
    if (event.isPrimary) finger = { start: event, last: event, as: "tap" };
    else if (finger?.as !== "drag") finger = null;
  });
  picture.addEventListener("pointermove", (event) => {
    if (!finger || event.pointerId !== finger.start.pointerId) return;
    const { start, last } = finger;
    if (finger.as === "tap") {
      if (Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) < SWIPE_PIXELS)
        return;
      if (!hasControl()) return void (finger = null);
      finger.as = event.timeStamp - start.timeStamp < HOLD_MS ? "swipe" : "drag";
      if (finger.as === "drag") sendMouse("down", start, held);
    }
    const [dx, dy] = [last.clientX - event.clientX, last.clientY - event.clientY];
    if (finger.as === "drag") sendMouse("move", event, held);
    else sendInput("wheel", { ...inTab(start), dx, dy, modifiers: 0 });
    finger.last = event;
  });

  /** @param {PointerEvent} event */
  function tap(event) {
    // Until the page is laid out for this screen, it is too small to aim at.
    if (!hasControl()) return send("control", { take: true });
    beforePress(event);
    sendMouse("move", event, released);
    sendMouse("down", event, held);
    sendMouse("up", event, released);
    send("look", { has_clicked: true });
  }

  /** @param {PointerEvent} event */
  function lift(event) {
    if (!finger || event.pointerId !== finger.start.pointerId) return;
    if (finger.as === "drag") sendMouse("up", finger.last, released);
    else if (finger.as === "tap" && event.type === "pointerup") tap(event);
    finger = null;
  }
  picture.addEventListener("pointerup", lift);
  picture.addEventListener("pointercancel", lift);
}
