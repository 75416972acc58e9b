// Where an element takes the pointer, and which presses count as presses on it.

/**
 * The element that takes the pointer for this one: a hidden checkbox is clicked by its label.
 * @param {Element} element
 */
function surfaceOf(element) {
  if (element instanceof HTMLAreaElement) return imageOf(element) ?? element;
  const rect = element.getBoundingClientRect();
  const outOfReach =
    isInPinhole(element) ||
    !isVisible(element) ||
    rect.width < 3 ||
    rect.height < 3 ||
    rect.right + scrollX < 0 ||
    getComputedStyle(element).pointerEvents === "none";
  if (!outOfReach) return element;
  const label = labelsOf(element).find(isVisible);
  if (label) return label;
  if (getComputedStyle(element).display === "contents")
    return (isVisible(element) && nearest(element, (outer) => outer.checkVisibility())) || element;
  // A field of full size that is not visible lies in something closed.
  const isShrunk =
    rect.width < 3 ||
    rect.height < 3 ||
    isVisible(element) ||
    isHelperField(element) ||
    isInPinhole(element);
  const isDrawnFor = FIELD_ROLES.has(roleOf(element)) && element.checkVisibility() && isShrunk;
  return (isDrawnFor && wrapperOf(element)) || element;
}

/** A field in a clipped box of a pixel, which only screen readers meet. @param {Element} field */
function isInPinhole(field) {
  const parent = field instanceof HTMLInputElement && field.parentElement;
  if (!parent || parent.clientWidth > 2 || parent.clientHeight > 2) return false;
  return getComputedStyle(parent).overflow !== "visible";
}

/** @param {HTMLAreaElement} area */
function imageOf(area) {
  const map = area.closest("map");
  const images = /** @type {ParentNode} */ (area.getRootNode()).querySelectorAll("img");
  return [...images].find((image) => map && image.useMap === `#${map.name || map.id}`);
}

/**
 * The box that draws a field which is itself hidden or lies under its drawing.
 * @param {Element} field
 */
function wrapperOf(field) {
  if (field instanceof HTMLSelectElement) return undefined;
  // A code editor is many lines around its helper field.
  const mostHeight = isHelperField(field) ? Infinity : 120;
  return lineage(field)
    .drop(1)
    .take(3)
    .find((outer) => {
      const { width, height } = outer.getBoundingClientRect();
      return (
        width > 3 &&
        height > 3 &&
        height < mostHeight &&
        outer !== document.body &&
        isVisible(outer)
      );
    });
}

/**
 * Whether `hit` is a part of the drawing of a field: it lies beside or around the field, in a
 * wrapper that holds no other field, and is no control itself.
 * @param {Element} field
 * @param {Element} hit
 */
function isDrawingOf(field, hit) {
  if (!FIELD_ROLES.has(roleOf(field)) || field.closest("[inert]")) return false;
  const wrapper = lineage(field)
    .drop(1)
    .take(3)
    .find((outer) => encloses(outer, hit));
  if (!wrapper || wrapper === document.body) return false;
  const isField = (/** @type {Element} */ inner) =>
    inner !== field &&
    FIELD_ROLES.has(roleOf(inner)) &&
    !encloses(inner, field) &&
    isVisible(inner);
  const [outer, own] = [wrapper.getBoundingClientRect(), field.getBoundingClientRect()];
  const control = nearest(
    hit,
    (each) =>
      each === wrapper ||
      CONTROL_ROLES.has(roleOf(each)) ||
      getComputedStyle(each).position === "fixed",
  );
  return (
    control === wrapper &&
    outer.height < Math.max(own.height, 24) + 40 &&
    !descendants(wrapper).some(isField)
  );
}

/** The transparent file input that a page has laid over a button. @param {Element} button */
function fileInputOver(button) {
  const { left, top, width, height } = button.getBoundingClientRect();
  const [x, y] = [left + width / 2, top + height / 2];
  const around = [...lineage(button).take(3)].at(-1);
  return [...(around?.querySelectorAll("input[type=file]") ?? [])].find((input) => {
    const rect = input.getBoundingClientRect();
    const covers = rect.left <= x && x <= rect.right && rect.top <= y && y <= rect.bottom;
    return width > 0 && covers && Number(getComputedStyle(input).opacity) < 0.1;
  });
}

