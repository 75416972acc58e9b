// The live view's page: it draws the pictures that come, and sends back what the person does. See
// messages.rs.
"use strict";

/**
 * @typedef {{ kind: string, message: string, default: string }} ViewQuestion
 * @typedef {{ url: string, has_tab: boolean, is_loading: boolean, has_control: boolean, dialog:
 *   ViewQuestion | null,
 *   check: { state: string, why?: string }, ended: string | null }} ViewStatus
 * @typedef {{ clientX: number, clientY: number }} ViewPoint
 */

(() => {
  /** @type {Record<string, [string, string]>} */
  const ENDINGS = {
    signed_in: ["You are signed in", "The agent can go on. You can close this tab."],
    finished: ["Handed back", "The agent can go on. You can close this tab."],
    replaced: ["This link was replaced", "A newer link was made for this session. Open that one."],
    closed: ["The browser was closed", "Ask for a new link if there is more to do."],
    moved: ["Open in another tab", "Carry on there, or reload to bring it back here."],
    refused: [
      "This link no longer works",
      "A link opens once, until its sharing ends. Ask for a new one.",
    ],
  };
  /** A phone reports Backspace only if there is something to delete. */
  const FILLER = " ";
  const SWIPE_PIXELS = 8;
  const HOLD_MS = 400;
  const LINE_PIXELS = 32;

  const part = (/** @type {string} */ id) =>
    /** @type {HTMLElement} */ (document.getElementById(id));
  const stage = part("stage");
  const picture = /** @type {HTMLCanvasElement} */ (part("screen"));
  const typing = /** @type {HTMLTextAreaElement} */ (part("typing"));
  const reply = /** @type {HTMLInputElement} */ (part("reply"));
  const done = /** @type {HTMLButtonElement} */ (part("done"));
  const hasMouse = matchMedia("(pointer: fine)").matches;

  /** @type {WebSocket | null} */
  let socket = null;
  /** @type {ViewStatus | null} */
  let shown = null;
  let tabSize = { width: 0, height: 0 };
  let hasEnded = false;
  let isComposing = false;
  /** @type {{ start: PointerEvent, last: ViewPoint, as: "tap" | "swipe" | "drag" } | null} */
  let finger = null;
  let isMouseDown = false;

  /** @param {string} type @param {object} [fields] */
  function send(type, fields) {
    if (socket?.readyState === WebSocket.OPEN)
      socket.send(JSON.stringify({ [type]: fields ?? null }));
  }

  /** @param {string} type @param {object} [fields] */
  function sendInput(type, fields) {
    send("input", { [type]: fields ?? null });
  }

  /** The link's token with a secret of this browser's own, kept so that a reload gets back in. */
  function takePass() {
    const token = location.hash.slice(1);
    if (token && !localStorage.getItem("pass")?.startsWith(`${token}.`)) {
      const secret = Array.from(crypto.getRandomValues(new Uint8Array(16)), (it) =>
        it.toString(16).padStart(2, "0"),
      );
      localStorage.setItem("pass", `${token}.${secret.join("")}`);
    }
    if (token) sessionStorage.setItem("pass", localStorage.getItem("pass") ?? "");
    history.replaceState(null, "", location.pathname);
    return sessionStorage.getItem("pass") ?? "";
  }

  /** @param {string} pass */
  async function connect(pass) {
    const retry = () => {
      if (hasEnded) return;
      part("state").textContent = "The connection was lost. Trying again…";
      part("state").className = "";
      done.disabled = true;
      setTimeout(connect, 1500, pass);
    };
    if (!/^[\w.]+$/.test(pass)) return end("refused");
    const answer = await fetch("pass", { headers: { Authorization: `Bearer ${pass}` } }).catch(
      () => null,
    );
    if (answer?.status === 401) return end("refused");
    if (!answer?.ok) return retry();
    socket = new WebSocket(new URL("socket", location.href).href.replace(/^http/, "ws"), pass);
    socket.onclose = retry;
    socket.onmessage = (event) => {
      const message = JSON.parse(event.data);
      if (message.type === "picture") draw(message);
      else if (message.type === "status") showStatus(message);
      else if (message.type === "welcome") welcome(message);
      else end("moved");
    };
  }

  /** @param {{ profile: string, site: string | null, note: string | null }} share */
  function welcome({ profile, site, note }) {
    const heading = [site, profile === "-" ? "Guest" : profile].filter(Boolean).join(" · ");
    part("heading").textContent = heading;
    document.title = `${heading} · Live view`;
    part("note").textContent =
      note ?? (site ? "Press Done when you have finished. It checks the login." : "");
    part("note").hidden = !part("note").textContent;
    if (hasMouse) typing.focus();
  }

  /** @param {{ jpeg: string, width: number, height: number }} frame */
  function draw({ jpeg, width, height }) {
    const image = new Image();
    image.onerror = () => send("drawn");
    image.onload = () => {
      tabSize = { width, height };
      Object.assign(picture, { width: image.naturalWidth, height: image.naturalHeight });
      picture.getContext("2d")?.drawImage(image, 0, 0);
      send("drawn");
    };
    image.src = `data:image/jpeg;base64,${jpeg}`;
  }

  /** @param {ViewStatus} status */
  function showStatus(status) {
    const earlier = shown;
    shown = status;
    if (status.ended) return end(status.ended);
    [part("scheme").textContent, part("host").textContent, part("path").textContent] = splitAddress(
      status.url,
    );
    stage.classList.toggle("loading", status.is_loading);

    done.disabled = ["wanted", "running"].includes(status.check.state);
    done.textContent = done.disabled ? "Checking…" : "Done";
    part("state").textContent = status.has_control
      ? "You have control. The agent waits."
      : "Watching the agent.";
    part("state").className = status.has_control ? "yours" : "";
    part("control").textContent = status.has_control ? "Hand back" : "Take control";
    part("control").hidden = false;
    if (!status.has_tab)
      showProblem(
        "The tab has closed or crashed. Hand back, and the agent's next step reopens it.",
      );
    else if (status.check.state !== earlier?.check.state || !earlier.has_tab) {
      showProblem(status.check.why ? `Not signed in yet. ${status.check.why}` : "");
    }
    if (status.has_tab && earlier && status.url !== earlier.url) showProblem("");
    if (JSON.stringify(status.dialog) !== JSON.stringify(earlier?.dialog ?? null))
      ask(status.dialog);
    if (!earlier?.has_control) fit();
  }

  /** @param {string} address */
  function splitAddress(address) {
    if (!/^https?:/.test(address) || !URL.canParse(address)) return ["", "", address];
    const { protocol, host, pathname, search, hash } = new URL(address);
    return [protocol === "https:" ? "" : "http://", host, pathname + search + hash];
  }

  /** @param {string} text */
  function showProblem(text) {
    part("problem").textContent = text;
    part("problem").hidden = !text;
  }

  /** @param {ViewQuestion | null} question */
  function ask(question) {
    part("question").hidden = !question;
    if (!question) return void (hasMouse && typing.focus());
    const isLeaving = question.kind === "beforeunload";
    part("asked").textContent = isLeaving
      ? "Leave this page? Changes may not be saved."
      : question.message;
    part("dismiss").hidden = question.kind === "alert";
    reply.hidden = question.kind !== "prompt";
    reply.value = question.default;
    // The question may be the agent's own, which a watcher's stray key must not answer.
    if (shown?.has_control) (reply.hidden ? part("accept") : reply).focus();
    reply.select();
  }

  /** @param {string} why */
  function end(why) {
    hasEnded = true;
    [part("outcome").textContent, part("advice").textContent] = ENDINGS[why] ?? ENDINGS.closed;
    part("tick").toggleAttribute("hidden", why !== "signed_in" && why !== "finished");
    for (const other of document.body.children) other.toggleAttribute("hidden", other.id !== "end");
  }

  /** Has the page laid out for this screen, but never between a press and its release. */
  function fit() {
    if (shown?.has_control && !isMouseDown)
      send("size", { width: stage.clientWidth, height: stage.clientHeight });
  }

  /** @param {ViewPoint} point */
  function inTab({ clientX, clientY }) {
    const box = picture.getBoundingClientRect();
    const scale = tabSize.width / box.width;
    return { x: (clientX - box.left) * scale, y: (clientY - box.top) * scale };
  }

  /** @param {MouseEvent | KeyboardEvent} event */
  const modifiersOf = (event) =>
    +event.altKey | (+event.ctrlKey << 1) | (+event.metaKey << 2) | (+event.shiftKey << 3);

  /** @param {"down" | "move" | "up"} action @param {MouseEvent} event @param {object} [instead] */
  function sendMouse(action, event, instead) {
    const { buttons, detail: clicks } = event;
    const button = Math.max(event.button, 0);
    sendInput("mouse", {
      action,
      ...inTab(event),
      button,
      buttons,
      clicks,
      modifiers: modifiersOf(event),
      ...instead,
    });
  }

  /**
   * A press ends the tab's composition, so ours has to end first or its text would come twice.
   * @param {ViewPoint} at
   */
  function beforePress(at) {
    if (isComposing) {
      typing.blur();
      typing.focus({ preventScroll: true });
    }
    const box = stage.getBoundingClientRect();
    typing.style.translate = `${at.clientX - box.left}px ${Math.min(at.clientY - box.top, box.height - 20)}px`;
    if (shown?.has_tab) showProblem("");
  }

  function listenToMouse() {
    picture.addEventListener("mousedown", (event) => {
      event.preventDefault();
      typing.focus({ preventScroll: true });
      beforePress(event);
      isMouseDown = true;
      sendMouse("down", event);
    });
    addEventListener("mousemove", (event) => {
      if (isMouseDown || (shown?.has_control && event.target === picture)) sendMouse("move", event);
    });
    addEventListener("mouseup", (event) => {
      if (!isMouseDown) return;
      isMouseDown = event.buttons !== 0;
      sendMouse("up", event);
      fit();
    });
    picture.addEventListener("contextmenu", (event) => event.preventDefault());
    const turn = (/** @type {WheelEvent} */ event) => {
      event.preventDefault();
      const unit = [1, LINE_PIXELS, tabSize.height][event.deltaMode];
      const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
      sendInput("wheel", { ...inTab(event), dx, dy, modifiers: modifiersOf(event) });
    };
    picture.addEventListener("wheel", turn, { passive: false });
  }

  /**
   * The tab is a desktop browser's, so a tap clicks, a swipe turns the wheel, and holding before
   * moving drags.
   */
  function listenToTouch() {
    const [held, released] = [1, 0].map((buttons) => ({ button: 0, buttons, clicks: 1 }));
    // Without this the browser follows a tap with mouse events, and takes the focus from the
    // keyboard.
    picture.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
    picture.addEventListener("pointerdown", (event) => {
      if (event.pointerType !== "touch" || !event.isPrimary) return;
      // Until the page is laid out for this screen, it is too small to aim at.
      if (!shown?.has_control) return send("control", { take: true });
      beforePress(event);
      finger = { start: event, last: event, as: "tap" };
    });
    picture.addEventListener("pointermove", (event) => {
      if (!finger || event.pointerId !== finger.start.pointerId) return;
      const { start, last } = finger;
      if (finger.as === "tap") {
        if (Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) < SWIPE_PIXELS)
          return;
        finger.as = event.timeStamp - start.timeStamp < HOLD_MS ? "swipe" : "drag";
        if (finger.as === "drag") sendMouse("down", start, held);
      }
      const [from, to] = [inTab(last), inTab(event)];
      if (finger.as === "drag") sendMouse("move", event, held);
      else
        sendInput("wheel", { ...inTab(start), dx: from.x - to.x, dy: from.y - to.y, modifiers: 0 });
      finger.last = event;
    });
    const lift = (/** @type {PointerEvent} */ event) => {
      if (!finger || event.pointerId !== finger.start.pointerId) return;
      const isClick = finger.as === "tap" && event.type === "pointerup";
      if (isClick) sendMouse("move", event, released);
      if (isClick) sendMouse("down", event, held);
      if (isClick || finger.as === "drag") sendMouse("up", event, released);
      finger = null;
    };
    picture.addEventListener("pointerup", lift);
    picture.addEventListener("pointercancel", lift);
  }

  /** @param {KeyboardEvent} event */
  function passKey(event) {
    const { key, code, keyCode: number } = event;
    const isShortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
    const isPaste = (isShortcut && number === 86) || (event.shiftKey && key === "Insert");
    if (
      event.isComposing ||
      number === 229 ||
      isPaste ||
      ["Dead", "Process", "Unidentified"].includes(key)
    )
      return;
    // A watcher who switches windows has not asked for control.
    if (
      !shown?.has_control &&
      (isShortcut || event.altKey || event.type === "keyup" || key === "Shift")
    )
      return;
    event.preventDefault();
    const down = event.type === "keydown";
    const isCharacter =
      [...key].length === 1 && !isShortcut && !(event.altKey && /[a-z\d]/i.test(key));
    const text = !down ? "" : isCharacter ? key : key === "Enter" ? "\r" : "";
    // The AltGr or Option that made a character is spent.
    sendInput("key", {
      down,
      key,
      code,
      number,
      text,
      modifiers: modifiersOf(event) & (isCharacter ? 8 : 15),
    });
  }

  /** @param {string} key @param {number} number @param {string} text */
  function tapKey(key, number, text) {
    sendInput("key", { down: true, key, code: key, number, text, modifiers: 0 });
    sendInput("key", { down: false, key, code: key, number, text: "", modifiers: 0 });
  }

  function listenToKeys() {
    const refill = () => {
      if (!isComposing) typing.value = FILLER;
    };
    refill();
    typing.addEventListener("keydown", passKey);
    typing.addEventListener("keyup", passKey);
    typing.addEventListener("paste", (event) => {
      event.preventDefault();
      sendInput("text", { text: event.clipboardData?.getData("text/plain") ?? "" });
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
      else if (event.data) sendInput("text", { text: event.data });
    });
    for (const type of ["focus", "blur"]) {
      typing.addEventListener(type, () =>
        part("keyboard").setAttribute("aria-pressed", String(type === "focus")),
      );
    }
  }

  function listenToButtons() {
    // The keys stay with the tab.
    for (const id of ["back", "keyboard", "control"])
      part(id).onmousedown = (event) => event.preventDefault();
    done.onclick = () => send("done");
    part("back").onclick = () => sendInput("back");
    part("control").onclick = () => send("control", { take: !shown?.has_control });
    part("keyboard").onclick = () =>
      document.activeElement === typing ? typing.blur() : typing.focus();
    part("dismiss").onclick = () => sendInput("dialog", { accept: false, text: "" });
    part("question").addEventListener("submit", (event) => {
      event.preventDefault();
      sendInput("dialog", { accept: true, text: reply.value });
    });
  }

  listenToMouse();
  listenToTouch();
  listenToKeys();
  listenToButtons();
  new ResizeObserver(fit).observe(stage);
  // On an iPhone the keyboard covers the page instead of making it shorter.
  visualViewport?.addEventListener("resize", () => {
    if (visualViewport?.scale === 1)
      document.body.style.setProperty("--height", `${visualViewport.height}px`);
  });
  // A new link to the same port differs only in its fragment.
  addEventListener("hashchange", () => location.reload());
  connect(takePass());
})();
