// Whether a page took the files, or the drop, that it was offered.

/** @type {File[] | null} The files that the page was last handed. */
let filesTaken = null;

/** @param {number} id */
function checkUpload(id) {
  const input = elementOf(id);
  if (isDisabled(input)) throw new Problem("not_yet", "{} is disabled", input);
  filesTaken = offer = null;
}

/** @param {number} id */
function mayBeDropZone(id) {
  const element = elementOf(id);
  return (
    !nearest(element, (outer) => outer.matches("button, a[href], [role=menuitem]")) ||
    /drop|drag|끌어/i.test(textOf(element))
  );
}

// Pages often empty a file input as soon as they have read it, so what they were handed is noted as
// it happens.
/** @param {Event} event */
function noteFiles(event) {
  const source = event.composedPath()[0];
  const files =
    event instanceof DragEvent
      ? event.dataTransfer?.files
      : source instanceof HTMLInputElement
        ? source.files
        : null;
  if (files?.length) filesTaken = [...files];
}
window.addEventListener("input", noteFiles, true);
window.addEventListener("drop", noteFiles, true);

/** @param {HTMLInputElement} input */
function watchFileInput(input) {
  // Choosing the same file again is no change, and would go unannounced.
  input.value = "";
  filesTaken = null;
  offer = { input, signs: signsOfUse() };
  input.addEventListener("input", noteFiles, { capture: true, once: true });
}

/** @type {{input: HTMLInputElement, signs: string} | null} The last input that was given files. */
let offer = null;

/** What changes when a page does anything with a file: its text, its pictures or its requests. */
function signsOfUse() {
  return `${requestsMade} ${inAllRoots("img, canvas, video").length} ${squash(textOf(document.documentElement))}`;
}

/** A file that the last input does not accept, and whether the page seems to have ignored it. */
function unacceptedFile() {
  const accept = offer?.input.accept.toLowerCase() ?? "";
  const kinds = accept.split(",").map(squash).filter(Boolean);
  /** @param {File} file */
  const isAccepted = ({ name, type }) =>
    kinds.some((kind) =>
      kind.startsWith(".")
        ? name.toLowerCase().endsWith(kind)
        : [type, `${type.split("/")[0]}/*`, "*/*", "*"].includes(kind),
    );
  const file = kinds.length ? filesTaken?.find((each) => !isAccepted(each)) : undefined;
  if (!offer || !file) return null;
  // An input on show names the file itself.
  const isHeld = isOnShow(offer.input) && !!offer.input.files?.length;
  const isIgnored = !isHeld && offer.signs === signsOfUse();
  if (isIgnored) offer.input.value = "";
  return { name: file.name, accept, isIgnored };
}

/**
 * Whether the last input that a chooser was opened for takes a folder.
 * @param {HTMLInputElement} input
 */
function takesFolder(input) {
  return input.webkitdirectory;
}

// The page's file pickers are answered only for an action. At other times they are a person's.
window.addEventListener(`${channel}:picker`, (event) => {
  if (trackedWork()?.following) event.preventDefault();
});

function takenFiles() {
  return filesTaken?.map((file) => file.name);
}

/** @type {DragEvent | null} */
let lastDragOver = null;
window.addEventListener("dragover", (event) => (lastDragOver = event), true);

/** @type {DragEvent | null} */
let lastDragStart = null;
window.addEventListener("dragstart", (event) => (lastDragStart = event), true);
window.addEventListener("pointerdown", () => (lastDragStart = lastDragOver = null), true);

/** Whether the press on this element should have begun an HTML5 drag. @param {number} id */
function expectsNativeDrag(id) {
  const element = liveNode(id);
  return lastDragStart
    ? !lastDragStart.defaultPrevented
    : !!element && !!nearest(element, (outer) => outer.matches("[draggable=true]"));
}

/** Whether what lies under the pointer has said that it takes the drop. */
function acceptsDrop() {
  const event = lastDragOver;
  lastDragOver = null;
  return (
    !!event &&
    (event.defaultPrevented ||
      event
        .composedPath()
        .some((node) => node instanceof Element && (isEditor(node) || isTextField(node))))
  );
}

/**
 * @type {{ name: string, type: string, parts: Blob[] }[]} Files that come as bytes, to a browser
 *   without our disk.
 */
let filesSent = [];

/** @param {number} index @param {string} name @param {string} type */
function beginFile(index, name, type) {
  filesSent = [...filesSent.slice(0, index), { name, type, parts: [] }];
}

/** @param {string} base64 */
function extendFile(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  filesSent.at(-1)?.parts.push(new Blob([bytes]));
}

function takeSentFiles() {
  const transfer = new DataTransfer();
  for (const { name, type, parts } of filesSent.splice(0))
    transfer.items.add(new File(parts, name, { type }));
  return transfer;
}

/** @param {HTMLInputElement} input */
function giveFiles(input) {
  input.files = takeSentFiles().files;
  announce(input);
}

/** Says whether the element took the drop. @param {number} id */
async function dropFiles(id) {
  const zone = elementOf(id);
  const { left, top, width, height } = zone.getBoundingClientRect();
  const [clientX, clientY] = [left + width / 2, top + height / 2];
  // The listener may be on something inside the zone, where a pointer would be.
  const under = /** @type {Document | ShadowRoot} */ (zone.getRootNode()).elementFromPoint(
    clientX,
    clientY,
  );
  const target = under && zone.contains(under) ? under : zone;
  const init = {
    bubbles: true,
    cancelable: true,
    composed: true,
    clientX,
    clientY,
    dataTransfer: takeSentFiles(),
  };
  for (const kind of ["dragenter", "dragover"]) {
    target.dispatchEvent(new DragEvent(kind, init));
    await nextFrame();
  }
  const accepted = acceptsDrop();
  target.dispatchEvent(new DragEvent(accepted ? "drop" : "dragleave", init));
  return accepted;
}
