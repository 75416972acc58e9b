// Error events reach no world but the page's own. Each uncaught error goes out as a marked console
// message, which arrives from any frame and even as the document is left.

/** @param {string} channel @param {Natives} natives */
function reportErrors(channel, natives) {
  "use strict";
  const LONGEST = 4000;

  const { getter, indexOf, method, slice } = natives;
  const { Error, ErrorEvent, String } = window;
  const { debug } = console;
  const { stringify } = JSON;
  const { get, getOwnPropertyDescriptor } = Reflect;
  const toWellFormed = method(String.prototype.toWellFormed);
  const reasonOf = getter(PromiseRejectionEvent.prototype, "reason");
  const nativeStack = getOwnPropertyDescriptor(new Error(), "stack")?.get;
  const top = window === window.top;

  /** The calls of a stack. A page that has hooked it would see it read. @param {unknown} thrown */
  function callsOf(thrown) {
    if (!(thrown instanceof Error) || get(Error, "prepareStackTrace")) return "";
    const isNative = getOwnPropertyDescriptor(thrown, "stack")?.get === nativeStack;
    if (!isNative || typeof thrown.stack !== "string") return "";
    const first = indexOf(thrown.stack, "\n    at ");
    return first < 0 ? "" : slice(thrown.stack, first + 1);
  }

  /** @param {string} message @param {unknown} thrown @param {string} url @param {number} line */
  function report(message, thrown, url, line) {
    const text = toWellFormed(slice(message, 0, LONGEST));
    const calls = toWellFormed(slice(callsOf(thrown), 0, LONGEST));
    debug(
      channel + stringify({ __proto__: null, text, calls, url: url || location.href, line, top }),
    );
  }

  /** @param {unknown} reason */
  function describe(reason) {
    try {
      return (
        (typeof reason === "object" && !(reason instanceof Error) && stringify(reason)) ||
        String(reason)
      );
    } catch {
      return "an object";
    }
  }

  window.addEventListener("error", (event) => {
    if (event instanceof ErrorEvent)
      report(event.message, event.error, event.filename, event.lineno);
  });
  window.addEventListener("unhandledrejection", (event) => {
    const reason = reasonOf(event);
    report(`Uncaught (in promise) ${describe(reason)}`, reason, "", 0);
  });
}
