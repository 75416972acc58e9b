// Runs in the page's own world before its scripts, because error events reach no other world. Each
// uncaught error goes out as a marked console message, which arrives from any frame and even as the
// document is left.

/** @param {string} channel */
function reportErrors(channel) {
  "use strict";
  const LONGEST = 4000;

  // The page may replace any of these later.
  const { Error, ErrorEvent, String } = window;
  const { debug } = console;
  const stringify = JSON.stringify;
  const { get, getOwnPropertyDescriptor } = Reflect;
  const nativeStack = getOwnPropertyDescriptor(new Error(), "stack")?.get;
  const top = window === window.top;

  /** A page that has hooked the stack would see it read. @param {unknown} thrown */
  function stackOf(thrown) {
    if (!(thrown instanceof Error) || get(Error, "prepareStackTrace")) return "";
    const isNative = getOwnPropertyDescriptor(thrown, "stack")?.get === nativeStack;
    return isNative && typeof thrown.stack === "string" ? thrown.stack : "";
  }

  /** @param {string} message @param {unknown} thrown @param {string} url @param {number} line */
  function report(message, thrown, url, line) {
    const stack = stackOf(thrown);
    const [text, calls] = [
      message,
      stack.slice(stack.indexOf("\n    at ") + 1 || stack.length),
    ].map((part) => part.slice(0, LONGEST).toWellFormed());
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
  window.addEventListener("unhandledrejection", ({ reason }) => {
    report(`Uncaught (in promise) ${describe(reason)}`, reason, "", 0);
  });
}
