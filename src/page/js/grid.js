// The rows and cells of tables and grids as they lie on the screen, which the markup need not
// follow.

const TABLE_SELECTOR = "table, [role=table], [role=grid], [role=treegrid]";
const ROW_SELECTOR = "tr, [role=row]";
const CELL_SELECTOR = "td, th, [role=cell], [role=gridcell], [role$=header]";

/** @param {Element} element @param {"row" | "col"} axis @returns {number} Zero if it has none. */
function indexOf(element, axis) {
  return Number(element.getAttribute(`aria-${axis}index`)) || 0;
}

/**
 * Elements side by side or one below another, in the order in which they are read.
 * @param {Element[]} elements
 * @param {"row" | "col"} axis
 */
function inScreenOrder(elements, axis) {
  const isIndexed = elements.every((element) => indexOf(element, axis));
  const isBackwards = axis === "col" && elements[0]?.matches(":dir(rtl)");
  /** @param {Element} element */
  const placeOf = (element) => {
    if (isIndexed) return indexOf(element, axis);
    const { top, left } = element.getBoundingClientRect();
    if (axis === "row") return top;
    return isBackwards ? -left : left;
  };
  const places = new Map(elements.map((element) => [element, placeOf(element)]));
  return elements.toSorted((a, b) => Number(places.get(a)) - Number(places.get(b)));
}

/** Whether a script or a style, and not the markup, gives it its place. @param {Element} element */
function isPlaced(element) {
  const { position, order } = getComputedStyle(element);
  return position === "absolute" || order !== "0";
}

/**
 * The children of an element, in the order in which a snapshot gives them.
 * @param {Element} element
 */
function childrenToRead(element) {
  if (element.localName === "details" && !element.hasAttribute("open"))
    return element.querySelectorAll(":scope > summary");
  const parts = element.getAttribute("role") === "row" ? partsOfRow(element) : [];
  if (parts.length > 1) return cellsOfParts(parts);
  const children = childrenOf(element);
  const { firstElementChild: first, lastElementChild: last } = element;
  if (!first || !last || first === last || !isPlaced(last) || shadowOf(element)) return children;
  const elements = childElements(element);
  if ([...children].some((child) => child instanceof Text && child.data.trim())) return children;
  if (last.matches(CELL_SELECTOR)) return inScreenOrder(elements, "col");
  if (last.matches(ROW_SELECTOR)) return inScreenOrder(elements, "row");
  return isStack(elements) ? inScreenOrder(elements, "row") : children;
}

/**
 * The items of a virtual list: placed one below another, and of one width.
 * @param {Element[]} items
 */
function isStack(items) {
  /** @param {Element} item */
  const isAlike = (item) => item.localName === items[0].localName && item.role === items[0].role;
  if (items.length < 3 || !items.every((item) => isAlike(item) && isPlaced(item))) return false;
  const boxes = items.map((item) => item.getBoundingClientRect()).sort((a, b) => a.top - b.top);
  const [{ left, width }] = boxes;
  return boxes.every(
    (box, at) =>
      box.left === left && box.width === width && (!at || box.top > boxes[at - 1].bottom - 2),
  );
}

/**
 * A table's own rows, not those of tables in its cells. Headers outside any row make one.
 * @param {Element} table
 */
function rowElementsOf(table) {
  /** @type {Element[]} */
  const rows = [];
  /** @param {Element} parent */
  const collect = (parent) => {
    const children = childElements(parent);
    if (children.some((child) => child.getAttribute("role") === "columnheader")) rows.push(parent);
    for (const child of children) {
      if (child.matches(ROW_SELECTOR)) {
        rows.push(child);
        // The rows of a tree or a group may lie inside their parent row.
        if (child.localName !== "tr" && child.querySelector("[role=row]")) collectNested(child);
      } else if (!child.matches(CELL_SELECTOR)) collect(child);
    }
  };
  /** @param {Element} row */
  const collectNested = (row) => {
    for (const inner of row.querySelectorAll("[role=row]"))
      if (!row.contains(inner.closest(`${CELL_SELECTOR}, ${TABLE_SELECTOR}`))) rows.push(inner);
  };
  collect(table);
  return rows;
}

