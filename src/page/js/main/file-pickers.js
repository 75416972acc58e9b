// Runs in the page's own world before its scripts. Chrome lets no protocol client answer
// `showOpenFilePicker` or `showSaveFilePicker`, so during an action the first opens an ordinary
// file chooser, and what is written through the second becomes a download.

/** @param {string} channel @param {Natives} natives */
function answerFilePickers(channel, natives) {
  "use strict";

  /** @typedef {{accept?: Record<string, string | string[]>}} FileType */
  /** @typedef {{multiple?: boolean, suggestedName?: string, types?: FileType[]}} PickerOptions */

  /** @param {File} file */
  function download(file) {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(file);
    link.download = file.name;
    link.click();
  }

  /**
   * A stream that gathers what is written, and hands it over when it is closed.
   * @param {Blob} content
   * @param {(content: Blob) => void} finish
   */
  function writableOn(content, finish) {
    let position = 0;
    /** @param {number} size */
    const resized = (size) =>
      new Blob([content.slice(0, size), new Uint8Array(Math.max(0, size - content.size))]);
    /** @param {any} chunk Data, or a command with a `type`. */
    const write = (chunk) => {
      const command = chunk instanceof Blob || !chunk.type ? { data: chunk } : chunk;
      position = command.position ?? position;
      if (command.type === "truncate") {
        content = resized(command.size);
        position = Math.min(position, command.size);
      } else if (command.type !== "seek") {
        const data = new Blob([command.data]);
        content = new Blob([resized(position), data, content.slice(position + data.size)]);
        position += data.size;
      }
    };
    return Object.assign(new WritableStream({ write, close: () => finish(content) }), {
      write: async (/** @type {unknown} */ chunk) => write(chunk),
      seek: async (/** @type {number} */ to) => write({ type: "seek", position: to }),
      truncate: async (/** @type {number} */ size) => write({ type: "truncate", size }),
    });
  }

  /** The file on disk is never written to: each save is a download. @param {File} file */
  function handleOf(file) {
    /** @param {Blob} content */
    const save = (content) =>
      download((file = new File([content], file.name, { type: file.type })));
    const handle = {
      kind: "file",
      name: file.name,
      getFile: async () => file,
      createWritable: async ({ keepExistingData = false } = {}) =>
        writableOn(keepExistingData ? file : new Blob(), save),
      isSameEntry: async (/** @type {unknown} */ other) => other === handle,
      queryPermission: async () => "granted",
      requestPermission: async () => "granted",
    };
    return Object.setPrototypeOf(handle, FileSystemFileHandle.prototype);
  }

  /** @param {PickerOptions} options */
  function extensionsIn({ types = [] }) {
    return types.flatMap(({ accept = {} }) => Object.values(accept).flat());
  }

  /** @type {Record<string, (options: PickerOptions) => Promise<unknown>>} */
  const answers = {
    showOpenFilePicker: (options) =>
      new Promise((resolve, reject) => {
        const input = document.createElement("input");
        Object.assign(input, {
          type: "file",
          multiple: !!options.multiple,
          accept: extensionsIn(options).join(),
        });
        input.onchange = () => resolve([...(input.files ?? [])].map(handleOf));
        input.oncancel = () =>
          reject(new DOMException("The user aborted a request.", "AbortError"));
        input.click();
      }),
    showSaveFilePicker: async (options) =>
      handleOf(new File([], options.suggestedName || `download${extensionsIn(options)[0] ?? ""}`)),
  };

  for (const [name, answer] of Object.entries(answers)) {
    natives.wrap(window, name, (call, args) => {
      const isAction = !window.dispatchEvent(new Event(`${channel}:picker`, { cancelable: true }));
      return isAction ? answer(args[0] ?? {}) : call(args);
    });
  }
}
