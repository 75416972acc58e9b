// Passes a tab's calls and events through `chrome.debugger`, and plays the browser's own domains,
// which that API lacks.

import { expectDownload } from "./downloads.js";

/**
 * @typedef {object} Attachment
 * @property {Peer} peer
 * @property {string} session What the peer calls the tab's session.
 * @property {string} targetId
 * @property {Set<string>} children The sessions of its frames and workers, under Chrome's own
 *   names.
 */

/** @type {Map<number, Attachment>} By tab id. */
const attached = new Map();
/**
 * @type {Map<string, { peer: Peer, tabId: number }>} By target id: tabs that Chrome shut us out of.
 *   They may be closed.
 */
const barred = new Map();
let lastSession = 0;

/** After a person presses Cancel on Chrome's bar, no tab is opened or taken for this long. */
const CANCEL_MINUTES = 10;
let cancelledAt = -Infinity;

function respectCancel() {
  if (Date.now() - cancelledAt > CANCEL_MINUTES * 60_000) return;
  throw new Error(
    `the user pressed Cancel. Ask them first; reloading the extension ends the ${CANCEL_MINUTES}-minute stop`,
  );
}

/** @param {chrome.debugger.TargetInfo} target */
function describe({ id, title, url }) {
  return { targetId: id, type: "page", title, url };
}

async function allTabs() {
  return (await chrome.debugger.getTargets()).filter((target) => target.tabId !== undefined);
}

/** @param {(target: chrome.debugger.TargetInfo) => boolean} wanted */
async function findTab(wanted) {
  const target = (await allTabs()).find(wanted);
  if (target?.tabId === undefined) throw new Error("No target with given id found");
  return { ...target, tabId: target.tabId };
}

/** @param {Peer} peer @param {(attachment: Attachment) => boolean} wanted */
function ownTab(peer, wanted) {
  const found = [...attached].find(
    ([, attachment]) => attachment.peer === peer && wanted(attachment),
  );
  if (!found) throw new Error("Session with given id not found");
  return found[0];
}

/** @param {Peer} peer @param {number} tabId @param {string} [openerId] */
async function attach(peer, tabId, openerId) {
  respectCancel();
  // An attachment outlives a crash of this extension's process. Only our own can be ended this way.
  if (!attached.has(tabId)) await chrome.debugger.detach({ tabId }).catch(() => {});
  await chrome.debugger.attach({ tabId }, "1.3");
  const target = await findTab((target) => target.tabId === tabId);
  const sessionId = `tab-${++lastSession}`;
  attached.set(tabId, { peer, session: sessionId, targetId: target.id, children: new Set() });
  if (peer.isGone) letGo(peer);
  peer.send({
    method: "Target.attachedToTarget",
    params: { sessionId, targetInfo: { ...describe(target), openerId } },
  });
  return sessionId;
}

/** @param {number | undefined} tabId */
function detached(tabId = -1) {
  const attachment = attached.get(tabId);
  attached.delete(tabId);
  attachment?.peer.send({
    method: "Target.detachedFromTarget",
    params: { sessionId: attachment.session },
  });
}

/** @param {number | undefined} tabId */
function shutOut(tabId = -1) {
  const attachment = attached.get(tabId);
  if (attachment) barred.set(attachment.targetId, { peer: attachment.peer, tabId });
  detached(tabId);
}

/** @param {number} tabId */
function detach(tabId) {
  detached(tabId);
  return chrome.debugger.detach({ tabId });
}

/** Its tabs stay open. @param {Peer} peer */
export function letGo(peer) {
  for (const [tabId, attachment] of attached)
    if (attachment.peer === peer) detach(tabId).catch(() => {});
  for (const [targetId, tab] of barred) if (tab.peer === peer) barred.delete(targetId);
}

