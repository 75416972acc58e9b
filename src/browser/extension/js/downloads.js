// Reports the downloads of our tabs as the Browser domain would. `chrome.downloads` does not say
// which tab a download came from, so the two are paired by address. All other downloads are the
// user's, and are left alone.

/** How long either half waits for the other. */
const PAIRING_MS = 10_000;

/** @typedef {{ frameId: string, url: string, suggestedFilename?: string }} Source */
/** @typedef {Source & { peer: Peer }} Expected */

/** @type {Set<Expected>} */
const expected = new Set();
/** @type {Set<chrome.downloads.DownloadItem>} */
const unclaimed = new Set();
/** @type {Map<number, Expected & { hasBegun?: boolean }>} By download id. */
const ours = new Map();

/** @template T @param {Set<T>} set @param {T} half */
function offer(set, half) {
  set.add(half);
  setTimeout(() => set.delete(half), PAIRING_MS);
  for (const item of unclaimed) {
    const sources = [...expected].filter(({ url }) => url === item.url || url === item.finalUrl);
    const source = sources.at(-1);
    if (!source) continue;
    sources.forEach((paired) => expected.delete(paired));
    unclaimed.delete(item);
    ours.set(item.id, source);
    report(item.id);
  }
}

/** @param {Peer} peer @param {Source} source */
export function expectDownload(peer, source) {
  offer(expected, { ...source, peer });
}

/** @param {number} id */
async function report(id) {
  const [item] = await chrome.downloads.search({ id });
  const download = ours.get(id);
  if (!download) return;
  const hasEnded = item?.state !== "in_progress";
  const { peer, frameId, url } = download;
  const guid = `download-${id}`;
  const suggestedFilename = download.suggestedFilename ?? item?.filename ?? "";
  if (!download.hasBegun && (suggestedFilename || hasEnded)) {
    download.hasBegun = true;
    peer.send({
      method: "Browser.downloadWillBegin",
      params: { frameId, guid, url, suggestedFilename },
    });
  }
  if (!hasEnded) return;
  ours.delete(id);
  const state = item?.state === "complete" ? "completed" : "canceled";
  peer.send({
    method: "Browser.downloadProgress",
    params: { guid, state, filePath: item?.filename },
  });
}

chrome.downloads.onCreated.addListener((item) => offer(unclaimed, item));
chrome.downloads.onChanged.addListener(({ id }) => ours.has(id) && report(id));
