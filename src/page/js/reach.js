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

/** How much text a person is shown before and after a control, not counting digits. */
const TEXT_BEFORE = 400;
const TEXT_AFTER = 200;

/**
 * What a person sees of the node, piece by piece: text, and the values of fields.
 * @param {Node} node @param {boolean} backwards
 * @returns {Generator<string>}
 */
function* shownPieces(node, backwards) {
  if (node instanceof Text) {
    if (!node.data.trim()) yield " ";
    else if (isRendered(node)) yield node.data;
    return;
  }
  if (!(node instanceof Element)) return;
  const { display } = getComputedStyle(node);
  if (display === "none" || node.matches("[role=timer], [role=tooltip], [role=marquee]")) return;
  if (isSensitive(node)) return;
  if (isTextField(node)) {
    if (node.value && isVisible(node)) yield ` [${node.value}] `;
  } else if (node instanceof HTMLSelectElement) {
    yield ` [${[...node.selectedOptions].map((option) => option.label).join(", ")}] `;
  } else if (node.matches("input:checked")) {
    yield " [x] ";
  } else {
    const gap = display === "inline" && node.localName !== "br" ? "" : " ";
    const children = [...childrenOf(node)];
    yield gap;
    for (const child of backwards ? children.reverse() : children)
      yield* shownPieces(child, backwards);
    yield gap;
  }
}

/**
 * The pieces on one side of an element, from the nearest outwards. A dialog stands by itself.
 * @param {Element} element @param {boolean} backwards
 */
function* piecesBeside(element, backwards) {
  for (const inner of lineage(element)) {
    const parent = parentOf(inner);
    if (!parent || inner.matches("body, dialog, [role=dialog], [role=alertdialog]")) return;
    const siblings = [...childrenOf(parent)];
    if (backwards) siblings.reverse();
    if (getComputedStyle(inner).display !== "inline") yield " ";
    for (const sibling of siblings.slice(siblings.indexOf(inner) + 1))
      yield* shownPieces(sibling, backwards);
  }
}

/**
 * Digits do not count towards `most`, so that a clock which gains one does not move the cut.
 * @param {Iterable<string>} pieces @param {boolean} backwards @param {number} most
 */
function joinPieces(pieces, backwards, most) {
  const words = [];
  let room = most;
  for (const piece of pieces) {
    const parts = piece.split(/(\s+)/);
    for (const part of backwards ? parts.reverse() : parts) {
      const word = shorten(part, most);
      words.push(word);
      if (word.trim()) room -= word.replace(/\d/g, "").length + 1;
      if (room <= 0) return (backwards ? words.reverse() : words).join("");
    }
  }
  return (backwards ? words.reverse() : words).join("");
}

/** What a person who is asked about a click has to go by, such as a total. @param {Element} element */
function textAround(element) {
  const before = joinPieces(piecesBeside(element, true), true, TEXT_BEFORE);
  const after = joinPieces(piecesBeside(element, false), false, TEXT_AFTER);
  const own = squash(joinPieces(shownPieces(element, false), false, TEXT_BEFORE));
  // A button's short text is in its name. A field's value and a long card's text are not.
  const isInName = element.matches(BUTTON_SELECTOR) && own.length <= 80;
  return squash(`${before} ${isInName ? "" : own} [here] ${after}`).toWellFormed();
}

/** @param {number} id Zero stands for the document. */
function reachOfPress(id) {
  const element = id ? elementOf(id) : document.documentElement;
  const clicks = clickedWith(element);
  const around = clicks.length ? textAround(element) : "";
  return { clicks, isSensitive: false, isSignIn: isSignIn(formOf(element)), around };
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
  const around = clicks.length ? textAround(element) : "";
  return { clicks, isSensitive: isSensitive(element), isSignIn: isSignIn(form), around };
}
