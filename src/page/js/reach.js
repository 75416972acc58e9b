// What input to an element would set off, for the policy's rules.

const BUTTON_SELECTOR =
  "button, a[href], summary, input:is([type=submit], [type=image], [type=button], [type=reset]), [role=button]";

const SIGN_IN_WORDS = /\b((sign|log) ?[io]n|submit|continue|next|verify|code|link)\b|로그인|다음/i;

/** An icon with no name goes by what it seems to be for. @param {Element} element */
function controlOf(element) {
  const { role, name, context } = mention(element);
  const shown =
    element instanceof HTMLInputElement ? element.value : contentName(element, element, 80);
  const text = element.matches(BUTTON_SELECTOR) ? shorten(squash(shown), 80) : "";
  return {
    role,
    name: name || hintOf(element) || "",
    text: text && !name?.includes(text) ? text : null,
    context,
  };
}

/** @param {Element} element */
function formOf(element) {
  const owner =
    /** @type {HTMLInputElement} */ (element).form ??
    nearest(element, (outer) => outer.localName === "form");
  return owner instanceof HTMLFormElement ? owner : null;
}

/**
 * Its controls, also those outside it. A field named `elements` would hide the list.
 * @param {HTMLFormElement} form
 */
function controlsIn(form) {
  const root = /** @type {ParentNode} */ (Node.prototype.getRootNode.call(form));
  const all = /** @type {NodeListOf<HTMLInputElement>} */ (
    root.querySelectorAll("button, input, textarea")
  );
  return [...all].filter((control) => control.form === form);
}

/**
 * It asks for one password or code, or for a user name, and for one thing more at most. One that
 * asks for the password in order to pay or delete is told apart only by its buttons' words.
 * @param {HTMLFormElement | null} form
 */
function isSignIn(form) {
  if (!form) return false;
  const controls = controlsIn(form);
  const fields = controls.filter((control) => isTextField(control) && isVisible(control));
  const purposes = fields.map((field) => field.getAttribute("autocomplete") ?? "").join(" ");
  const passwords = fields.filter((field) => field.type === "password");
  const submit = controls.find((control) => /^(submit|image)$/.test(control.type));
  return (
    (!submit || SIGN_IN_WORDS.test(nameOf(submit))) &&
    (passwords.length === 1 || (!passwords.length && /username|one-time-code/.test(purposes))) &&
    fields.length <= 2 &&
    !/new-password|cc-/.test(purposes) &&
    !fields.some((field) => field.matches("textarea, [type=number], [inputmode=decimal]")) &&
    !controls.some(
      (it) => it.matches(BUTTON_SELECTOR) && /\b(pay|buy|delete|post|transfer)\b/i.test(nameOf(it)),
    )
  );
}

/**
 * All that a click on it may work: itself, what it lies in, and a label's control.
 * @param {Element} element
 */
function clickedWith(element) {
  if (isTextField(element) || isEditor(element) || element.matches("body, html")) return [];
  const around = [...lineage(element)].filter(
    (outer) =>
      outer.matches(`${BUTTON_SELECTOR}, [onclick]`) ||
      (getComputedStyle(outer).cursor === "pointer" &&
        getComputedStyle(parentOf(outer) ?? outer).cursor !== "pointer"),
  );
  const label = /** @type {HTMLLabelElement | null} */ (
    nearest(element, (outer) => outer.localName === "label")
  );
  const labelled = label?.control && !isTextField(label.control) ? [label.control] : [];
  return [...new Set([...labelled, ...around, element])].map(controlOf);
}

/** @param {number} id Zero stands for the document. */
function reachOfPress(id) {
  const element = id ? elementOf(id) : document.documentElement;
  return { clicks: clickedWith(element), isSensitive: false, isSignIn: isSignIn(formOf(element)) };
}

/** @param {number} id @param {{enter: boolean, space: boolean, command: boolean}} keys */
function reachOfKeys(id, { enter, space, command }) {
  const element = id ? elementOf(id) : document.documentElement;
  const form = formOf(element);
  const isMultiline = element.localName === "textarea" || isEditor(element);
  const isField =
    isMultiline || (element.matches("input, select") && !element.matches(BUTTON_SELECTOR));
  const clicks = space || (enter && !isField) ? clickedWith(element) : [];
  // Browsers do not submit on Control+Enter in an editor, but many sites do.
  if (enter && form && isField && (!isMultiline || command)) {
    const button = controlsIn(form).find((control) => /^(submit|image)$/.test(control.type));
    clicks.push(
      button ? controlOf(button) : { role: "form", name: "Submit", text: null, context: undefined },
    );
  }
  return { clicks, isSensitive: isSensitive(element), isSignIn: isSignIn(form) };
}
