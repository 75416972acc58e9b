// Keys and input methods. An unseen text field takes them for the tab.

import { isCardOpen } from "./cards.js";
import { copySelection } from "./clipboard.js";
import { send, sendInput, sendSequel } from "./connection.js";
import { dismissProblem, hasControl, modifiersOf, part, showProblem, typing } from "./view.js";

/** A phone reports Backspace only if there is something to delete. */
const FILLER = " ";
/** These may open the list of a `<select>` or a date field. */
const OPENING_KEYS = [" ", "Enter", "ArrowDown", "ArrowUp", "F4"];
const TYPING_KEYS = /^(.|Enter|Backspace|Delete)$/u;
const KEY_NUMBERS = { c: 67, v: 86, x: 88, composing: 229 };

let isComposing = false;
let followsEscape = false;

/** A press ends the tab's composition, so ours has to end first or its text would come twice. */
export function endComposition() {
  followsEscape = false;
  if (!isComposing) return;
  typing.blur();
  typing.focus({ preventScroll: true });
}

/** Tab belongs to the shared page, but after Escape it goes to our buttons. @param {KeyboardEvent} event */
function leavesTab(event) {
  if (event.type !== "keydown" || event.key === "Shift") return false;
  const leaves = event.key === "Tab" && (followsEscape || !hasControl());
  followsEscape = event.key === "Escape";
  return leaves;
}

/** @param {KeyboardEvent} event */
function passKey(event) {
  const { key, code, keyCode: number } = event;
  const down = event.type === "keydown";
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  const isPaste = (isShortcut && number === KEY_NUMBERS.v) || (event.shiftKey && key === "Insert");
  const isUnfinished =
    event.isComposing ||
    number === KEY_NUMBERS.composing ||
    ["Dead", "Process", "Unidentified"].includes(key);
  if (isUnfinished || isPaste) return;
  if (leavesTab(event)) {
    event.preventDefault();
    return part("done").focus();
  }
  // A watcher who switches windows, reloads or zooms has not asked for control.
  const isAside = isShortcut || event.altKey || !down || !TYPING_KEYS.test(key);
  if (!hasControl() && isAside) return;
  event.preventDefault();
  if (down && key === "Enter") dismissProblem();
  if (down && isShortcut && [KEY_NUMBERS.c, KEY_NUMBERS.x].includes(number)) copySelection();
  const isCharacter =
    [...key].length === 1 && !isShortcut && !(event.altKey && /[a-z\d]/i.test(key));
  const text = !down ? "" : isCharacter ? key : key === "Enter" ? "\r" : "";
  // The AltGr or Option that made a character is spent.
  const modifiers = modifiersOf(event) & (isCharacter ? 8 : 15);
  (down ? sendInput : sendSequel)("key", { down, key, code, number, text, modifiers });
  if (!down && OPENING_KEYS.includes(key)) send("look", { has_clicked: false });
}

/** @param {string} key @param {number} number @param {string} text */
function tapKey(key, number, text) {
  sendInput("key", { down: true, key, code: key, number, text, modifiers: 0 });
  sendSequel("key", { down: false, key, code: key, number, text: "", modifiers: 0 });
}

/** A field that takes text was pressed. @param {{ suggestions: string[] }} field */
export function adviseOnField({ suggestions }) {
  if (isCardOpen()) return;
  const advice = [
    document.activeElement !== typing && "To type, press the keyboard button.",
    suggestions.length && `This field's list cannot open here. It offers ${suggestions.join(", ")}`,
  ];
  if (advice.some(Boolean)) showProblem(advice.filter(Boolean).join(" "));
}

export function listenToKeys() {
  const refill = () => {
    if (!isComposing) typing.value = FILLER;
  };
  refill();
  typing.addEventListener("keydown", passKey);
  typing.addEventListener("keyup", passKey);
  // The tab still shows its caret after a click beside the picture, so the keys are still its own.
  addEventListener("keydown", (event) => {
    if (event.target !== document.body || !hasControl()) return;
    typing.focus({ preventScroll: true });
    passKey(event);
  });
  typing.addEventListener("compositionstart", () => (isComposing = true));
  typing.addEventListener("compositionupdate", (event) =>
    sendInput("composing", { text: event.data }),
  );
  typing.addEventListener("compositionend", (event) => {
    isComposing = false;
    sendInput(event.data ? "text" : "composing", { text: event.data });
    // In Korean the next syllable begins at once, and changing the field now would break it off.
    setTimeout(refill);
  });
  // Keyboards on screens, dictation and emoji pickers press no keys.
  typing.addEventListener("beforeinput", (event) => {
    if (isComposing || event.inputType.includes("Composition")) return;
    event.preventDefault();
    if (event.inputType.startsWith("delete")) tapKey("Backspace", 8, "");
    else if (["insertLineBreak", "insertParagraph"].includes(event.inputType))
      tapKey("Enter", 13, "\r");
    // A phone's keyboard offers a code from a text message, and puts it in whole.
    else if (event.data)
      sendInput(/^\d{4,}$/.test(event.data) ? "paste" : "text", { text: event.data });
  });
  for (const type of ["focus", "blur"]) {
    typing.addEventListener(type, () =>
      part("keyboard").setAttribute("aria-pressed", String(type === "focus")),
    );
  }
}
