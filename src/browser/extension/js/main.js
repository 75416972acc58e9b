// The line to the native messaging host. Each of the host's workers is a peer, which sees an
// ordinary CDP browser.

import { call, letGo } from "./targets.js";

/** In UTF-16 units. It keeps a piece well under Chrome's limit, however it is escaped. */
const PIECE_LENGTH = 1 << 20;
const RETRY_MS = 1000;

/** @type {chrome.runtime.Port | null} */
let port = null;
/** @type {Map<number, Peer>} */
const peers = new Map();

async function connect() {
  /** @type {{ host: string, home: string }} */
  const settings = await (await fetch("settings.json")).json();
  if (port) return;
  const line = (port = chrome.runtime.connectNative(settings.host));
  let text = "";
  let wasUsed = false;
  line.onMessage.addListener((message) => {
    wasUsed = true;
    if (message.kind === "gone") return forget(message.peer);
    text += message.text;
    if (message.more) return;
    const request = JSON.parse(text);
    text = "";
    answer(peerOf(line, message.peer), request);
  });
  line.onDisconnect.addListener(() => {
    console.warn("The host has gone:", chrome.runtime.lastError?.message);
    port = null;
    [...peers.keys()].forEach(forget);
    // A host that cannot even start is left to the alarm.
    if (wasUsed) setTimeout(connect, RETRY_MS);
  });
  line.postMessage({ kind: "hello", home: settings.home });
}

/** @param {chrome.runtime.Port} line @param {number} id */
function peerOf(line, id) {
  /** @type {Peer} */
  const peer = peers.get(id) ?? {
    isGone: false,
    send(message) {
      for (let rest = JSON.stringify(message); rest && !this.isGone;) {
        // A piece must not end in half a character.
        const end = PIECE_LENGTH - Number(/[\ud800-\udbff]/.test(rest.charAt(PIECE_LENGTH - 1)));
        line.postMessage({
          kind: "cdp",
          peer: id,
          text: rest.slice(0, end),
          more: rest.length > end,
        });
        rest = rest.slice(end);
      }
    },
  };
  peers.set(id, peer);
  return peer;
}

/** @param {number} id */
function forget(id) {
  const peer = peers.get(id);
  if (!peer) return;
  peer.isGone = true;
  peers.delete(id);
  letGo(peer);
}

/** @param {Peer} peer @param {Call} request */
function answer(peer, request) {
  call(peer, request, (result, error) =>
    peer.send(
      error
        ? { id: request.id, error: { message: error } }
        : { id: request.id, result: result ?? {} },
    ),
  );
}

// An open port keeps this worker alive. Without one, only these events wake it.
chrome.runtime.onStartup.addListener(connect);
chrome.alarms.onAlarm.addListener(connect);
chrome.alarms.create("connect", { periodInMinutes: 0.5 });
connect();
