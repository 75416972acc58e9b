// What to show of a page that is too long to show whole: where to start, its outline, and the
// blocks that changed elsewhere.

const OUTLINE_SELECTOR =
  "h1, h2, h3, h4, main, nav, aside, search, body > header, body > footer, form[aria-label], section[aria-label], dialog, " +
  "[role=heading], [role=main], [role=navigation], [role=complementary], [role=search], [role=banner], [role=contentinfo], [role=dialog]";
const MOST_OUTLINE_ENTRIES = 300;

/** @param {string} selector */
function inAllRoots(selector) {
  return knownRoots()
    .flatMap((root) => [...root.querySelectorAll(selector)])
    .filter((element) => !isShadowedForm(element));
}

/** As `inAllRoots`, for a selector that depends on the markup alone. @param {string} selector */
function byMarkup(selector) {
  const inRoot = untilPageChanges((/** @type {Document | ShadowRoot} */ root) =>
    [...root.querySelectorAll(selector)].filter((element) => !isShadowedForm(element)),
  );
  return () => knownRoots().flatMap(inRoot);
}

const allDialogs = byMarkup("dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]");
const allOutlined = byMarkup(OUTLINE_SELECTOR);
const outlineEntry = untilPageChanges((/** @type {Element} */ element) =>
  itemOf(element, roleOf(element), false),
);

/** The dialog that keeps a person from the rest of the page. */
function openModal() {
  const dialogs = allDialogs().filter(isLegible);
  const atCentre = dialogs.length ? elementAt(innerWidth / 2, innerHeight / 2) : null;
  /** @param {Element} dialog */
  const inFront = (dialog) => !!atCentre && encloses(dialog, atCentre);
  return (
    dialogs.findLast(inFront) ??
    dialogs.findLast((dialog) => dialog.matches(":modal, [aria-modal=true]")) ??
    rolelessModal()
  );
}

/** A fixed sheet that dims the whole view. @param {Element} element */
function isBackdrop(element) {
  const style = getComputedStyle(element);
  if (style.position !== "fixed" && style.position !== "absolute") return false;
  const { width, height } = element.getBoundingClientRect();
  if (width < innerWidth - 20 || height < innerHeight - 20) return false;
  const alpha = Number(
    /^rgba\(.*, ([\d.]+)\)$|\/ ([\d.]+)\)$/.exec(style.backgroundColor)?.slice(1).join("") ?? 1,
  );
  const cover = alpha * Number(style.opacity);
  const dims = (cover > 0.05 && cover < 1) || style.backdropFilter !== "none";
  return dims && !!fixedLayerOf(element);
}

/** @param {Element} element */
function fixedLayerOf(element) {
  return [...lineage(element)].findLast((outer) => getComputedStyle(outer).position === "fixed");
}

/** A box in front of a backdrop that the page has not marked as a dialog. */
function rolelessModal() {
  /** @param {number} across @param {number} down */
  const at = (across, down) => elementAt(innerWidth * across, innerHeight * down);
  const corners = [at(0.005, 0.005), at(0.98, 0.98)];
  const backdrop = corners.map((hit) => hit && nearest(hit, isBackdrop)).find(Boolean);
  if (!backdrop || allDialogs().some(isLegible)) return null;
  /** @param {Element | null | undefined} element */
  const hasText = (element) => !!element && !!textOf(element).trim();
  if (hasText(backdrop)) return backdrop;
  const hits = [at(0.5, 0.5), at(0.5, 0.25), ...corners, at(0.02, 0.5), at(0.98, 0.5)];
  for (const hit of hits) {
    if (!hit || encloses(backdrop, hit)) continue;
    const beside = [...lineage(hit)].filter((outer) => !encloses(outer, backdrop));
    const panel = beside.findLast((outer) => getComputedStyle(outer).position !== "static");
    if (hasText(panel)) return panel ?? null;
  }
  return null;
}

/**
 * The first element that is in view, if the page or its main box is scrolled.
 * @param {Element | null} atCentre
 */
function firstInView(atCentre) {
  const box =
    lastScrolled?.isConnected && lastScrolled.scrollTop
      ? lastScrolled
      : atCentre && nearest(atCentre, (outer) => outer.scrollTop && scrolls(outer));
  if (!box && !scrollY) return null;
  const top =
    box && box !== document.scrollingElement ? Math.max(0, box.getBoundingClientRect().top) : 0;
  /** @param {Element} parent @returns {Element | null} */
  const search = (parent) => {
    for (const child of childrenOf(parent)) {
      if (!(child instanceof Element)) continue;
      const rect = child.getBoundingClientRect();
      if (rect.height && rect.bottom <= top + 1) continue;
      const { display, position } = getComputedStyle(child);
      if (display === "none" || position === "fixed" || position === "sticky") continue;
      if (rect.height && (rect.top >= top - 1 || child.matches("p, tr, h1, h2, h3, h4")))
        return child;
      const inner = search(child);
      if (inner) return inner;
      if (
        rect.height &&
        [...child.childNodes].some((node) => node instanceof Text && node.data.trim())
      )
        return child;
    }
    return null;
  };
  return search(box ?? document.body);
}

