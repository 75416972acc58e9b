// The live view's page: its bars and buttons, and what it does with each of the worker's messages.

import { ask, closeCard, isCardOpen, showPicker } from "./cards.js";
import { forgetCopying, listenToClipboard, takeCopied, takePageCopy } from "./clipboard.js";
import { connect, disconnect, isKeepingUp, send, sendInput } from "./connection.js";
import { adviseOnField, listenToKeys } from "./keys.js";
import { draw, fit } from "./picture.js";
import { listenToMouse, listenToTouch } from "./pointer.js";
import {
  dismissProblem,
  giveKeysToTab,
  hasControl,
  part,
  showProblem,
  stage,
  typing,
  view,
} from "./view.js";

/** @type {Record<string, [string, string]>} */
const ENDINGS = {
  signed_in: ["You are signed in", "The agent can go on. You can close this tab."],
  finished: ["Handed back", "The agent can go on. You can close this tab."],
  replaced: ["This link was replaced", "A newer link was made for this session. Open that one."],
  closed: ["The browser was closed", "Ask for a new link if there is more to do."],
  moved: ["Open in another tab", "Carry on there, or bring it back here."],
  refused: [
    "This link no longer works",
    "A link opens once, until its sharing ends. Ask for a new one.",
  ],
  unreachable: [
    "The browser cannot be reached",
    "It may have closed, or your tunnel is down. If trying again does not help, ask for a new link.",
  ],
};
const IF_FINISHED = "Press Done to try again, or Hand back if you have finished.";
/** @type {Record<string, string>} */
const PROBLEMS = {
  signed_out: "Not signed in yet. The site still asks for a sign-in.",
  unknown: `The site is not working just now, so the sign-in could not be checked. ${IF_FINISHED}`,
  timed_out: `The site did not answer, so the sign-in could not be checked. ${IF_FINISHED}`,
  no_tab: "The tab has closed or crashed. Hand back, and the agent's next step reopens it.",
  not_taken: "The page did not take that. Look at it, and try again.",
  agent_busy: "The agent is in the middle of a step. Done is answered as soon as that ends.",
  cannot_print: "The page asked to print, which cannot be done through the live view.",
  no_camera:
    "The page asked for a camera or microphone. It cannot use yours through the live view.",
  passkey_cancelled:
    "The page asked for a passkey or security key, which cannot be used through the live view. " +
    "Choose another way to sign in.",
};
/** A page may open a field's list some time after the input. */
const LOOK_MS = 1500;
/** A Done that has not been taken up by then waits for the agent. */
const BUSY_MS = 2000;

/** What the card was opened for. It outlasts a connection, and so does what is typed into it. */
let asked = "null";

/** @param {{ profile: string, site: string | null, note: string | null }} share */
function welcome({ profile, site, note }) {
  const heading = [site, profile === "-" ? "Guest" : profile].filter(Boolean).join(" · ");
  part("heading").textContent = heading;
  document.title = `${heading} · Live view`;
  part("note").textContent =
    note ?? (site ? "Press Done when you have finished. It checks the login." : "");
  part("note").hidden = !part("note").textContent;
  forgetCopying();
  if (isCardOpen()) return;
  asked = "null";
  giveKeysToTab();
}

/** @param {import("./view.js").Status} status */
function showStatus(status) {
  const earlier = view.status;
  view.status = status;
  if (status.ended) return end(status.ended);
  showAddress(status.url);
  stage.classList.toggle("loading", status.is_loading);
  showControl(status);

  if (!status.has_tab) showProblem(PROBLEMS.no_tab);
  else if (earlier) showNews(earlier, status);

  if (JSON.stringify(status.question) !== asked) {
    asked = JSON.stringify(status.question);
    if (status.question) ask(status.question);
    else closeCard();
  } else if (earlier?.has_control && !status.has_control && !status.question) closeCard();
  if (!earlier?.has_control) fit();
}

