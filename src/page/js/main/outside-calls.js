// Runs in the page's own world before its scripts. Copying, printing, asking for a camera and
// opening a field's picker leave no trace in a picture, so the latest such call is kept for the live
// view to ask about.

/** @param {string} channel @param {Natives} natives */
function followOutsideCalls(channel, natives) {
  "use strict";
  /** An older call was not the doing of the person who is there now. */
  const FRESH_MS = 5000;
  const { Clipboard, ClipboardItem, CustomEvent, MediaDevices } = window;
  const dispatch = natives.method(EventTarget.prototype.dispatchEvent);
  const isPrevented = natives.getter(Event.prototype, "defaultPrevented");
  const dataOf = natives.getter(ClipboardEvent.prototype, "clipboardData");
  const getData = natives.method(DataTransfer.prototype.getData);
  const selection = natives.method(window.getSelection);
  const selectedText = natives.method(Selection.prototype.toString);
  const getType = natives.method(ClipboardItem?.prototype.getType);
  const textOf = natives.method(Blob.prototype.text);

  let latest = "";
  let latestAt = 0;

  /** @param {string} kind @param {unknown} text */
  function note(kind, text) {
    if (typeof text !== "string") return;
    latest = `${kind}:${text}`;
    latestAt = natives.now();
  }

  /** @param {unknown} text */
  const noteCopy = (text) => note("copy", text);
  const ignore = () => {};

  natives.wrap(window, "print", (call, args) => {
    note("print", "");
    return call(args);
  });
  natives.wrap(MediaDevices?.prototype, "getUserMedia", (call, args) => {
    note("camera", "");
    return call(args);
  });
  // A copy counts only once Chrome has allowed it.
  natives.wrap(Clipboard?.prototype, "writeText", (call, args) =>
    natives.then(call(args), () => noteCopy(args[0])),
  );
  natives.wrap(Clipboard?.prototype, "write", (call, args) =>
    natives.then(call(args), () => {
      if (!args[0][0]) return;
      const read = (/** @type {Blob} */ blob) => natives.then(textOf(blob), noteCopy, ignore);
      natives.then(getType(args[0][0], "text/plain"), read, ignore);
    }),
  );
  natives.listen(window, "copy", (/** @type {Event} */ event) => {
    if (!event.isTrusted) return;
    const isOwnText = isPrevented(event);
    noteCopy(isOwnText ? getData(dataOf(event), "text/plain") : selectedText(selection(window)));
  });

  /** @type {Element | null} */
  let picking = null;
  let pickingAt = 0;
  for (const { prototype } of [HTMLInputElement, HTMLSelectElement]) {
    natives.wrap(prototype, "showPicker", (call, args, field) => {
      call(args);
      picking = field;
      pickingAt = natives.now();
    });
  }
  natives.listen(window, `${channel}:picker`, () => {
    const field = natives.now() - pickingAt < FRESH_MS ? picking : null;
    const init = { __proto__: null, composed: true };
    picking = null;
    if (field) dispatch(field, new CustomEvent(`${channel}:picker-field`, init));
  });

  natives.listen(window, `${channel}:outside`, () => {
    const init = { __proto__: null, detail: latest };
    const isNews = latest !== "" && natives.now() - latestAt < FRESH_MS;
    latest = "";
    if (isNews) dispatch(window, new CustomEvent(`${channel}:outside-call`, init));
  });
}