/** Where a view of a long page belongs, and the frame that may know better. */
function attention() {
  const modal = openModal();
  const atCentre = elementAt(innerWidth / 2, innerHeight / 2);
  const start = modal ? null : firstInView(atCentre);
  const frame = atCentre?.matches("iframe, frame") ? atCentre : null;
  return { modal: modal && idOf(modal), start: start && idOf(start), frame: frame && idOf(frame) };
}

/** Landmarks and headings, for the parts that are not shown. */
function outline() {
  const all = allOutlined();
  const chief =
    all.length > MOST_OUTLINE_ENTRIES ? all.filter((element) => !element.matches("h3, h4")) : all;
  const items = chief
    .slice(0, MOST_OUTLINE_ENTRIES)
    .filter((element) => element.checkVisibility({ visibilityProperty: true }));
  return {
    items: items.map((element) => ({ ...outlineEntry(element), id: idOf(element) })),
    unlisted: all.length - Math.min(chief.length, MOST_OUTLINE_ENTRIES),
  };
}

/**
 * The smallest part around a node that reads well alone: its row, its paragraph or its box.
 * @param {Node} node
 */
function blockOf(node) {
  const block = nearest(
    node,
    (element) => !/^(inline|contents)/.test(getComputedStyle(element).display),
  );
  const row =
    block && [...lineage(block)].slice(0, 3).find((outer) => outer.matches("tr, [role=row]"));
  const whole = block === document.body || block === document.documentElement;
  return (
    row ??
    (whole || (block?.textContent ?? "").length > 1500
      ? node instanceof Element
        ? node
        : parentOf(node)
      : block)
  );
}

/** Drops each element that another one holds. @param {Element[]} elements */
function outermost(elements) {
  const all = new Set(elements);
  return [...all].filter(
    (element) => !nearest(element, (outer) => outer !== element && all.has(outer)),
  );
}

/**
 * The blocks outside the last view that have changed since generation `since`.
 * @param {number} since @param {boolean} shown Whether the view shows anything of this document.
 * @param {number | null} end The first node that the view left out.
 */
function changedElsewhere(since, shown, end) {
  const last = (end && passed.get(/** @type {Node} */ (liveNode(end)))) || Infinity;
  /** @type {Element[]} */
  const blocks = [];
  let removals = 0;
  for (const [node, change] of changeLog) {
    if (change.generation <= since) changeLog.delete(node);
    if (
      change.generation <= since ||
      !node.isConnected ||
      (shown && (passed.get(node) ?? Infinity) < last)
    )
      continue;
    const element = node instanceof Element ? node : parentOf(node);
    if (!element || UNREAD_TAGS.has(element.localName) || element.closest("head")) continue;
    // A field's or an editor's inside is shown with the field.
    if (
      shown &&
      nearest(
        node,
        (outer) =>
          (isEditor(outer) || outer.matches("select, textarea")) &&
          (passed.get(outer) ?? Infinity) < last,
      )
    )
      continue;
    const container =
      element === document.body ||
      element === document.documentElement ||
      (element.textContent ?? "").length > 5000;
    if (change.kind === "removal") removals += Number(isVisible(element));
    else if (change.kind === "attribute" && container && !element.matches("dialog, [role=dialog]"))
      continue;
    else if (isVisible(element)) blocks.push(/** @type {Element} */ (blockOf(node)));
  }
  const ordered = outermost(blocks).sort((a, b) =>
    a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1,
  );
  return {
    blocks: ordered.filter((block) => block !== document.body).map(idOf),
    removals,
    generation,
  };
}

/** @param {number[]} found */
function blocksAround(found) {
  /** Text inside a control comes with that control's ref. @param {Element} block */
  const withControl = (block) =>
    lineage(block)
      .take(4)
      .find((outer) => CONTROL_ROLES.has(roleOf(outer)) && roleOf(outer) !== "listbox") ?? block;
  return outermost(found.flatMap((id) => blockOf(elementOf(id)) ?? []).map(withControl)).map(idOf);
}
