// Runs in the shared tab, in an isolated world. It stands in for what Chrome would do outside the
// page: a field's popup, the clipboard and the file chooser.

/**
 * @typedef {{ value: string, label: string, group: string, disabled: boolean }} PickerOption
 * @typedef {{ label: string, type: string, value: string, options?: PickerOption[],
 *   min?: string, max?: string, step?: string }} PickerField
 * @typedef {{ name: string, type: string, base64: string }} SentFile
 */

/** @param {any} node An element, or for `activeElement` a shadow root. */
function operationsOn(node) {
  "use strict";
  const TYPES_WITH_PICKER = ["date", "time", "datetime-local", "month", "week", "color"];
  const TEXT_TYPES = ["text", "password", "email", "tel", "number", "search", "url", "textarea"];
  const MOST_COPIED = 200_000;
  const MOST_SUGGESTIONS = 8;

  function takesText() {
    const isField = node.matches("input, textarea") && TEXT_TYPES.includes(node.type);
    return isField ? !node.readOnly : node.isContentEditable === true;
  }

  /** A list box, and a list that the page styles, are drawn in the page. */
  function isDropDown() {
    if (!(node instanceof HTMLSelectElement) || node.multiple || node.size > 1) return false;
    return getComputedStyle(node, "::picker(select)").appearance !== "base-select";
  }

  /** @returns {PickerField} */
  function describeField() {
    const labels = [...(node.labels?.[0]?.childNodes ?? [])].filter((it) => !it.contains(node));
    const label = node.ariaLabel ?? labels.map((it) => it.textContent).join("");
    if (!(node instanceof HTMLSelectElement)) {
      const { type, value, min, max, step } = node;
      return { label, type, value, min, max, step };
    }
    const shown = [...node.options].filter((it) => getComputedStyle(it).display !== "none");
    const options = shown.map((option) => ({
      value: String(option.index),
      label: option.label,
      group: option.closest("optgroup")?.label ?? "",
      disabled: option.matches(":disabled"),
    }));
    return { label, type: "select", value: String(node.selectedIndex), options };
  }

  /**
   * Our scripts in the page's world answer one event with another, at once.
   * @param {string} question @param {string} answer @param {(event: any) => any} read
   */
  function askPage(question, answer, read) {
    /** @type {any} */
    let given;
    const take = (/** @type {Event} */ event) => (given = read(event));
    addEventListener(answer, take, true);
    dispatchEvent(new Event(question));
    removeEventListener(answer, take, true);
    return given;
  }

  function announceChange() {
    node.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
    node.dispatchEvent(new Event("change", { bubbles: true }));
  }

  return {
    activeElement: () => node.activeElement,

    /** @param {string} channel */
    openField(channel) {
      const shown = askPage(
        `${channel}:picker`,
        `${channel}:picker-field`,
        (event) => event.composedPath()[0],
      );
      const roots = [node.getRootNode(), document];
      return (
        shown ?? roots.map((root) => root.querySelector("input:open, select:open")).find(Boolean)
      );
    },

    /** @param {string} channel */
    outsideCall(channel) {
      if (!dispatchEvent(new Event(`${channel}:passkey`, { cancelable: true })))
        return { kind: "passkey" };
      const call =
        askPage(`${channel}:outside`, `${channel}:outside-call`, (it) => it.detail) ?? "";
      const [kind] = call.split(":", 1);
      const text = call.slice(kind.length + 1, MOST_COPIED).toWellFormed();
      return kind ? { kind, text } : null;
    },

    reveal() {
      if (takesText()) node.scrollIntoViewIfNeeded();
    },

    /** @param {[hasClicked: boolean, wasOpened: boolean]} given */
    look([hasClicked, wasOpened]) {
      const hasPicker =
        isDropDown() || (node.localName === "input" && TYPES_WITH_PICKER.includes(node.type));
      const hasOpenPopup = hasPicker && node.matches(":open");
      // Chrome opens no popup in a tab that lies behind another, so the press itself counts.
      const wasPressed = hasClicked && node.matches(":hover");
      const isWanted = hasOpenPopup || (hasPicker && (wasOpened || wasPressed) && !node.readOnly);
      const listed = node instanceof HTMLInputElement ? [...(node.list?.options ?? [])] : [];
      return {
        hasOpenPopup,
        field: isWanted ? describeField() : null,
        isPressedTextField: wasPressed && takesText(),
        suggestions: listed
          .slice(0, MOST_SUGGESTIONS)
          .map((option) => option.value.slice(0, 40).toWellFormed()),
      };
    },

    /** @param {string} value */
    pick(value) {
      const isList = node instanceof HTMLSelectElement;
      if (!node.isConnected || (isList && !node.options[Number(value)])) return false;
      const read = () => (isList ? node.selectedIndex : node.value);
      const before = read();
      if (isList) node.selectedIndex = Number(value);
      else node.value = value;
      if (read() !== before) announceChange();
      return true;
    },

    /** Says whether the page has dealt with the text itself. @param {string} text */
    paste(text) {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      const init = { clipboardData, bubbles: true, cancelable: true, composed: true };
      return !node.dispatchEvent(new ClipboardEvent("paste", init));
    },

    /** @param {boolean} orAll */
    copy(orAll) {
      const selected =
        typeof node.selectionStart === "number"
          ? node.value.slice(node.selectionStart, node.selectionEnd)
          : String(getSelection());
      const text = node.type === "password" ? "" : selected;
      return (text || (orAll ? document.body.innerText : "")).slice(0, MOST_COPIED).toWellFormed();
    },

    /** @param {SentFile[]} files */
    giveFiles(files) {
      if (!files.length) return node.dispatchEvent(new Event("cancel", { bubbles: true }));
      const transfer = new DataTransfer();
      for (const { name, type, base64 } of files) {
        const bytes = /** @type {any} */ (Uint8Array).fromBase64(base64);
        transfer.items.add(new File([bytes], name, { type }));
      }
      node.files = transfer.files;
      announceChange();
      return true;
    },
  };
}
