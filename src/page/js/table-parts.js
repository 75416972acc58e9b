// The parts of a table or a grid: its halves, the rows that show, and what its cells say.

/** The table that an element is, holds or lies in. @param {Element} element */
function tableAt(element) {
  /** @param {Element} each */
  const isTable = (each) => each.matches(TABLE_SELECTOR);
  const inside = isTable(element) ? [element] : descendants(element).filter(isTable);
  let table = inside.find(isVisible) ?? inside[0] ?? nearest(element, isTable);
  if (!table) throw new Problem("refused", "{} is not a table and holds none", element);
  // A grid may lay out its header and its body as tables of their own.
  for (const outer of lineage(table).drop(1)) {
    if (outer.matches(`${CELL_SELECTOR}, ${ROW_SELECTOR}`)) break;
    if (isTable(outer)) table = outer;
  }
  return table;
}

/** The table and its other half, where the header and the body are two. @param {Element} table */
function halvesOf(table) {
  /** @param {Element} half */
  const shapeOf = (half) => {
    const rows = rowElementsOf(half).slice(0, 6).filter(isShownRow);
    const headers = rows.filter((row) => row.closest("thead") || areHeaders(cellsOf(row))).length;
    return { hasHeader: headers > 0, hasBody: rows.length > headers };
  };
  const own = shapeOf(table);
  if (own.hasHeader && own.hasBody) return [table];
  for (const outer of lineage(table).drop(1).take(5)) {
    const tables = outermost([...outer.querySelectorAll(TABLE_SELECTOR)]).filter(isVisible);
    const at = tables.indexOf(table);
    if (at < 0 || tables.length < 2) continue;
    const [head, body] = own.hasHeader ? [table, tables[at + 1]] : [tables[at - 1], table];
    if (!head || !body || !shapeOf(head).hasHeader || shapeOf(head).hasBody) break;
    const [above, below] = [head, body].map((half) => half.getBoundingClientRect());
    // A body that has scrolled reaches up behind its header.
    const touch = below.top < above.bottom + 8 && Math.abs(below.width - above.width) < 40;
    return touch ? [head, body] : [table];
  }
  return [table];
}

/** @param {Element} row */
function isShownRow(row) {
  if (row.closest("canvas")) return true;
  if (getComputedStyle(row).display === "contents") return isRendered(row);
  if (!row.checkVisibility({ visibilityProperty: true })) return false;
  const isPlaceholder = row.ariaHidden === "true" || !row.getBoundingClientRect().height;
  return !isPlaceholder || cellsOf(row).some((cell) => cell.clientHeight > 0 && cellText(cell));
}

/** @param {Element} cell */
function cellText(cell) {
  const field = cell.querySelector(
    "input:not([type=hidden], [type=checkbox], [type=radio]), select, textarea",
  );
  const isComposed = cell.querySelector("slot") || shadowOf(cell) || holdsEchoOfSecret(cell);
  const drawn = isComposed ? "" : /** @type {HTMLElement} */ (cell).innerText;
  const hasShadowText = () => isComposed || descendants(cell).some(shadowOf);
  const text = squash(drawn || (hasShadowText() ? textOf(cell) : ""));
  const showsField = field && !isSensitive(field) && (field instanceof HTMLSelectElement || !text);
  return (showsField ? heldValue(field) : text) || symbolIn(cell) || "";
}

/** @param {Element} cell @param {"row" | "col"} axis */
function spanOf(cell, axis) {
  const given = cell.getAttribute(`${axis}span`) ?? cell.getAttribute(`aria-${axis}span`);
  return Math.min(Math.max(parseInt(given ?? "", 10) || 1, 1), 1000);
}

/**
 * Some grids number their headers from the first one in view. A header then takes the column of
 * the cell below it.
 * @param {Element[]} headers
 * @param {RowTexts} texts
 * @param {Element[]} cells
 * @param {Map<Element, number>} columnOf
 * @returns {RowTexts}
 */
function alignedHeaders(headers, texts, cells, columnOf) {
  const aligned = new Map();
  for (const header of headers) {
    const { left, width } = header.getBoundingClientRect();
    const below = cells.find((cell) => Math.abs(cell.getBoundingClientRect().left - left) < 3);
    if (!width || spanOf(header, "col") > 1) return texts;
    if (below) aligned.set(columnOf.get(below), texts.get(columnOf.get(header) ?? 0));
  }
  return aligned.size ? aligned : texts;
}
