// Single facts about elements, for locators. What a password field holds is never one of them.

/**
 * An element may change its text and still be read; one that was recycled for another row may not.
 * @param {number} id
 */
function readableElement(id) {
  const element = liveNode(id);
  const identity = known.get(id)?.identity;
  const renamed =
    element instanceof Element && identity && compareIdentity(element, identity) === "renamed";
  return renamed ? element : elementOf(id);
}

/** A label stands for its control. @param {Element} element */
function labelledControl(element) {
  return (
    (element.matches("input, select, textarea, button")
      ? null
      : element.closest("label")?.control) ?? element
  );
}

/** @param {Element} field */
function hiddenValue(field) {
  return new Problem(
    "refused",
    "{} is a password or payment field, whose value is never given out",
    field,
  );
}

/** @param {Element} element */
function withoutSecretText(element) {
  const field = [...givenSecrets].find(
    (given) =>
      !isTextField(given) &&
      heldValue(given) &&
      (encloses(element, given) || encloses(given, element)),
  );
  if (field) throw new Problem("refused", "{} holds a secret", field);
  if (holdsEchoOfSecret(element))
    throw new Problem(
      "refused",
      "{} shows a password or a code, which is never given out",
      element,
    );
  return element;
}

/** Frameworks copy what is typed into the `value` attribute. @param {Element} element */
function withoutPasswords(element) {
  const fields = [...withoutSecretText(element).querySelectorAll("input[value]")];
  if (!fields.some(isSensitive)) return element;
  // A copy in a document of its own loads nothing and runs nothing.
  const copy = document.implementation.createHTMLDocument().importNode(element, true);
  copy
    .querySelectorAll("input[value]")
    .forEach((twin, at) => isSensitive(fields[at]) && twin.removeAttribute("value"));
  return copy;
}

/** @type {Record<string, (element: Element, name: string) => unknown>} */
const PROPERTIES = {
  inner_text: (element) =>
    withoutSecretText(element) instanceof HTMLElement && "innerText" in element
      ? element.innerText
      : element.textContent,
  text_content: (element) => withoutSecretText(element).textContent,
  shown_text: (element) => squash(textOf(withoutSecretText(element))),
  inner_html: (element) => withoutPasswords(element).innerHTML,
  markup: (element) =>
    (document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "") +
    withoutPasswords(element).outerHTML,
  title: () => document.title,
  viewport: () => ({ width: innerWidth, height: innerHeight }),
  attribute(element, name) {
    if (name.toLowerCase() === "value" && isSensitive(element) && element.getAttribute(name))
      throw hiddenValue(element);
    return element.getAttribute(name);
  },
  value(element) {
    const field = labelledControl(element);
    if (!(
      field instanceof HTMLInputElement ||
      field instanceof HTMLTextAreaElement ||
      field instanceof HTMLSelectElement
    ))
      throw new Problem(
        "refused",
        "{} is not an input, a textarea or a select. Use inner_text()",
        element,
      );
    if (isSensitive(field) && field.value) throw hiddenValue(field);
    return field.value;
  },
  style: (element, name) => getComputedStyle(element).getPropertyValue(name),
  in_viewport(element) {
    const box = element.getBoundingClientRect();
    /** @param {{top: number, right: number, bottom: number, left: number}} view */
    const meets = (view) =>
      box.bottom > view.top &&
      box.top < view.bottom &&
      box.right > view.left &&
      box.left < view.right;
    /** @param {Element} outer */
    const hides = (outer) =>
      !outer.matches("html, body") &&
      getComputedStyle(outer).overflow !== "visible" &&
      !meets(outer.getBoundingClientRect());
    const view = { top: 0, right: innerWidth, bottom: innerHeight, left: 0 };
    return meets(view) && !nearest(element, hides);
  },
  visible: (element) => isVisible(element),
  enabled: (element) => !isDisabled(labelledControl(element)),
  editable(element) {
    const field = labelledControl(element);
    return (
      (field.matches(FIELD_SELECTOR) || isEditor(field)) &&
      !isDisabled(field) &&
      !statesOf(field, "textbox").readonly
    );
  },
  checked(element) {
    const field = labelledControl(element);
    if (kindOf(field) !== "toggle")
      throw new Problem("refused", "{} is not a checkbox, switch or radio button", element);
    return checkedOf(field) === true;
  },
  focused: (element) => focusedElement() === element,
  empty: (element) => !(isTextField(element) ? element.value : element.textContent?.trim()),
};

/** @param {number[]} wanted @param {{is: string, name?: string}} property */
function propertiesOf(wanted, property) {
  return wanted.map(
    (id) => PROPERTIES[property.is](readableElement(id), property.name ?? "") ?? null,
  );
}

/**
 * As `propertiesOf`, for the one match that can be seen. Empty if there are none or several.
 * @param {Step[]} steps
 * @param {{is: string, name?: string}} property
 */
function propertyOfSoleMatch(steps, property) {
  const { visible } = query(steps, null, 2);
  return visible.length === 1 ? propertiesOf(visible, property) : [];
}

/** @param {number} id */
function visibleCorners(id) {
  const element = readableElement(id);
  return element.checkVisibility() ? cornersOf(element) : [];
}

/**
 * The control under a point, and where the point is within it if it is a frame.
 * @param {Point} point
 */
function controlAt(point) {
  const hit = elementAt(point.x, point.y);
  if (!hit) return null;
  const { left, top } = hit.getBoundingClientRect();
  return {
    id: shownId(nearest(hit, (outer) => CONTROL_ROLES.has(roleOf(outer))) ?? hit),
    inner: { x: point.x - left - hit.clientLeft, y: point.y - top - hit.clientTop },
  };
}

function isLoaded() {
  return document.readyState === "complete";
}
