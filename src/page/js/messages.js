// The messages with which a page confirms an action. A recipe checks for them.

const MESSAGE_SELECTOR =
  "[role=status], [role=alert], [class*=success i], [class*=toast i], [class*=flash i], " +
  "[class*=snackbar i], .messagelist";
const MESSAGE_BUTTONS = "button, [role=button], .button, .btn";

/** @type {WeakMap<Element, string>} What each message said when the last action ended. */
const formerMessages = new WeakMap();
/** @type {string[]} All that were shown then. */
let standingMessages = [];

/** @param {Element} element */
function isConfirmation(element) {
  if (element.closest(`a, tr, [role=row], ${MESSAGE_BUTTONS}`)) return false;
  if (!/^(status|alert)$/.test(roleOf(element)) && messageRoleOf(element) !== "status")
    return false;
  const text = squash(textOf(element));
  const isPassing = /(…|\.\.\.)$|^(loading|please wait)/i.test(text);
  if (!text || text.length > 300 || isPassing || toneOf(element) === "error") return false;
  return isLegible(element) && !isOutOfSight(element);
}

/** Its longest run of words that is no button's. @param {Element} message */
function wordsOfMessage(message) {
  let runs = [squash(textOf(message))];
  for (const button of message.querySelectorAll(MESSAGE_BUTTONS)) {
    const label = squash(textOf(button));
    if (label) runs = runs.flatMap((run) => run.split(label));
  }
  return runs.reduce((longest, run) => (run.length > longest.length ? run : longest)).trim();
}

/** Those that the action brought up, and those that it took away. */
function messageChanges() {
  const shown = inAllRoots(MESSAGE_SELECTOR).slice(0, 40).filter(isConfirmation);
  const innermost = shown.filter(
    (outer) => !shown.some((inner) => inner !== outer && outer.contains(inner)),
  );
  const messages = innermost.flatMap((message) => {
    const words = wordsOfMessage(message);
    const isNew = formerMessages.get(message) !== words && !precedesAction(message);
    formerMessages.set(message, words);
    return isNew ? words : [];
  });
  const before = standingMessages;
  standingMessages = innermost.map((message) => formerMessages.get(message) ?? "");
  return { messages, goneMessages: before.filter((words) => !standingMessages.includes(words)) };
}
