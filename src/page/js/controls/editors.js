// Code editors that draw their own text, and take input through a hidden helper field. That field
// holds a line or two at most, and typed line breaks get the editor's own indentation. So the text
// goes in as a paste and is read back as a copy, neither of which touches the system's clipboard.

/** @param {Element} element */
function isHelperField(element) {
  if (Reflect.get(element, "editContext")) return true;
  if (!(element instanceof HTMLTextAreaElement) || !element.checkVisibility()) return false;
  const { opacity, zIndex } = getComputedStyle(element);
  const isHidden =
    opacity === "0" || Number(zIndex) < 0 || element.clientWidth < 12 || !isVisible(element);
  return (
    isHidden &&
    element.tabIndex >= 0 &&
    element.ariaHidden !== "true" &&
    (isFloating(element) || isFloating(parentOf(element) ?? element))
  );
}

/** @param {"paste" | "copy"} type @param {DataTransfer} clipboardData */
function sendClipboardEvent(type, clipboardData) {
  const event = new ClipboardEvent(type, {
    clipboardData,
    bubbles: true,
    cancelable: true,
    composed: true,
  });
  focusedElement()?.dispatchEvent(event);
  return event.defaultPrevented;
}

/** Says whether the editor took the paste. @param {number} id @param {string} text */
function pasteInto(id, text) {
  if (focusedElement() !== liveNode(id)) return false;
  const data = new DataTransfer();
  data.setData("text/plain", text);
  return sendClipboardEvent("paste", data);
}

/**
 * The editor's selection. Some hand it to the event, and some put it in the field.
 * @param {number} id
 */
function copyFrom(id) {
  const field = liveNode(id);
  if (!(field instanceof Element)) return null;
  const data = new DataTransfer();
  sendClipboardEvent("copy", data);
  const text = data.getData("text/plain") || (heldValue(field) ?? "");
  return text.replaceAll("\r\n", "\n");
}
