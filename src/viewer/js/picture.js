// The picture of the tab: drawing it, having the tab fit the screen, and places in it.

import { send } from "./connection.js";
import { hasControl, picture, stage, typing } from "./view.js";

/** @typedef {{ clientX: number, clientY: number }} Place */

const MOST_SKEW = 0.02;
/** Pictures that keep the wrong shape are better than none. A still tab's is sent again later. */
const DOUBT_MS = 600;

/** The tab's size, in the units of input. */
let tabWidth = 0;
let tabHeight = 0;
let isFitHeld = false;
/** @type {number | null} */
let skewedSince = null;

/** @param {{ jpeg: string, width: number, height: number }} frame */
export function draw({ jpeg, width, height }) {
  const image = new Image();
  image.onerror = () => send("drawn");
  image.onload = () => {
    // Around a resize Chrome sends the old layout with the new size, and a click on it would miss.
    const skew = image.naturalWidth / image.naturalHeight / (width / height);
    if (Math.abs(skew - 1) < MOST_SKEW) skewedSince = null;
    else skewedSince ??= Date.now();
    if (skewedSince === null || Date.now() - skewedSince > DOUBT_MS) show(image, width, height);
    send("drawn");
  };
  image.src = `data:image/jpeg;base64,${jpeg}`;
}

/** @param {HTMLImageElement} image @param {number} width @param {number} height */
function show(image, width, height) {
  const hasKeyboardRisen = width === tabWidth && height < tabHeight;
  if (hasKeyboardRisen && document.activeElement === typing) send("reveal");
  [tabWidth, tabHeight] = [width, height];
  Object.assign(picture, { width: image.naturalWidth, height: image.naturalHeight });
  picture.getContext("2d")?.drawImage(image, 0, 0);
}

/** Has the page laid out for this screen. */
export function fit() {
  if (!hasControl() || isFitHeld) return;
  const { clientWidth: width, clientHeight: height } = stage;
  send("screen", { width, height, density: devicePixelRatio });
}

/** The page must not move under a click. @param {boolean} isHeld */
export function holdFit(isHeld) {
  isFitHeld = isHeld;
  fit();
}

/** @param {Place} place */
export function inTab({ clientX, clientY }) {
  const box = picture.getBoundingClientRect();
  const scale = tabWidth / box.width;
  return { x: (clientX - box.left) * scale, y: (clientY - box.top) * scale };
}
