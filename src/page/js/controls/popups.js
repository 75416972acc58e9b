// The popup of a control: finding it, by what the control declares and by what appeared, and
// knowing how to open and close it.

const POPUP_ROLES = "[role=listbox], [role=menu], [role=tree]";
/** How far from its control a popup may lie. */
const MOST_POPUP_GAP = 48;

/** @type {{control: Element, shownBefore: WeakSet<Element>} | null} */
let watchedControl = null;
/** @type {{control: Element, popups: Element[]} | null} Kept for the length of one operation. */
let lastPopups = null;

/** @param {Element} element */
function declaresPopup(element) {
  return (
    roleOf(element) === "combobox" ||
    element.matches(
      "[aria-haspopup]:not([aria-haspopup=false]), [aria-autocomplete], [popovertarget]",
    )
  );
}

/** A quick test, for every element of a page. @param {Element} element */
function isDrawn(element) {
  if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return false;
  const { height, right, bottom } = element.getBoundingClientRect();
  return height > 1 && right + scrollX > 0 && bottom + scrollY > 0;
}

/** What appears from now on may be this control's popup. @param {number} id */
function watchPopups(id) {
  const shownBefore = new WeakSet(descendants(document).filter(isDrawn));
  watchedControl = { control: elementOf(id), shownBefore };
}

/**
 * The outermost layer that floats around `inner` and not around the control.
 * @param {Element} inner
 * @param {Element} control
 */
function layerOf(inner, control) {
  return [...lineage(inner)].filter((outer) => !encloses(outer, control)).findLast(isFloating);
}

/** @param {Element} one @param {Element} other */
function areAdjacent(one, other) {
  const [a, b] = [one.getBoundingClientRect(), other.getBoundingClientRect()];
  return (
    Math.max(a.left - b.right, b.left - a.right, a.top - b.bottom, b.top - a.bottom) <
    MOST_POPUP_GAP
  );
}

/**
 * The element that carries a control's popup attributes: itself, or a combobox around it.
 * @param {Element} control
 */
function popupOwners(control) {
  const around = [...lineage(control).drop(1).take(4)].filter(
    (outer) => roleOf(outer) === "combobox",
  );
  const inside = drawnInside(control)
    .slice(0, 60)
    .filter((inner) => roleOf(inner) === "combobox");
  return [control, ...around, ...inside];
}

/** A list that is always on show is its own popup. @param {Element} control */
function isOwnList(control) {
  return (
    /^(listbox|menu|menubar|tree|radiogroup)$/.test(roleOf(control)) &&
    !control.matches("[aria-expanded], [aria-haspopup]")
  );
}

/** The popups that a control shows now. @param {Element} control @returns {Element[]} */
function popupsOf(control) {
  if (lastPopups?.control !== control) {
    lastPopups = { control, popups: findPopups(control) };
    queueMicrotask(() => (lastPopups = null));
  }
  return lastPopups.popups;
}

/** @param {Element} control @returns {Element[]} */
function findPopups(control) {
  const box = controlBox(control);
  const declared = popupOwners(control)
    .flatMap((owner) =>
      ["aria-controls", "aria-owns", "popovertarget"].flatMap((name) => referenced(owner, name)),
    )
    .filter((list) => !encloses(list, control) && !list.matches("[aria-live], [role=status]"))
    .map((list) => layerOf(list, control) ?? list);
  const found = [...declared, ...(isOwnList(control) ? [control] : [])];
  /** @param {Element} layer */
  const isBeside = (layer) => [box, ...found].some((each) => areAdjacent(each, layer));
  /** Floating labels, icons and chips stay within the box. @param {Element} layer */
  const leavesBox = (layer) =>
    !encloses(box, layer) ||
    layer.getBoundingClientRect().height > box.getBoundingClientRect().height + 4 ||
    layer.getBoundingClientRect().bottom > box.getBoundingClientRect().bottom + 8;
  const watched = watchedControl?.control === control ? watchedControl : null;
  const appeared = watched
    ? outermost(
        descendants(document).filter((each) => !watched.shownBefore.has(each) && isDrawn(each)),
      )
    : [];
  for (const element of appeared) {
    if (encloses(element, control) || element.matches("[role=tooltip], [role=alert], label"))
      continue;
    if (
      element.querySelector(":scope > [role=tooltip]") &&
      !element.querySelector("li, [role=option]")
    )
      continue;
    const layer = layerOf(element, control);
    // A layer that was there before is a part of the page, unless it is small enough to be a list.
    const popup = layer && (!watched?.shownBefore.has(layer) || isBeside(layer)) ? layer : element;
    const holdsList =
      popup.matches(POPUP_ROLES) || !!popup.querySelector(`${POPUP_ROLES}, [role=option]`);
    if (
      layer
        ? leavesBox(popup) && (holdsList || isBeside(popup) || isBeside(element))
        : holdsList && !encloses(box, popup)
    )
      found.push(popup);
  }
  const hasFocus = encloses(box, focusedElement() ?? document) || isExpanded(control);
  if (!found.some(hasReadableText) && hasFocus) {
    // It was open already.
    const { left, bottom } = box.getBoundingClientRect();
    const below = elementAt(left + 12, bottom + 16)?.closest("li, td");
    for (const list of [...inAllRoots(POPUP_ROLES), ...(below ? [below] : [])]) {
      const layer = !encloses(list, control) && isVisible(list) && layerOf(list, control);
      const isOurs =
        isExpanded(control) || !watched?.shownBefore.has(list) || typedInto.has(control);
      if (layer && isOurs && leavesBox(layer) && areAdjacent(box, list)) found.push(layer);
    }
  }
  return outermost(found).filter(hasReadableText);
}

