// Runs in the page's own world before its scripts. Chrome's passkey prompt is in no picture, and
// the page takes no input while it is open, so the live view needs a way to cancel it.

/** @param {string} channel @param {Natives} natives */
function followPasskeys(channel, natives) {
  "use strict";
  const { AbortController, AbortSignal, CredentialsContainer, DOMException } = window;
  const anySignal = AbortSignal.any;
  const abort = natives.method(AbortController.prototype.abort);
  const preventDefault = natives.method(Event.prototype.preventDefault);

  /** @type {AbortController | null} */
  let prompt = null;

  /** @param {(args: any[]) => any} call @param {any[]} args */
  function request(call, args) {
    const options = args[0];
    // A conditional request only offers passkeys among a field's suggestions.
    if (!options?.publicKey || options.mediation === "conditional") return call(args);
    const own = new AbortController();
    const signal = options.signal ? anySignal([options.signal, own.signal]) : own.signal;
    const answer = call([{ __proto__: options, signal }]);
    prompt = own;
    const forget = () => {
      if (prompt === own) prompt = null;
    };
    natives.then(answer, forget, forget);
    return answer;
  }

  natives.wrap(CredentialsContainer?.prototype, "get", request);
  natives.wrap(CredentialsContainer?.prototype, "create", request);
  natives.listen(window, `${channel}:passkey`, (/** @type {Event} */ event) => {
    if (!prompt) return;
    // This is what a page gets when a person cancels the prompt.
    abort(prompt, new DOMException("The operation was not allowed.", "NotAllowedError"));
    preventDefault(event);
  });
}
