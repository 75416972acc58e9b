// What emulation asks the browser, and the clipboard by way of a field in a blank tab.

/** The locale as it is properly spelled, if its language and region exist. @param {string} name */
function knownLocale(name) {
  try {
    const { baseName, language, region } = new Intl.Locale(name.trim().replaceAll("_", "-"));
    /** @param {"language" | "region"} type @param {string} code */
    const exists = (type, code) => new Intl.DisplayNames("en", { type, fallback: "none" }).of(code);
    return exists("language", language) && (!region || exists("region", region)) ? baseName : null;
  } catch {
    return null;
  }
}

/** An offset is no zone: Chrome cannot emulate one. @param {string} name */
function knownTimeZone(name) {
  try {
    const { timeZone } = new Intl.DateTimeFormat("en", { timeZone: name.trim() }).resolvedOptions();
    return /^[A-Z]/.test(timeZone) ? timeZone : null;
  } catch {
    return null;
  }
}

/** @param {string} name */
function timeZoneOfCity(name) {
  /** @param {string} zone */
  const cityOf = (zone) => zone.toLowerCase().replaceAll(" ", "_").split("/").at(-1);
  return Intl.supportedValuesOf("timeZone").find((zone) => cityOf(zone) === cityOf(name));
}

function presentTimeZone() {
  return new Intl.DateTimeFormat().resolvedOptions().timeZone;
}

/** @type {string | undefined} */
let clipboardText;

/** @param {string | null} text What a copy is to put on the clipboard. */
function openClipboardField(text) {
  const field = document.body.appendChild(document.createElement("textarea"));
  field.value = "selected, so that it can be copied";
  field.focus();
  field.select();
  field.addEventListener("copy", (event) => {
    event.clipboardData?.setData("text/plain", text ?? "");
    event.preventDefault();
  });
  field.addEventListener("paste", (event) => {
    clipboardText = event.clipboardData?.getData("text/plain");
    event.preventDefault();
  });
}

function pastedText() {
  return clipboardText;
}
