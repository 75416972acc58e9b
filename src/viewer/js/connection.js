// The socket to the worker: getting in, noticing that it is down, and coming back. See messages.rs.

import { part, showProblem, view } from "./view.js";

const RETRY_MS = 1500;
const PING_MS = 1000;
/** With no answer for so long the person is told, and after `DEAD_MS` we connect again. */
const STALLED_MS = 4000;
const DEAD_MS = 30_000;
/** As long as the worker keeps control for a person who has lost the connection. */
const GIVE_UP_MS = 120_000;

/** @type {WebSocket | null} */
let socket = null;
/** @type {number | null} */
let downSince = null;
/** @type {number | null} */
let pingSentAt = null;
/** How much input the person has given, and how much of it is known to have arrived. */
const inputs = { given: 0, confirmed: 0 };
let isOver = false;

/** @param {string} type @param {unknown} [fields] */
export function send(type, fields = null) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ [type]: fields }));
}

/** For what only follows other input: a move, or a release. @param {string} type @param {object} fields */
export function sendSequel(type, fields) {
  send("input", { [type]: fields });
}

/** @param {string} type @param {unknown} [fields] */
export function sendInput(type, fields = null) {
  inputs.given += 1;
  send("input", { [type]: fields });
}

export function disconnect() {
  isOver = true;
  socket?.close();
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

/** @param {"up" | "stalled" | "down"} line */
function showLine(line) {
  document.body.dataset.line = line;
  part("stalled").hidden = line !== "stalled";
  part("down").hidden = line !== "down";
}

/**
 * @param {Record<string, (message: any) => void>} handlers By the type of message.
 * @param {(why: string) => void} end
 */
export function connect(handlers, end) {
  const pass = takePass();

  function retry() {
    if (socket) socket.onclose = socket.onmessage = null;
    socket?.close();
    socket = view.status = pingSentAt = null;
    if (isOver) return;
    downSince ??= Date.now();
    if (Date.now() - downSince > GIVE_UP_MS) return end("unreachable");
    showLine("down");
    setTimeout(open, RETRY_MS);
  }

  async function open() {
    const request = {
      headers: { Authorization: `Bearer ${pass}` },
      signal: AbortSignal.timeout(DEAD_MS),
    };
    const answer = await fetch("pass", request).catch(() => null);
    if (answer?.status === 401) return end("refused");
    if (!answer?.ok) return retry();
    socket = new WebSocket(new URL("socket", location.href).href.replace(/^http/, "ws"), pass);
    socket.onclose = retry;
    socket.onopen = () => {
      downSince = null;
      showLine("up");
      if (inputs.given > inputs.confirmed)
        showProblem("The connection is back, but what you typed or clicked last may be lost.");
    };
    socket.onmessage = (event) => {
      const message = JSON.parse(event.data);
      if (message.type !== "pong") return handlers[message.type](message);
      inputs.confirmed = message.number;
      pingSentAt = null;
      showLine("up");
    };
  }

  /** A line that has gone dead closes no socket. */
  function ping() {
    if (socket?.readyState !== WebSocket.OPEN) return;
    if (pingSentAt === null) {
      pingSentAt = Date.now();
      return send("ping", inputs.given);
    }
    const waited = Date.now() - pingSentAt;
    const isUploading = socket.bufferedAmount > 0;
    if (waited > DEAD_MS && !isUploading) retry();
    else if (waited > STALLED_MS) showLine("stalled");
  }

  if (!/^[\w.]+$/.test(pass)) return end("refused");
  setInterval(ping, PING_MS);
  open();
}

/** Whether the worker is keeping up, so that it may be asked for more. */
export function isKeepingUp() {
  return pingSentAt === null || Date.now() - pingSentAt < PING_MS;
}
