// The parts of the page, and what the other scripts all need to know.

/**
 * @typedef {{ type: "dialog", kind: string, message: string, default: string }} DialogQuestion
 * @typedef {{ type: "files", takes_several: boolean, is_possible: boolean }} FilesQuestion
 * @typedef {{ type: "login", id: number, origin: string, realm: string, is_proxy: boolean }}
 *   LoginQuestion
 * @typedef {DialogQuestion | FilesQuestion | LoginQuestion} Question
 * @typedef {{ url: string, has_tab: boolean, is_loading: boolean, has_control: boolean,
 *   question: Question | null, download: [id: string, name: string] | null, check: string,
 *   ended: string | null }} Status
 */

/** @param {string} id */
export function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

export const stage = part("stage");
export const picture = /** @type {HTMLCanvasElement} */ (part("screen"));
export const typing = /** @type {HTMLTextAreaElement} */ (part("typing"));

export const view = {
  /** The worker's last word on this connection. @type {Status | null} */
  status: null,
};

export function hasControl() {
  return view.status?.has_control ?? false;
}

/** On a phone that would raise the keyboard, so there it is left to the person. */
export function giveKeysToTab() {
  if (!matchMedia("(pointer: coarse)").matches) typing.focus({ preventScroll: true });
}

/** @param {string} text */
export function showProblem(text) {
  part("problem").textContent = text;
  part("problem").hidden = !text;
}

/** A message stays until the person goes on, even if the page has moved on meanwhile. */
export function dismissProblem() {
  if (view.status?.has_tab) showProblem("");
}

/** CDP's bits. @param {MouseEvent | KeyboardEvent} event */
export function modifiersOf(event) {
  return +event.altKey | (+event.ctrlKey << 1) | (+event.metaKey << 2) | (+event.shiftKey << 3);
}