/**
 * After a choice, only further lists are the control's popups. Anything else that it brought up,
 * such as a question, is not ours to answer or close.
 * @param {Element} control
 * @param {Element[]} before Its popups before the choice.
 */
function disownNewPopups(control, before) {
  /** @param {Element} inner */
  const isOwnButton = (inner) =>
    roleOf(inner) === "button" && isOnShow(inner) && !inner.closest(POPUP_ROLES);
  for (const popup of findPopups(control)) {
    const inside = [popup, ...drawnInside(popup)];
    const isList = inside.some((inner) => inner.matches(POPUP_ROLES)) && !inside.some(isOwnButton);
    if (isList || before.some((known) => encloses(known, popup) || encloses(popup, known)))
      continue;
    for (const inner of inside) watchedControl?.shownBefore.add(inner);
  }
}

/** @param {Element} popup */
function hasReadableText(popup) {
  return [popup, ...drawnInside(popup)].some(
    (inner) =>
      (isTextField(inner) ||
        [...childrenOf(inner)].some((child) => child instanceof Text && child.data.trim())) &&
      isLegible(inner),
  );
}

/** @param {Element} control */
function isExpanded(control) {
  return popupOwners(control).some((owner) => owner.getAttribute("aria-expanded") === "true");
}

/**
 * The dialog or popover that holds a control, which Escape might close.
 * @param {Element} control
 */
function dialogAround(control) {
  return nearest(
    control,
    (outer) =>
      outer.matches("dialog, [role$=dialog], [aria-modal=true], [popover]") ||
      getComputedStyle(outer).position === "fixed",
  );
}

/** @param {number} id */
function popupState(id) {
  const control = liveNode(id);
  if (!(control instanceof Element)) return null;
  const popups = popupsOf(control).filter((popup) => popup !== control);
  const floats = popups.some((popup) => layerOf(popup, control));
  const confirms =
    /^(ok|apply|done|confirm|확인|적용|确定|確定|übernehmen|aceptar|aplicar|appliquer)$/i;
  const inside = popups.flatMap(drawnInside);
  // Among options that are all buttons, "Done" is one more option.
  const holdsChoices =
    inside.some((inner) => inner.matches("[role=option], [role=treeitem], [type=checkbox]")) ||
    !!calendarOf(control);
  const confirm = inside.find(
    (inner) =>
      holdsChoices &&
      roleOf(inner) === "button" &&
      confirms.test(labelOf(inner)) &&
      isLegible(inner) &&
      !isDisabled(inner) &&
      !inner.closest("[role=option]"),
  );
  return {
    shown: floats || (isExpanded(control) && popups.length > 0),
    expanded: isExpanded(control),
    inDialog: !!dialogAround(control),
    confirm: confirm && shownId(confirm),
  };
}

/**
 * Where to click so that a control opens: on a bare part of its box, since a chip or a clear button
 * may lie anywhere in it.
 * @param {number} id
 */
function openingPoint(id) {
  const control = actedOn(id);
  const box = controlBox(control);
  box.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const [rect, own] = [box.getBoundingClientRect(), control.getBoundingClientRect()];
  const points = [0.5, 0.65, 0.35, 0.8, 0.2, 0.02].map((share) => ({
    x: rect.left + rect.width * share,
    y: rect.top + rect.height / 2,
  }));
  if (isTextField(control))
    points.unshift({ x: own.left + own.width / 2, y: own.top + own.height / 2 });
  const bare = points.find(({ x, y }) => {
    const hit = elementAt(x, y);
    if (!hit || !encloses(box, hit)) return false;
    const inner = nearest(hit, (outer) => outer === box || /^(button|link)$/.test(roleOf(outer)));
    const isWide = hit.getBoundingClientRect().width > rect.width / 2;
    return hit === control || isTextField(hit) || (isWide && (inner === box || inner === control));
  });
  const position = bare && {
    x: bare.x - rect.left - box.clientLeft,
    y: bare.y - rect.top - box.clientTop,
  };
  return { id: shownId(box), position };
}

/**
 * Tells the page of a press outside a control, which is how most popups are closed. A real click
 * could work whatever lies there.
 * @param {number} id
 */
function pressOutside(id) {
  const control = actedOn(id);
  const dialog = dialogAround(control);
  // The dialog's own element may be its backdrop, and so may the one inside that.
  const inside = [...lineage(controlBox(control))]
    .slice(1)
    .filter((outer) => dialog && outer !== dialog && encloses(dialog, outer));
  const target = dialog ? (inside.at(-3) ?? inside[0]) : document.body;
  const { left, top } = target?.getBoundingClientRect() ?? { left: 0, top: 0 };
  const init = {
    bubbles: true,
    composed: true,
    cancelable: true,
    clientX: left + 1,
    clientY: top + 1,
  };
  target?.dispatchEvent(new PointerEvent("pointerdown", { ...init, pointerType: "mouse" }));
  target?.dispatchEvent(new MouseEvent("mousedown", init));
  target?.dispatchEvent(new PointerEvent("pointerup", { ...init, pointerType: "mouse" }));
  target?.dispatchEvent(new MouseEvent("mouseup", init));
}
