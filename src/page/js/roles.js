// Roles, names and states as the markup gives them. A snapshot takes Chrome's accessibility tree
// over these wherever the two could differ; they serve where that tree is blind, and for selectors.

/** @type {Record<string, string | undefined>} */
const ROLE_OF_TAG = {
  article: "article",
  aside: "complementary",
  audio: "audio",
  blockquote: "blockquote",
  button: "button",
  canvas: "canvas",
  details: "group",
  dialog: "dialog",
  embed: "embed",
  fieldset: "group",
  form: "form",
  frame: "iframe",
  h1: "heading",
  h2: "heading",
  h3: "heading",
  h4: "heading",
  h5: "heading",
  h6: "heading",
  iframe: "iframe",
  img: "img",
  li: "listitem",
  main: "main",
  menu: "list",
  meter: "meter",
  nav: "navigation",
  object: "embed",
  ol: "list",
  option: "option",
  output: "status",
  p: "paragraph",
  pre: "code",
  progress: "progressbar",
  search: "search",
  section: "region",
  summary: "button",
  table: "table",
  td: "cell",
  textarea: "textbox",
  th: "columnheader",
  tr: "row",
  ul: "list",
  video: "video",
};
/** @type {Record<string, string | undefined>} */
const ROLE_OF_INPUT = {
  button: "button",
  checkbox: "checkbox",
  file: "button",
  image: "button",
  number: "spinbutton",
  radio: "radio",
  range: "slider",
  reset: "button",
  search: "searchbox",
  submit: "button",
};
const FIELD_ROLES = new Set([
  "checkbox",
  "combobox",
  "listbox",
  "radio",
  "searchbox",
  "slider",
  "spinbutton",
  "switch",
  "textbox",
]);
const NAMED_BY_CONTENT = new Set([
  "button",
  "cell",
  "checkbox",
  "columnheader",
  "gridcell",
  "heading",
  "link",
  "menuitem",
  "menuitemcheckbox",
  "menuitemradio",
  "option",
  "radio",
  "row",
  "rowheader",
  "switch",
  "tab",
  "tooltip",
  "treeitem",
]);
const CONTROL_ROLES = new Set([
  ...FIELD_ROLES,
  "button",
  "link",
  "menuitem",
  "menuitemcheckbox",
  "menuitemradio",
  "option",
  "tab",
  "treeitem",
]);
const FIELD_SELECTOR =
  "input:not([type=hidden]), select, textarea, [contenteditable]:not([contenteditable=false])";
const ERROR_CLASS =
  /(^|[\s_-])(errors?|errorlist|errornote|invalid-feedback|alert-danger)($|[\s_-])/i;
const ACTIVE_CLASS = /(^|\s|--|is-)(active|selected|current|checked|on)($|\s)/;
const STATUS_CLASS = /(^|[\s_-])(success|toast|flash|snackbar|messagelist)($|[\s_-])/i;

/** @param {Element} element */
function isEditor(element) {
  return (
    element instanceof HTMLElement &&
    element.isContentEditable &&
    !(element.parentElement?.isContentEditable && element !== document.body)
  );
}

/** @param {Element} element @returns {element is HTMLInputElement | HTMLTextAreaElement} */
function isTextField(element) {
  if (element instanceof HTMLTextAreaElement) return true;
  return (
    element instanceof HTMLInputElement &&
    !/^(button|checkbox|file|hidden|image|radio|reset|submit)$/.test(element.type)
  );
}

