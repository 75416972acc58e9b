// Fields whose content is never shown, and the text in which a page repeats that content.

/** @type {WeakSet<Element>} Fields that are, or once were, sensitive. */
const secretFields = new WeakSet();

/** Passwords, one-time codes, payment details and secrets. @param {Element} element */
function isSensitive(element) {
  if (secretFields.has(element)) return true;
  if (!isTextField(element)) return false;
  if (!isMarkedSensitive(element) && !boxesBeside(element).some(isMarkedSensitive)) return false;
  // A "show password" button changes the type, and must not unmask it for us.
  secretFields.add(element);
  return true;
}

/** @param {HTMLInputElement | HTMLTextAreaElement} field */
function isMarkedSensitive(field) {
  const purpose = field.getAttribute("autocomplete") ?? "";
  return (
    secretFields.has(field) ||
    field.type === "password" ||
    /password|one-time-code|cc-(number|csc|exp)/.test(purpose) ||
    /(^|[^a-z])(cvv|cvc|csc|otp|passw(or)?d|(card|cc)[ _-]?(num(ber)?|no))($|[^a-z])/i.test(
      `${field.name} ${field.id}`,
    )
  );
}

/** A box for one character of a code. @param {HTMLInputElement | HTMLTextAreaElement} field */
function isCodeBox(field) {
  if (field.maxLength === 1) return true;
  const isNarrow = () => field.offsetWidth > 0 && field.offsetWidth < 2 * field.offsetHeight + 20;
  return field.value.length <= 1 && isNarrow();
}

/**
 * The other boxes of a code. Pages often mark only the first as a code.
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 */
function boxesBeside(field) {
  if (!isCodeBox(field)) return [];
  for (const outer of lineage(field).drop(1).take(3)) {
    const inputs = outer.getElementsByTagName("input");
    if (inputs[12]) break;
    const boxes = [...inputs].filter((input) => isTextField(input) && isCodeBox(input));
    if (boxes.length >= 4) return boxes;
  }
  return [];
}

/** The text nodes of drawn boxes, which show a sensitive field's value a character at a time. */
const echoesOfSecrets = untilPageChanges(() => {
  const fields = /** @type {HTMLInputElement[]} */ (inAllRoots("input"));
  return new Set(fields.filter((field) => field.value && isSensitive(field)).flatMap(echoOf));
});

/** @param {HTMLInputElement} field @returns {Text[]} */
function echoOf(field) {
  const wanted = field.value.replace(/\s/g, "").toLowerCase();
  for (const outer of lineage(field).drop(1).take(4)) {
    if (outer.getElementsByTagName("*")[100]) break;
    const walker = document.createTreeWalker(outer, NodeFilter.SHOW_TEXT);
    /** @type {Text[]} */
    const characters = [];
    while (walker.nextNode()) {
      const text = /** @type {Text} */ (walker.currentNode);
      const shown = text.data.trim().toLowerCase();
      if (shown.length === 1 && wanted.includes(shown)) characters.push(text);
    }
    const spelt = characters.map((text) => text.data.trim().toLowerCase()).join("");
    if (spelt && spelt.includes(wanted)) return characters;
  }
  return [];
}

/** @param {Text} text */
function isEchoOfSecret(text) {
  return text.length < 40 && echoesOfSecrets(document).has(text);
}

/** @param {Element} element */
function holdsEchoOfSecret(element) {
  return echoesOfSecrets(document)
    .values()
    .some((text) => encloses(element, text));
}