/** @param {import("./view.js").Status} earlier @param {import("./view.js").Status} status */
function showNews(earlier, { check, download, has_control: isTheirs }) {
  if (check !== earlier.check) showProblem(PROBLEMS[check] ?? "");
  else if (isTheirs && download && download[0] !== earlier.download?.[0])
    showProblem(`The download “${download[1]}” goes to the agent, and not to this device.`);
  else if (!earlier.has_tab || (earlier.has_control && !isTheirs)) showProblem("");
}

/** @param {string} address */
function showAddress(address) {
  const url = /^https?:/.test(address) ? URL.parse(address) : null;
  part("scheme").textContent = url?.protocol === "http:" ? "http://" : "";
  part("host").textContent = url?.host ?? "";
  part("path").textContent = url ? url.pathname + url.search + url.hash : address;
}

/** @param {import("./view.js").Status} status */
function showControl({ check, has_control: isTheirs }) {
  const isChecking = check === "wanted" || check === "running";
  part("done").ariaDisabled = String(isChecking);
  part("done").textContent = isChecking ? "Checking…" : "Done";
  part("state").textContent = isTheirs
    ? "You have control. The agent waits."
    : "Watching the agent.";
  part("control").textContent = isTheirs ? "Hand back" : "Take control";
  part("control").hidden = false;
  document.body.classList.toggle("in-control", isTheirs);
}

/** @param {string} why */
function end(why) {
  disconnect();
  [part("outcome").textContent, part("advice").textContent] = ENDINGS[why] ?? ENDINGS.closed;
  part("tick").toggleAttribute("hidden", why !== "signed_in" && why !== "finished");
  part("again").hidden = why !== "unreachable" && why !== "moved";
  for (const other of document.body.children) other.toggleAttribute("hidden", other.id !== "end");
}

function listenToButtons() {
  // The keys stay with the tab.
  for (const id of ["done", "more", "back", "keyboard", "control"])
    part(id).onmousedown = (event) => event.preventDefault();
  part("done").onclick = () => {
    send("done");
    setTimeout(() => view.status?.check === "wanted" && showProblem(PROBLEMS.agent_busy), BUSY_MS);
    if (!isCardOpen()) giveKeysToTab();
  };
  part("back").onclick = () => {
    dismissProblem();
    sendInput("back");
  };
  part("control").onclick = () => {
    send("control", { take: !hasControl() });
    if (!hasControl() && !isCardOpen()) giveKeysToTab();
  };
  part("keyboard").onclick = () => {
    dismissProblem();
    if (document.activeElement === typing) typing.blur();
    else typing.focus();
  };
  part("again").onclick = () => location.reload();
}

/** A note that does not fit is cut, with a button for the rest. */
function listenToNote() {
  const [note, more] = [part("note"), part("more")];
  new ResizeObserver(() => {
    if (note.classList.contains("open")) return;
    // The button itself may be what leaves too little room.
    more.hidden = true;
    more.hidden = note.scrollHeight <= note.clientHeight + 1;
  }).observe(note);
  more.onclick = () => (more.textContent = note.classList.toggle("open") ? "Less" : "More");
}

listenToMouse();
listenToTouch();
listenToKeys();
listenToClipboard();
listenToButtons();
listenToNote();
new ResizeObserver(fit).observe(stage);
// On an iPhone the keyboard covers the page instead of making it shorter.
visualViewport?.addEventListener("resize", () => {
  if (visualViewport?.scale === 1)
    document.body.style.setProperty("--height", `${visualViewport.height}px`);
});
// A new link to the same port differs only in its fragment.
addEventListener("hashchange", () => location.reload());
setInterval(() => {
  if (hasControl() && isKeepingUp() && !isCardOpen()) send("look", { has_clicked: false });
}, LOOK_MS);
connect(
  {
    welcome,
    status: showStatus,
    picture: draw,
    picker: showPicker,
    text_field: adviseOnField,
    copied: takeCopied,
    page_copied: takePageCopy,
    problem: ({ which }) => showProblem(PROBLEMS[which]),
    moved: () => end("moved"),
  },
  end,
);