/**
 * The rectangles that an element fills, which for some is less than their surface.
 * @param {Element} element
 * @param {Element} surface
 */
function rectsOf(element, surface) {
  if (element instanceof HTMLAreaElement && surface !== element)
    return [rectOfArea(element, surface)];
  if (getComputedStyle(element).display === "contents" && !labelsOf(element).includes(surface)) {
    const range = document.createRange();
    return [...childrenOf(element)]
      .flatMap((child) => {
        range.selectNode(child);
        return [...range.getClientRects()];
      })
      .filter((rect) => rect.width && rect.height);
  }
  const own = [...surface.getClientRects()].filter((rect) => rect.width && rect.height);
  return own.length ? own : childElements(surface).map((child) => child.getBoundingClientRect());
}

/** @param {HTMLAreaElement} area @param {Element} image */
function rectOfArea(area, image) {
  const whole = image.getBoundingClientRect();
  const numbers = area.coords
    .split(/[\s,]+/)
    .filter(Boolean)
    .map(Number);
  if (area.shape === "default" || numbers.length < 3) return whole;
  const [x, y, radius] = numbers;
  const corners = /^circ/i.test(area.shape)
    ? [x - radius, y - radius, x + radius, y + radius]
    : numbers;
  const [xs, ys] = [0, 1].map((axis) => corners.filter((_, index) => index % 2 === axis));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return new DOMRect(
    whole.left + left,
    whole.top + top,
    Math.max(...xs) - left,
    Math.max(...ys) - top,
  );
}

/**
 * Whether a press on `hit` counts as one on `element`.
 * @param {Element} element
 * @param {Element | null} hit
 */
function counts(element, hit) {
  if (!hit) return false;
  const control = nearest(hit, (outer) => outer === element || CONTROL_ROLES.has(roleOf(outer)));
  // A press on a card must not land on the Delete button inside it.
  if (encloses(element, hit))
    return (
      control === element ||
      !element.querySelector("*") ||
      isOnlyControl(element, /** @type {Element} */ (control))
    );
  if (
    labelsOf(element).some(
      (label) => encloses(label, hit) && (!control || !encloses(label, control)),
    )
  )
    return true;
  if (isDrawingOf(element, hit) || (hit.matches("[type=file]") && fileInputOver(element) === hit))
    return true;
  if (getComputedStyle(element).display === "contents" && hit === surfaceOf(element)) return true;
  // Slotted text is reported as its host, and a button's inside may let the pointer through to the
  // button.
  const root = element.getRootNode();
  if (root instanceof ShadowRoot && hit === root.host) return !!element.querySelector("slot");
  return (
    hit === control && encloses(hit, element) && getComputedStyle(element).pointerEvents === "none"
  );
}

/** @param {Element} element @param {Element} control */
function isOnlyControl(element, control) {
  const others = descendants(element).some(
    (inner) =>
      !encloses(inner, control) &&
      !encloses(control, inner) &&
      CONTROL_ROLES.has(roleOf(inner)) &&
      isVisible(inner),
  );
  const text = squash(textOf(element));
  return !others && (FIELD_ROLES.has(roleOf(control)) || text === squash(textOf(control)));
}

/** Points to try, the middles first. @param {Element} element @param {Point | null} position */
function pointsOn(element, position, surface = surfaceOf(element)) {
  const outer = surface.getBoundingClientRect();
  if (position)
    return [
      {
        x: outer.left + surface.clientLeft + position.x,
        y: outer.top + surface.clientTop + position.y,
      },
    ];
  const rects = rectsOf(element, surface).slice(0, 8);
  const shares = [
    [0.5, 0.5],
    [0.2, 0.5],
    [0.8, 0.5],
    [0.5, 0.15],
    [0.5, 0.85],
    [0.04, 0.15],
    [0.96, 0.85],
  ];
  return shares.flatMap(([across, down]) =>
    rects.flatMap((rect) => {
      const [left, top] = [Math.max(rect.left, 0), Math.max(rect.top, 0)];
      const [width, height] = [
        Math.min(rect.right, innerWidth) - left,
        Math.min(rect.bottom, innerHeight) - top,
      ];
      return width > 0 && height > 0 ? [{ x: left + width * across, y: top + height * down }] : [];
    }),
  );
}
