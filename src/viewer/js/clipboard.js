// Pasting into the tab and copying out of it, by keys or through a card.

import { showCard } from "./cards.js";
import { send, sendInput } from "./connection.js";
import { dismissProblem, part, showProblem, typing } from "./view.js";

/** Those who wait for the tab's text, in the order of their asking. @type {((text: string) => void)[]} */
const waiting = [];

/** What the page has copied, until the person has it. */
let undelivered = "";
/** The page reports the person's own copy too. */
let copiedByKeys = "";

/** @param {boolean} orAll @returns {Promise<string>} */
function askForText(orAll) {
  send("copy", { or_all: orAll });
  return new Promise((resolve) => waiting.push(resolve));
}

/** @param {{ text: string }} message */
export function takeCopied({ text }) {
  waiting.shift()?.(text);
}

/** What was asked on an earlier connection is never answered. */
export function forgetCopying() {
  for (const resolve of waiting.splice(0)) resolve("");
}

/** @param {{ text: string }} message */
export async function takePageCopy({ text }) {
  if (!text || text === copiedByKeys) return void (copiedByKeys = "");
  undelivered = "";
  // As in a browser, a page gets at the person's clipboard only just after their click or key.
  const written =
    navigator.userActivation?.isActive && navigator.clipboard?.writeText(text).then(() => true);
  if (await Promise.resolve(written).catch(() => false))
    return showProblem("The page copied some text to your clipboard.");
  undelivered = text;
  showProblem("The page copied some text. Press the clipboard button to get it.");
}

/** The write has to begin while the key is being handled, so it is given the text as a promise. */
export async function copySelection() {
  const text = askForText(false).then((it) => (copiedByKeys = it));
  const blob = text.then((it) =>
    it ? new Blob([it], { type: "text/plain" }) : Promise.reject(new Error("Nothing is selected.")),
  );
  try {
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
  } catch {
    if (await text) showProblem("Your browser did not allow copying. Use the clipboard button.");
  }
}

/** Plain text fields, in which a phone offers its own Paste and Copy. */
async function openCard() {
  const form = showCard("clipboard-card", {
    accept: (values) => values.get("text") && sendInput("paste", { text: values.get("text") }),
  });
  dismissProblem();
  const text = undelivered || askForText(true);
  undelivered = "";
  form.copied.value = await text;
}

export function listenToClipboard() {
  typing.addEventListener("paste", (event) => {
    event.preventDefault();
    const text = event.clipboardData?.getData("text/plain");
    if (text) sendInput("paste", { text });
  });
  part("clipboard").onclick = openCard;
}