/** @type {Record<string, (peer: Peer, params: any) => Promise<object | void>>} */
const browserMethods = {
  "Browser.getVersion": async () => ({ product: "extension", userAgent: navigator.userAgent }),
  // Downloads and popups are always reported.
  "Browser.setDownloadBehavior": async () => {},
  "Target.setDiscoverTargets": async () => {},
  "Target.getTargets": async () => ({ targetInfos: (await allTabs()).map(describe) }),
  "Target.getTargetInfo": async (_, { targetId }) => ({
    targetInfo: describe(await findTab((target) => target.id === targetId)),
  }),
  async "Target.createTarget"(_, { url, background }) {
    respectCancel();
    const windows = await chrome.windows.getAll({ windowTypes: ["normal"] });
    const tab = windows.length
      ? await chrome.tabs.create({ url, active: !background })
      : (await chrome.windows.create({ url, focused: !background })).tabs[0];
    return { targetId: (await findTab((target) => target.tabId === tab.id)).id };
  },
  "Target.attachToTarget": async (peer, { targetId }) => ({
    sessionId: await attach(peer, (await findTab((target) => target.id === targetId)).tabId),
  }),
  "Target.detachFromTarget": async (peer, { sessionId }) =>
    detach(ownTab(peer, (own) => own.session === sessionId)),
  async "Target.closeTarget"(peer, { targetId }) {
    const tab = barred.get(targetId);
    await chrome.tabs.remove(
      tab?.peer === peer ? tab.tabId : ownTab(peer, (own) => own.targetId === targetId),
    );
  },
  async "Target.activateTarget"(peer, { targetId }) {
    const tabId = ownTab(peer, (own) => own.targetId === targetId);
    const { windowId } = await chrome.tabs.update(tabId, { active: true });
    await chrome.windows.update(windowId, { focused: true });
  },
};

/**
 * A tab's calls go out at once and are answered by callback, so that calls, replies and events keep
 * their order.
 * @param {Peer} peer @param {Call} request @param {(result?: object | void, error?: string) =>
 *   void} done
 */
export function call(peer, { method, params, sessionId }, done) {
  try {
    if (sessionId) {
      const tabId = ownTab(peer, (own) => own.session === sessionId || own.children.has(sessionId));
      const to = attached.get(tabId)?.session === sessionId ? { tabId } : { tabId, sessionId };
      chrome.debugger.sendCommand(to, method, params, (result) => {
        const refusal = lastRefusal();
        done(result, refusal);
        // On a warning page every call is refused, even one to leave it.
        if (refusal?.startsWith("Cannot attach")) {
          shutOut(tabId);
          chrome.debugger.detach({ tabId }).catch(() => {});
        }
      });
    } else if (Object.hasOwn(browserMethods, method)) {
      browserMethods[method](peer, params).then(done, (error) => done(undefined, error.message));
    } else {
      done(undefined, "an extension cannot do that");
    }
  } catch (error) {
    done(undefined, /** @type {Error} */ (error).message);
  }
}

/** Chrome gives the protocol's own errors as JSON, and the API's as words. */
function lastRefusal() {
  const message = chrome.runtime.lastError?.message;
  return message?.startsWith("{") ? JSON.parse(message).message : message;
}

chrome.debugger.onEvent.addListener((source, method, params) => {
  const attachment = attached.get(source.tabId ?? -1);
  if (!attachment) return;
  if (method === "Target.attachedToTarget") attachment.children.add(params.sessionId);
  if (method === "Target.detachedFromTarget") attachment.children.delete(params.sessionId);
  if (method === "Page.downloadWillBegin") expectDownload(attachment.peer, params);
  attachment.peer.send({ method, params, sessionId: source.sessionId ?? attachment.session });
});

chrome.debugger.onDetach.addListener((source, reason) => {
  if (reason === "canceled_by_user") cancelledAt = Date.now();
  (reason === "canceled_by_user" ? detached : shutOut)(source.tabId);
});

chrome.tabs.onRemoved.addListener((closed) => {
  for (const [targetId, { tabId }] of barred) if (tabId === closed) barred.delete(targetId);
});

/** @type {Map<number, number[]>} By window id: the last two tabs in front, the latest first. */
const inFront = new Map();
chrome.tabs
  .query({ active: true })
  .then((tabs) => tabs.forEach((tab) => inFront.set(tab.windowId, [tab.id])));
chrome.tabs.onActivated.addListener(({ windowId, tabId }) =>
  inFront.set(windowId, [tabId, ...(inFront.get(windowId) ?? []).slice(0, 1)]),
);

/**
 * Chrome puts a popup in front, even of a tab that a person is using.
 * @param {number} popup
 * @param {number} opener
 */
async function putBehind(popup, opener) {
  const [latest, before] = inFront.get((await chrome.tabs.get(popup)).windowId) ?? [];
  const wanted = latest === popup ? before : latest;
  if (wanted !== undefined && wanted !== opener) await chrome.tabs.update(wanted, { active: true });
}

chrome.webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId, url }) => {
  const opener = attached.get(sourceTabId);
  if (!opener) return;
  // A tab that opens only for a download is gone before it can say so itself.
  expectDownload(opener.peer, { frameId: opener.targetId, url });
  putBehind(tabId, sourceTabId).catch(() => {});
  attach(opener.peer, tabId, opener.targetId).catch(() => {});
});
