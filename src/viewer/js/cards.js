// Cards over the picture, for what Chrome would show outside the page. Each is a template of
// page.html.

import { sendInput } from "./connection.js";
import { giveKeysToTab, hasControl, part, showProblem, stage } from "./view.js";

/** @typedef {{ accept: (values: FormData) => unknown, cancel?: () => void }} Answers */

const MOST_FILE_MB = 20;
/** A longer list gets a search field. */
const SHORT_LIST = 12;

const veil = part("question");

export function isCardOpen() {
  return !veil.hidden;
}

export function closeCard() {
  if (!isCardOpen()) return;
  veil.hidden = true;
  veil.replaceChildren();
  stage.inert = false;
  giveKeysToTab();
}

/** Takes the place of any other card. @param {string} template @param {Answers} answers */
export function showCard(template, { accept, cancel }) {
  veil.replaceChildren(/** @type {HTMLTemplateElement} */ (part(template)).content.cloneNode(true));
  veil.hidden = false;
  stage.inert = true;
  const form = /** @type {HTMLFormElement} */ (veil.firstElementChild);
  form.onsubmit = (event) => {
    event.preventDefault();
    accept(new FormData(form, event.submitter));
    closeCard();
  };
  form.onreset = () => {
    cancel?.();
    closeCard();
  };
  form.onkeydown = (event) => {
    if (event.key === "Escape") form.reset();
  };
  focusFirst(form);
  return form;
}

/** The question may be the agent's own, which a watcher's stray key must not answer. @param {Element} form */
function focusFirst(form) {
  const first = form.querySelector("input:not([hidden]), textarea, .main");
  if (hasControl() && first instanceof HTMLElement) first.focus();
}

/** @param {HTMLFormElement} form @param {string} selector */
function within(form, selector) {
  return /** @type {HTMLElement} */ (form.querySelector(selector));
}

/** @param {import("./view.js").Question} question */
export function ask(question) {
  if (question.type === "dialog") askDialog(question);
  else if (question.type === "login") askForLogin(question);
  else askForFiles(question);
}

/** @param {import("./view.js").LoginQuestion} challenge */
function askForLogin({ id, origin, realm, is_proxy }) {
  const form = showCard("login-card", {
    accept: (values) =>
      sendInput("login", { id, typed: [values.get("user"), values.get("password")] }),
    cancel: () => sendInput("login", { id, typed: null }),
  });
  const asker = is_proxy ? `The proxy at ${origin}` : origin;
  within(form, "p").textContent = `${asker} asks for a login${realm && `: “${realm}”`}`;
}

/** @param {import("./view.js").DialogQuestion} dialog */
function askDialog({ kind, message, default: suggestion }) {
  const form = showCard("dialog-card", {
    accept: (values) => sendInput("dialog", { accept: true, text: values.get("reply") }),
    cancel: () => sendInput("dialog", { accept: false, text: "" }),
  });
  within(form, "p").textContent =
    kind === "beforeunload" ? "Leave this page? Changes may not be saved." : message;
  within(form, "[type=reset]").hidden = kind === "alert";
  form.reply.hidden = kind !== "prompt";
  form.reply.value = suggestion;
  focusFirst(form);
  if (hasControl()) form.reply.select();
}

/** @param {import("./view.js").FilesQuestion} request */
function askForFiles(request) {
  const cancel = () => sendInput("files", []);
  if (!request.is_possible) {
    cancel();
    return showProblem("This page asks for files in a way that the live view cannot answer.");
  }
  const form = showCard("files-card", {
    accept: (values) =>
      Promise.all(/** @type {File[]} */ (values.getAll("files")).map(readFile)).then(
        (files) => sendInput("files", files),
        () => {
          cancel();
          showProblem("Your browser could not read that file.");
        },
      ),
    cancel,
  });
  /** @type {HTMLInputElement} */
  const input = form.files;
  input.multiple = request.takes_several;
  input.onchange = () => {
    const bytes = [...(input.files ?? [])].reduce((sum, file) => sum + file.size, 0);
    const isTooLarge = bytes > MOST_FILE_MB << 20;
    input.setCustomValidity(isTooLarge ? `At most ${MOST_FILE_MB} MB can be sent.` : "");
    form.requestSubmit();
  };
}

/** @param {File} file @returns {Promise<SentFile>} */
function readFile(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = reject;
    reader.onload = () => {
      const base64 = String(reader.result).split(";base64,")[1] ?? "";
      resolve({ name: file.name, type: file.type, base64 });
    };
    reader.readAsDataURL(file);
  });
}

/** @param {{ field: PickerField }} message */
export function showPicker({ field }) {
  if (isCardOpen() || !hasControl()) return;
  const form = showCard(field.options ? "list-card" : "value-card", {
    accept: (values) => sendInput("pick", { value: values.get("value") }),
  });
  if (field.label.trim()) within(form, "h2").textContent = field.label;
  if (field.options) return fillList(form, field.options, field.value);
  const { type, min, max, step, value } = field;
  Object.assign(form.value, { type, min, max, step, value });
}

/** @param {HTMLFormElement} form @param {PickerOption[]} options @param {string} chosen */
function fillList(form, options, chosen) {
  const list = within(form, ".options");
  const buttons = options.map(({ value, label, group, disabled }, index) => {
    if (group && group !== options[index - 1]?.group)
      list.append(Object.assign(document.createElement("h3"), { textContent: group }));
    const fields = { name: "value", value, disabled, textContent: label };
    const button = Object.assign(document.createElement("button"), fields);
    button.setAttribute("aria-current", String(value === chosen));
    return list.appendChild(button);
  });
  const offered = () => buttons.filter((button) => !button.hidden && !button.disabled);

  /** @type {HTMLInputElement} */
  const search = form.search;
  search.hidden = options.length <= SHORT_LIST;
  search.oninput = () => {
    const words = search.value.toLowerCase();
    for (const button of buttons) button.hidden = !button.textContent.toLowerCase().includes(words);
    for (const heading of list.querySelectorAll("h3")) heading.hidden = words !== "";
  };
  form.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const place = offered().findIndex((button) => button === event.target);
    if (step) offered()[place + step]?.focus();
    else if (event.key === "Enter" && event.target === search) offered()[0]?.click();
    else return void (/^\S$/u.test(event.key) && search.focus());
    event.preventDefault();
  });
  const current = offered().find((button) => button.value === chosen) ?? offered()[0];
  current?.focus();
  current?.scrollIntoView({ block: "center" });
}