/** @param {Element} element @returns {string} Empty for an element that means nothing of itself. */
function roleOf(element) {
  const tag = element.localName;
  const given = element.getAttribute("role")?.trim().split(/\s+/)[0].toLowerCase();
  const silenced = given === "none" || given === "presentation" || given === "generic";
  if (given && !silenced && ROLE_OF_TAG[tag] !== "iframe") return given === "image" ? "img" : given;
  if (element instanceof HTMLInputElement)
    return element.list ? "combobox" : (ROLE_OF_INPUT[element.type] ?? "textbox");
  if (element instanceof HTMLSelectElement)
    return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (isEditor(element)) return "textbox";
  if (tag === "a" || tag === "area") return element.hasAttribute("href") ? "link" : "";
  if (silenced && !/^(button|i?frame|textarea)$/.test(tag)) return "";
  if (tag === "header" || tag === "footer") {
    return element.parentElement?.closest("article, aside, main, nav, section")
      ? ""
      : tag === "header"
        ? "banner"
        : "contentinfo";
  }
  if (tag === "svg")
    return element.hasAttribute("aria-label") || element.querySelector(":scope > title")
      ? "img"
      : "";
  if (tag === "th" && element.getAttribute("scope") === "row") return "rowheader";
  return Object.hasOwn(ROLE_OF_TAG, tag) ? /** @type {string} */ (ROLE_OF_TAG[tag]) : "";
}

/**
 * Most pages mark a message with a class and no role.
 * @param {Element} element
 * @returns {"error" | "status" | ""}
 */
function messageRoleOf(element) {
  const classes = element.getAttribute("class") ?? "";
  const live = element.getAttribute("aria-live");
  // Widgets tell screen readers of each suggestion through an assertive status.
  const urgent =
    live === "assertive" && !element.matches("[role=status], [role=log], [role=timer]");
  const error = urgent || (ERROR_CLASS.test(classes) && !/no-error|boundary/i.test(classes));
  if (!error && live !== "polite" && !STATUS_CLASS.test(classes)) return "";
  if (
    element.childElementCount > 20 ||
    element.querySelector(FIELD_SELECTOR) ||
    (element.textContent ?? "").length > 600
  )
    return "";
  return error ? "error" : "status";
}

/** @param {Element} element @param {"::before" | "::after"} side */
function generatedText(element, side) {
  const text = /^"((?:[^"\\]|\\.)*)"$/.exec(getComputedStyle(element, side).content)?.[1] ?? "";
  // The private-use area holds icon fonts' glyphs.
  return text.replace(/\\(.)/g, "$1").replace(/\p{Co}/gu, "");
}

/**
 * The text that a name takes from inside an element.
 * @param {Node} node
 * @param {Element} named
 * @returns {string}
 */
function contentName(node, named, room = 300) {
  let text = "";
  for (const child of childrenOf(node)) {
    if (text.length > room) break;
    if (child instanceof Text && !isEchoOfSecret(child)) text += child.data.slice(0, 2 * room);
    if (
      !(child instanceof Element) ||
      child === named ||
      child.matches(`[aria-hidden=true], style, script, ${FIELD_SELECTOR}`)
    )
      continue;
    const { display } = getComputedStyle(child);
    if (display === "none" && child.localName !== "title") continue;
    const own =
      child.getAttribute("aria-label") ??
      child.getAttribute("alt") ??
      contentName(child, named, room - text.length);
    text += /^(inline|contents)$/.test(display) && child.localName !== "br" ? own : ` ${own} `;
  }
  return text;
}

/** @param {Element} element @param {string} attribute @returns {Element[]} */
function referenced(element, attribute) {
  const named = element.getAttribute(attribute)?.split(/\s+/) ?? [];
  return named.flatMap(
    (id) => /** @type {Document | ShadowRoot} */ (element.getRootNode()).getElementById?.(id) ?? [],
  );
}

/** @param {Element} element @returns {Element[]} */
function labelsOf(element) {
  const root = element.getRootNode();
  return root instanceof Document || root instanceof ShadowRoot
    ? (labelsByControl(root).get(element) ?? [])
    : [];
}

/**
 * An element's own `labels` searches the whole document each time, which is quadratic on a page of
 * many controls.
 */
const labelsByControl = untilPageChanges((/** @type {Document | ShadowRoot} */ root) =>
  Map.groupBy(
    root.querySelectorAll("label"),
    (label) => /** @type {Element | null} */ (label.control),
  ),
);

/** The name that a label, and not the content, gives. @param {Element} element */
function labelText(element) {
  /** @param {Element[]} sources */
  const from = (sources) =>
    sources.length
      ? squash(
          sources
            .map((source) => source.getAttribute("aria-label") ?? contentName(source, element))
            .join(" "),
        )
      : "";
  return (
    from(referenced(element, "aria-labelledby")) ||
    squash(element.getAttribute("aria-label") ?? "") ||
    from(labelsOf(element))
  );
}

