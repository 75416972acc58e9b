// Stands alone: it is called on a file input, and gives a part of its file in base64.

/** @this {HTMLInputElement} @param {number} start @param {number} end */
async function readChunk(start, end) {
  const file = /** @type {FileList} */ (this.files)[0];
  // A stream fails on a missing file, which would otherwise pass for an empty one.
  if (start === 0) await file.stream().getReader().read();
  const bytes = new Uint8Array(await file.slice(start, end).arrayBuffer());
  let text = "";
  for (let at = 0; at < bytes.length; at += 8192)
    text += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return btoa(text);
}
