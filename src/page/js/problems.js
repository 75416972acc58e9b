// The alerts and invalid fields that an action leaves behind.

/** @type {WeakMap<Element, {text: string, generation: number}>} */
const reported = new WeakMap();
/** @type {Set<Element>} Fields that the browser's own validation has just turned down. */
const rejectedFields = new Set();
window.addEventListener(
  "invalid",
  (event) => rejectedFields.add(/** @type {Element} */ (event.composedPath()[0])),
  true,
);

/** @param {Element} field */
function complaintAbout(field) {
  const described = [
    ...referenced(field, "aria-errormessage"),
    ...referenced(field, "aria-describedby"),
  ].filter(isLegible);
  const errors = described.filter(
    (each) => messageRoleOf(each) === "error" || roleOf(each) === "alert",
  );
  const sources = errors.length ? errors : described;
  return {
    sources,
    text:
      squash(sources.map(textOf).join(" ")) ||
      String(Reflect.get(field, "validationMessage") ?? ""),
  };
}

/** Whether an element came to be as it is before the action began. @param {Element} element */
function precedesAction(element) {
  const generations = [...changeLog]
    .filter(([node]) => element.contains(node) || node.contains(element))
    .map(([, change]) => change.generation);
  return generations.length > 0 && Math.max(...generations) <= actionGeneration;
}

/** Whether a message is styled as an error or as a success. @param {Element} message */
function toneOf(message) {
  const styled = [message, message.firstElementChild, message.parentElement];
  for (const element of styled) {
    const style = ["class", "data-type", "data-variant", "data-status", "variant"]
      .map((name) => element?.getAttribute(name) ?? "")
      .join(" ");
    if (/(?<!no-)error(?!-?boundary)|danger|negative|critical|invalid/i.test(style)) return "error";
    if (/success|positive/i.test(style)) return "success";
  }
  return null;
}

/** The alerts and invalid fields that have not been reported as they now stand. */
function newProblems() {
  /** @param {Element} element @param {string} text */
  const isNews = (element, text) => {
    const last = reported.get(element);
    reported.set(element, { text, generation });
    passingAlerts.delete(element);
    // The same words, written again, are a second rejection.
    const rewritten =
      last &&
      [...changeLog].some(
        ([node, change]) =>
          change.kind === "content" &&
          change.generation > last.generation &&
          element.contains(node),
      );
    return last?.text !== text || (rewritten && !isTextField(element));
  };
  const suspects = inAllRoots(
    "[role=alert], [aria-live=assertive], [aria-invalid], :user-invalid, [class*=error i], .invalid-feedback, .alert-danger",
  ).slice(0, 300);
  // A page may probe a field's validity and then relax it.
  const stillRejected = [...rejectedFields].filter((field) => field.matches(":invalid"));
  const invalid = [...new Set([...stillRejected, ...suspects.filter(isInvalid)])].filter(
    (field) => field.isConnected && field.localName !== "form",
  );
  const messages = suspects.filter(
    (each) =>
      (roleOf(each) === "alert" || messageRoleOf(each) === "error") &&
      !each.matches(`button, a, pre *, code *, ${FIELD_SELECTOR}`),
  );
  const shown = messages.filter((message) => isLegible(message) && squash(textOf(message)));
  for (const gone of suspects)
    if (!shown.includes(gone) && !invalid.includes(gone)) reported.delete(gone);
  const complaints = invalid
    .map((field) => ({ field, ...complaintAbout(field) }))
    .filter(({ field, text }) => isNews(field, text) || rejectedFields.has(field));
  rejectedFields.clear();
  const quoted = complaints.flatMap(({ sources }) => sources);
  /** @param {Element} message */
  const words = (message) =>
    shorten(squash(contentName(message, message, 400)) || squash(textOf(message)), 300);
  const alerts = outermost(shown).filter(
    (message) =>
      isNews(message, words(message)) &&
      !quoted.some((source) => source.contains(message) || message.contains(source)),
  );
  return {
    rejected: stillRejected.some((field) => field.isConnected),
    alerts: alerts
      .slice(0, 8)
      .map((message) => ({
        text: words(message),
        earlier: precedesAction(message),
        tone: toneOf(message),
      })),
    invalid: complaints
      .slice(0, 12)
      .map(({ field, text }) => ({ field: mention(field), why: shorten(text, 200) })),
  };
}

/** @type {Map<Element, string>} Alerts that have appeared and have not been shown or reported. */
const passingAlerts = new Map();
changeListeners.add(() => {
  for (const [node, change] of changeLog) {
    if (change.generation !== generation || change.kind === "removal" || passingAlerts.size >= 10)
      continue;
    const element = node instanceof Element ? node : node.parentElement;
    if (!element || isShadowedForm(element)) continue;
    const alert =
      element.closest("[role=alert]") ??
      (change.kind === "content" ? element.querySelector("[role=alert]") : null);
    const text = alert && squash(textOf(alert));
    if (text && reported.get(alert)?.text !== text && isVisible(alert))
      passingAlerts.set(alert, shorten(text, 300));
  }
});

/** The alerts that came and went unseen. */
function missedAlerts() {
  const gone = [...passingAlerts].filter(
    ([alert]) => !alert.isConnected || !isVisible(alert) || !squash(textOf(alert)),
  );
  for (const [alert] of gone) passingAlerts.delete(alert);
  return gone.map(([, text]) => text);
}
