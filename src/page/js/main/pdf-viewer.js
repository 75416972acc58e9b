// Runs in the frame of Chrome's PDF viewer. What it uses there is no public interface, so anything
// unexpected is reported as a viewer that we do not know.

/** @param {"state" | "text" | "bytes"} wanted @param {number} offset */
async function askPdfViewer(wanted, offset) {
  const BLOCK_BYTES = 4 << 20;
  /** @type {any} */
  const viewer = document.querySelector("pdf-viewer");
  const plugin = viewer?.pluginController_;

  if (wanted === "text") {
    plugin.selectAll();
    const { selectedText } = await plugin.getSelectedText();
    // This is the one message that drops the selection.
    plugin.setPresentationMode(false);
    return selectedText.toWellFormed();
  }
  if (wanted === "bytes") {
    // The first block is asked for with no size, and tells the whole size.
    const size = offset ? Math.min(BLOCK_BYTES, viewer.savedSize - offset) : 0;
    const block = await plugin.getSaveDataBlock("ORIGINAL", offset, size);
    viewer.savedSize = block.totalFileSize;
    const bytes = /** @type {any} */ (new Uint8Array(block.dataToSave));
    return [bytes.toBase64(), block.totalFileSize];
  }
  if (location.protocol !== "chrome-extension:" || document.readyState !== "complete")
    return "loading";
  if (!viewer) return "unknown";
  if (viewer.showPasswordDialog_) return "locked";
  return ["success", "failed"].includes(viewer.loadState_) ? viewer.loadState_ : "loading";
}