/** @param {Element} row @returns {Element[]} */
function cellsOf(row) {
  return childElements(row).flatMap((child) => {
    if (child.matches(ROW_SELECTOR)) return [];
    const isGroupHeader =
      child.getAttribute("role") === "columnheader" &&
      child.querySelector("[role=columnheader]") &&
      !child.querySelector(TABLE_SELECTOR);
    return child.matches(CELL_SELECTOR) && !isGroupHeader ? [child] : cellsOf(child);
  });
}

/** Grids with pinned columns draw each row in parts, in boxes side by side. */
const rowPartsIn = untilPageChanges((/** @type {Element} */ table) => {
  /** @type {Map<Element, Element[]>} */
  const partsByRow = new Map();
  const rows = rowElementsOf(table).filter((row) => row.getAttribute("role") === "row");
  const levels = Map.groupBy(rows, (row) => {
    const { top, height } = row.getBoundingClientRect();
    if (!height) return row;
    const isHeader = !!row.querySelector("[role=columnheader]");
    return `${Math.round(top)} ${indexOf(row, "row") || isHeader}`;
  });
  for (const parts of levels.values()) {
    const parents = new Set(parts.map((part) => part.parentElement));
    if (parts.length < 2 || parents.size < parts.length) continue;
    if (!indexOf(parts[0], "row") && !lieSideBySide(parts)) continue;
    for (const part of parts) partsByRow.set(part, parts);
  }
  return partsByRow;
});

/** @param {Element[]} parts */
function lieSideBySide(parts) {
  const lefts = parts.map((part) => Math.round(part.getBoundingClientRect().left));
  return new Set(lefts).size === parts.length;
}

/** All parts of the row that `row` belongs to, in the markup's order. @param {Element} row */
function partsOfRow(row) {
  const table = row.closest("[role=table], [role=grid], [role=treegrid]");
  return (table && rowPartsIn(table).get(row)) ?? [row];
}

/** A cell that two parts draw is given once. @param {Element[]} parts */
function cellsOfParts(parts) {
  if (parts.length === 1) {
    const cells = cellsOf(parts[0]);
    const isMoved = parts[0].localName !== "tr" && cells.some(isPlaced);
    return isMoved ? inScreenOrder(cells, "col") : cells;
  }
  // The later part lies on top.
  const cells = parts.flatMap((part) =>
    cellsOf(part).length ? cellsOf(part) : childElements(part),
  );
  const byColumn = new Map(cells.map((cell) => [indexOf(cell, "col") || cell, cell]));
  return inScreenOrder([...byColumn.values()], "col");
}

/** Such a part is read with the first one. @param {Element} element */
function isLaterPartOfRow(element) {
  return element.getAttribute("role") === "row" && partsOfRow(element)[0] !== element;
}

/** The elements through which a walk comes to a node. @param {Node} node */
function readingLineage(node) {
  const outers = [...lineage(node)];
  const row = outers.find(isLaterPartOfRow);
  return row ? [...outers, ...lineage(partsOfRow(row)[0])] : outers;
}

/** @param {Element[]} cells */
function areHeaders(cells) {
  /** @param {Element} cell */
  const isHeader = (cell) => roleOf(cell) === "columnheader";
  // A select-all box or an empty corner may come first, and an empty cell for buttons last.
  const blank = cells.filter((cell) => !isHeader(cell));
  if (blank.length === cells.length || blank.some((cell) => cell.textContent?.trim())) return false;
  return blank.every((cell) => cell === cells[0]) || cells.length - blank.length > blank.length;
}

/** How many rows a grid says that it has, if it draws fewer. @param {Element} table */
function undrawnRowCount(table) {
  const rows = rowElementsOf(table).filter((row) => !isLaterPartOfRow(row));
  const stated = Number(table.getAttribute("aria-rowcount"));
  if (!(stated > rows.length)) return 0;
  return stated - rows.slice(0, 5).filter((row) => areHeaders(cellsOf(row))).length;
}