/** @param {Element} element @param {string} role */
function nameOf(element, role = roleOf(element)) {
  const button =
    element instanceof HTMLInputElement && /^(button|reset|submit)$/.test(element.type);
  const caption =
    /^(fieldset|svg|table)$/.test(element.localName) &&
    element.querySelector(":scope > :is(legend, title, caption)");
  const name =
    labelText(element) ||
    (button
      ? element.value || { submit: "Submit", reset: "Reset" }[element.type]
      : element.getAttribute("alt")) ||
    (caption && squash(caption.textContent ?? "")) ||
    (NAMED_BY_CONTENT.has(role) && squash(contentName(element, element))) ||
    (role &&
      (element.getAttribute("title") ||
        element.getAttribute("placeholder") ||
        element.getAttribute("aria-placeholder")));
  return shorten(squash(name || ""), 300);
}

/**
 * What a control without a name seems to be for, from its tooltip, picture, classes or field name.
 * @param {Element} element
 */
function hintOf(element) {
  const parts = [element, ...[...element.querySelectorAll(":not(form)")].slice(0, 6)];
  /** @param {(part: Element) => string | null | undefined} read */
  const first = (read) => parts.map(read).find(Boolean);
  /** @param {string | null} address */
  const stem = (address) =>
    address?.startsWith("data:")
      ? ""
      : /([^/#]+?)(\.\w+)?(\?.*)?$/.exec(address?.slice(-200) ?? "")?.[1];
  const dull =
    /^(btn|button|icon|icons|svg|fa[srlbd]?|bi|mdi|glyphicon|lucide|material-icons|(css|sc|jsx)-.*|.*\d.*|.{1,2})$/i;
  // These say how a widget library dresses a control, and hide the class that says which control it
  // is.
  const dress = /icon-only$|^ui-(icon$|button|corner|state|widget)/;
  /** @param {Element} part @param {RegExp} wanted */
  const className = (part, wanted) =>
    [...part.classList]
      .filter((name) => wanted.test(name) && !dull.test(name) && !dress.test(name))
      .slice(0, 2)
      .join(" ");
  const before = element.previousElementSibling;
  const hint =
    (before instanceof HTMLLabelElement && !before.control && squash(before.textContent ?? "")) ||
    first(
      (part) =>
        part.getAttribute("title") ??
        part.getAttribute("data-tooltip") ??
        part.getAttribute("data-icon"),
    ) ||
    element.getAttribute("data-placeholder") ||
    element.getAttribute("name") ||
    first((part) =>
      /^(img|use)$/.test(part.localName)
        ? stem(part.getAttribute("src") ?? part.getAttribute("href"))
        : "",
    ) ||
    first((part) => className(part, /icon|^(fa|bi|mdi|lucide)-/i)) ||
    element.getAttribute("data-testid") ||
    (dull.test(element.getAttribute("id") ?? "") ? "" : element.getAttribute("id")) ||
    first((part) => className(part, /./)) ||
    stem(element.getAttribute("href"));
  return hint ? shorten(hint, 40) : undefined;
}

/** What a cell with no text shows instead: a tick, or a picture. @param {Element} cell */
function symbolIn(cell) {
  const symbol = cell.querySelector("[type=checkbox], [type=radio], [aria-checked], img, svg, i");
  if (!symbol?.checkVisibility()) return undefined;
  return checkedOf(symbol) === null
    ? nameOf(symbol, "img") || hintOf(symbol)
    : checkedOf(symbol)
      ? "checked"
      : "unchecked";
}

/** @param {Element} element */
function isDisabled(element) {
  return !!nearest(
    element,
    (outer) =>
      (outer.matches(":disabled") && outer.localName !== "fieldset") ||
      outer.getAttribute("aria-disabled") === "true",
  );
}

/**
 * @param {Element} element
 * @returns {boolean | "mixed" | null} `null` for what cannot be checked.
 */
function checkedOf(element) {
  // Where the page draws the control itself, `aria-checked` is the state that it shows.
  if (
    element instanceof HTMLInputElement &&
    /^(checkbox|radio)$/.test(element.type) &&
    !(/^(true|false|mixed)$/.test(element.ariaChecked ?? "") && isOutOfSight(element))
  )
    return element.indeterminate ? "mixed" : element.checked;
  const state = element.getAttribute("aria-checked") ?? element.getAttribute("aria-pressed");
  return state === null ? null : state === "mixed" ? state : state === "true";
}

/** @param {Element} element */
function isInvalid(element) {
  return (
    !/^(false|)$/.test(element.getAttribute("aria-invalid") ?? "") ||
    element.matches(":user-invalid")
  );
}

/** @param {Element} element @param {string} role */
function statesOf(element, role) {
  /** @param {string} name */
  const aria = (name) => element.getAttribute(`aria-${name}`) === "true";
  const pressable = element.hasAttribute("aria-pressed");
  const details = element.localName === "summary" ? element.closest("details") : null;
  const popup = element instanceof HTMLSelectElement && role === "combobox";
  return {
    level:
      role === "heading"
        ? Math.min(
            9,
            Math.max(
              1,
              parseInt(element.getAttribute("aria-level") ?? element.localName[1], 10) || 2,
            ),
          )
        : 0,
    checked: !pressable && checkedOf(element) === true,
    mixed: checkedOf(element) === "mixed",
    pressed: aria("pressed"),
    expanded: details
      ? details.open
      : element.hasAttribute("aria-expanded") && !popup
        ? aria("expanded")
        : undefined,
    selected: aria("selected") || (element instanceof HTMLOptionElement && element.selected),
    disabled: CONTROL_ROLES.has(role) && isDisabled(element),
    readonly: aria("readonly") || (isTextField(element) && element.readOnly),
    required: aria("required") || element.matches(":required"),
    invalid: isInvalid(element),
    modal: aria("modal") || element.matches("dialog:modal"),
  };
}

/**
 * An editor's text with its exact line breaks; `innerText` doubles those between paragraphs.
 * @param {Element} editor
 */
function editorText(editor) {
  /** @type {string[]} */
  const lines = [];
  /** @type {string | null} The line being read; `null` between lines. */
  let line = null;
  const endLine = () => {
    if (line !== null) lines.push(line);
    line = null;
  };
  /** @param {Element} parent */
  const read = (parent) => {
    const keepsSpace = getComputedStyle(parent).whiteSpaceCollapse !== "collapse";
    for (const node of parent.childNodes) {
      if (node instanceof Text && (keepsSpace || line !== null || /[^ \t\n]/.test(node.data))) {
        const [first, ...more] = (
          keepsSpace ? node.data : node.data.replace(/[ \t\n]+/g, " ")
        ).split("\n");
        line = (line ?? "") + first;
        for (const next of more) {
          line ??= "";
          endLine();
          line = next || null;
        }
      }
      if (
        !(node instanceof Element) ||
        node.matches("[class*=placeholder i][contenteditable=false]")
      )
        continue;
      const { display } = getComputedStyle(node);
      if (node.localName === "br") line ??= "";
      if (node.localName === "img") line = (line ?? "") + (node.getAttribute("alt") ?? "");
      const ownLine = node.localName === "br" || !/^(inline|contents|none)/.test(display);
      if (ownLine) endLine();
      if (display !== "none") read(node);
      if (ownLine) endLine();
    }
  };
  read(editor);
  endLine();
  return lines
    .join("\n")
    .replace(/\u00A0/g, " ")
    .replace(/[\u200B\uFEFF]/g, "");
}

/** What a field holds, or `undefined` for anything else. @param {Element} element */
function heldValue(element) {
  if (isTextField(element)) return element.value;
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map((option) => option.label).join(", ");
  if (element instanceof HTMLInputElement && element.files)
    return [...element.files].map((file) => file.name).join(", ");
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement)
    return `${element.value} of ${element.max}`;
  if (isEditor(element)) return editorText(element);
  return (
    element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? undefined
  );
}
