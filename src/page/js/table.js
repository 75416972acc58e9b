// Reads a table or a grid whole, scrolling through it where it draws only the part in view.

/**
 * @typedef {object} DrawnRow
 * @property {Element} element Its first part.
 * @property {Element[]} cells
 * @property {boolean} isHeader
 * @property {boolean} isPinned It stays in view while the others scroll.
 *
 * @typedef {Map<number, string>} RowTexts By the place of the column.
 */

/** A table that draws more rows than this at once draws them all. */
const MOST_VIRTUAL_ROWS = 1500;
const LONGEST_ROW_LOAD_MS = 2500;
const TICK_BOX = "[type=checkbox], [role=checkbox]";

class TableReader {
  /** @param {Element} table @param {number} most Scrolling stops after so many rows. */
  constructor(table, most) {
    this.halves = halvesOf(table);
    this.table = this.halves[this.halves.length - 1];
    this.most = most;
    /** @type {Map<number, RowTexts>} By the place of the row, as are `rows`. */
    this.headers = new Map();
    /** @type {Map<number, RowTexts>} */
    this.rows = new Map();
    /** @type {Element | undefined} The box that scrolls the rows, if they may be virtual. */
    this.down = undefined;
    /** @type {Element | undefined} The same for the columns. */
    this.across = undefined;
    /** @type {Element | undefined} The table's own box, where `down` scrolls other things too. */
    this.frame = undefined;
    /** @type {boolean | undefined} */
    this.isIndexed = undefined;
    this.shift = 0;
    this.guessesPlaces = false;
    /** @type {Map<Element, ScrollToOptions>} Where the boxes were scrolled to. */
    this.places = new Map();
    /** @type {WeakMap<Element, {text: string, place: number}>} */
    this.cellPlaces = new WeakMap();
    /** @type {number[]} */
    this.columnEdges = [];
    /** @type {{place: number, text: string}[]} The rows that the last step drew. */
    this.lastDrawn = [];
    /** Rows that stay blank are waited for only a few times. */
    this.waitsLeft = 2;
    this.hasGaps = false;
    this.isFinished = false;
  }

  /** @returns {DrawnRow[]} */
  drawnRows() {
    const elements = this.halves.flatMap(rowElementsOf);
    const firstParts = elements.filter((row) => !isLaterPartOfRow(row) && isShownRow(row));
    /** @type {DrawnRow[]} */
    const rows = [];
    for (const element of firstParts) {
      const cells = cellsOfParts(partsOfRow(element)).filter(
        (cell) => cell.checkVisibility() || cell.closest("canvas") || isRendered(cell),
      );
      // An empty row of one cell stands in for rows that are not drawn.
      const isSpacer = cells.length < 2 && !element.textContent?.trim();
      if (isSpacer && (!cells.length || (!cellText(cells[0]) && this.down))) continue;
      const previous = rows.at(-1);
      const group = element.parentElement;
      const isInHeaderGroup =
        group?.localName === "thead" ||
        (!!previous?.isHeader &&
          previous.element.parentElement === group &&
          group?.getAttribute("role") === "rowgroup" &&
          firstParts.at(-1)?.parentElement !== group);
      const mayBeHeader = !previous || previous.isHeader || element.localName !== "tr";
      const isHeader = isInHeaderGroup || (mayBeHeader && areHeaders(cells));
      rows.push({ element, cells, isHeader, isPinned: !isHeader && this.isPinned(element) });
    }
    const body = rows.filter((row) => !row.isHeader);
    const isMoved =
      body.length > 1 && [body[0], body[body.length - 1]].some((row) => isPlaced(row.element));
    if (!isMoved) return rows;
    const byElement = new Map(body.map((row) => [row.element, row]));
    const ordered = inScreenOrder([...byElement.keys()], "row");
    return [
      ...rows.filter((row) => row.isHeader),
      ...ordered.flatMap((row) => byElement.get(row) ?? []),
    ];
  }

  /** @param {Element} row */
  isPinned(row) {
    if (!this.down || row.closest("canvas")) return false;
    if (!encloses(this.down, row) || row.closest("tfoot")) return true;
    /** @param {Element} outer */
    const sticks = (outer) => {
      const { position, top, bottom } = getComputedStyle(outer);
      return (
        position === "sticky" && (top !== "auto" || bottom !== "auto") && outer.clientHeight < 150
      );
    };
    return lineage(row).take(3).some(sticks);
  }

  /** Finds the boxes to scroll, if the table may hold more than it draws. */
  findScrollers() {
    const body = this.drawnRows().filter((row) => !row.isHeader);
    const row = body[body.length >> 1]?.element;
    if (!row || body.length > MOST_VIRTUAL_ROWS) return;
    const canvas = row.closest("canvas");
    // A canvas is scrolled by a box that lies over it.
    const outers = [...lineage(canvas ?? row).drop(1)];
    const candidates = canvas ? outers.slice(0, 4).flatMap(descendants) : outers;
    const tableText = this.halves.reduce((sum, half) => sum + textOf(half).length, 0);
    /** @param {Element} box */
    const isOwn = (box) => textOf(box).length <= tableText + 40;
    const down = candidates.find(hasMoreBelow) ?? document.scrollingElement ?? undefined;
    const frame = outers.findLast(
      (outer) => outer !== document.body && isOwn(outer) && !(down && encloses(outer, down)),
    );
    const first = body[0].element.getBoundingClientRect();
    const last = body[body.length - 1].element.getBoundingClientRect();
    const spareRoom = (frame?.scrollHeight ?? 0) - (last.bottom - first.top);
    const hasSpacer = rowElementsOf(this.table).some(
      (each) => !each.textContent?.trim() && each.clientHeight > 200,
    );
    if (down && down !== document.scrollingElement && isOwn(down)) this.down = down;
    else if (spareRoom > innerHeight || hasSpacer) {
      this.down = down;
      this.frame = frame;
    }

    /** @param {Element} box */
    const hasMoreAside = (box) =>
      isOwn(box) &&
      box.scrollWidth > box.clientWidth + 10 &&
      getComputedStyle(box).overflowX !== "visible";
    const across = candidates.find(hasMoreAside);
    const { cells } = body[body.length >> 1];
    const drawnWidth = cells.reduce(
      (sum, cell) =>
        sum +
        (cell.textContent || cells.length < 3
          ? cell.getBoundingClientRect().width
          : Math.min(cell.getBoundingClientRect().width, 200)),
      0,
    );
    const columns = cells.reduce((sum, cell) => sum + spanOf(cell, "col"), 0);
    if (
      across &&
      (this.stated("col") > columns ||
        (!this.stated("col") && drawnWidth < across.scrollWidth - 30 - 4 * columns))
    )
      this.across = across;
    for (const box of [this.down, this.across])
      if (box) this.places.set(box, { top: box.scrollTop, left: box.scrollLeft });
  }

  /** How many rows or columns the table says that it has. @param {"row" | "col"} axis */
  stated(axis) {
    const selector = `[aria-${axis}count]`;
    const holder = this.table.matches(selector) ? this.table : null;
    return Math.max(0, Number(holder?.getAttribute(`aria-${axis}count`)) || 0);
  }

  async *run() {
    this.findScrollers();
    const { down } = this;
    if (down) await this.scrollDown(this.range().top);
    for (;;) {
      yield* this.readAcross();
      if (!down) break;
      if (this.rows.size > this.most) return;
      if (this.isAtBottom()) {
        // A list may ask for more rows once its end is in view.
        const { scrollHeight } = down;
        await nextFrame();
        yield;
        await nextFrame();
        if (down.scrollHeight <= scrollHeight) break;
        continue;
      }
      const before = down.scrollTop;
      await this.advance();
      if (down.scrollTop <= before) {
        this.hasGaps = true;
        break;
      }
      yield;
    }
    this.isFinished = true;
  }

  /** Scrolls on, but not so far that a row could be passed unseen. */
  async advance() {
    const down = /** @type {Element} */ (this.down);
    const [from, least] = [down.scrollTop, down.clientHeight / 2];
    await this.scrollAcross(0);
    await this.scrollDown(from + (this.guessesPlaces ? least : this.stride()));
    if (this.isIndexed || this.followsLastStep()) return;
    // A grid that is scrolled far at once may only guess which rows belong there.
    this.guessesPlaces = true;
    for (let tries = 0; tries < 8 && !this.followsLastStep(); tries++)
      await this.scrollDown(Math.max(from + 1, down.scrollTop - least));
    if (!this.followsLastStep()) this.hasGaps = true;
  }

  /** Whether a row of the last step is still drawn. */
  followsLastStep() {
    const known = new Set(this.lastDrawn.map((row) => row.text));
    return this.drawnRows().some(
      (row) => !row.isHeader && !row.isPinned && known.has(textOf(row.element)),
    );
  }

  /** @param {number} distance From the first column. */
  async scrollAcross(distance) {
    const { across } = this;
    if (!across || Math.abs(Math.abs(across.scrollLeft) - distance) <= 1) return;
    const before = this.table.textContent;
    await scrollAndDraw(across, { left: across.matches(":dir(rtl)") ? -distance : distance });
    const isRedrawn = () => this.table.textContent !== before;
    await drawsInTime(isRedrawn, this.table.closest("canvas") ? 600 : 150);
    await nextFrame();
  }

  /** The part of the scrolling box's content that the table takes up. */
  range() {
    const down = /** @type {Element} */ (this.down);
    if (!this.frame) return { top: 0, bottom: down.scrollHeight };
    const top = this.frame.getBoundingClientRect().top - viewOf(down).top + down.scrollTop;
    return { top, bottom: top + this.frame.scrollHeight };
  }

  isAtBottom() {
    const down = /** @type {Element} */ (this.down);
    return isAtEnd(down) || down.scrollTop + down.clientHeight >= this.range().bottom;
  }

  /** The rows that lie one against another through the middle of the view. */
  drawnStretch() {
    const view = viewOf(/** @type {Element} */ (this.down));
    const rows = this.drawnRows().filter((row) => !row.isHeader && !row.isPinned);
    const boxes = rows
      .map((row) => row.element.getBoundingClientRect())
      .sort((a, b) => a.top - b.top);
    /** @type {{top: number, bottom: number, lastTop: number} | undefined} */
    let stretch;
    for (const { top, bottom, height } of boxes) {
      const follows = stretch && top - stretch.bottom < Math.max(height, 60);
      if (stretch && !follows && stretch.bottom > (view.top + view.bottom) / 2) break;
      if (height) stretch = { top: stretch && follows ? stretch.top : top, bottom, lastTop: top };
    }
    return stretch;
  }

  /** How far to scroll so that the last row that is drawn now is still drawn. */
  stride() {
    const down = /** @type {Element} */ (this.down);
    const least = down.clientHeight / 2;
    const stretch = this.drawnStretch();
    if (!stretch) return least;
    return Math.max(least, stretch.lastTop - viewOf(down).top - Math.min(least, 130));
  }

  /** @param {number} top */
  async scrollDown(top) {
    const down = /** @type {Element} */ (this.down);
    const isCanvas = !!this.table.closest("canvas");
    const [before, drawnBefore] = [down.scrollTop, this.table.textContent];
    await scrollAndDraw(down, { top });
    if (down.scrollTop === before) return;
    const fillsView = () => {
      // A canvas's rows have no place on the screen.
      if (isCanvas) return this.table.textContent !== drawnBefore;
      const [view, stretch] = [viewOf(down), this.drawnStretch()];
      const margin = Math.min(down.clientHeight / 2, 150);
      const end = Math.min(view.bottom, view.top + this.range().bottom - down.scrollTop);
      return !!stretch && stretch.top < view.top + margin && stretch.bottom > end - margin / 2;
    };
    if (!(await drawsInTime(fillsView, this.hasGaps ? 50 : LONGEST_DRAW_MS)) && !isCanvas)
      this.hasGaps = true;
    // No later step makes up for the first or last rows, if they are drawn late.
    const reachesEnd = () => {
      const [top, stretch] = [viewOf(down).top - down.scrollTop, this.drawnStretch()];
      if (this.isAtBottom()) return !stretch || stretch.bottom > top + this.range().bottom - 10;
      return this.table.textContent !== drawnBefore;
    };
    if (top <= this.range().top || this.isAtBottom()) await drawsInTime(reachesEnd, 500);
  }

  /** Reads the rows that are drawn now, through all their columns. */
  async *readAcross() {
    const { across } = this;
    for (let left = 0; ; left += 0.6 * (across?.clientWidth ?? 0)) {
      await this.scrollAcross(left);
      await this.waitForBlankRows();
      yield* this.gather();
      if (!across || left >= across.scrollWidth - across.clientWidth) return;
      yield;
    }
  }

  /** Rows that come from a server are drawn empty until it has answered. */
  async waitForBlankRows() {
    if (!this.down || !this.waitsLeft) return;
    const view = viewOf(this.down);
    /** @param {DrawnRow} row */
    const isLoading = ({ element, isHeader }) => {
      const { top, bottom } = element.getBoundingClientRect();
      if (isHeader || bottom < view.top || top > view.bottom) return false;
      const isBlank = !element.querySelector("input:not([type=checkbox]), img, select");
      return (
        element.ariaBusy === "true" || (isBlank && /^(loading\W*)?$/i.test(textOf(element).trim()))
      );
    };
    if (!(await drawsInTime(() => !this.drawnRows().some(isLoading), LONGEST_ROW_LOAD_MS)))
      this.waitsLeft--;
  }

  /** Adds the rows that are drawn now to those that are known. */
  *gather() {
    const drawn = this.drawnRows();
    const body = drawn.filter((row) => !row.isHeader);
    const rowPlaces = this.placesOf(body);
    const hasColumnIndexes =
      drawn.every(
        ({ cells }) =>
          cells.length < 2 ||
          (cells.filter((cell) => !indexOf(cell, "col")).length <= 1 &&
            indexOf(cells[cells.length >> 1], "col")),
      ) && drawn.some(({ cells }) => cells.length > 1);
    /** @type {RowTexts[]} */
    const texts = drawn.map(() => new Map());
    /** @type {Map<Element, number>} */
    const columnOf = new Map();
    let pauseAt = performance.now() + SLICE_MS;
    for (const [at, { cells, isHeader }] of drawn.entries()) {
      let column = 0;
      for (const cell of cells) {
        const selectsAll = isHeader && cell.querySelector(TICK_BOX) && !cell.textContent?.trim();
        const text = selectsAll ? "" : cellText(cell);
        while (texts[at].has(column)) column++;
        if (hasColumnIndexes && indexOf(cell, "col")) column = indexOf(cell, "col") - 1;
        else if (this.across && !hasColumnIndexes) column = this.edgeOf(cell, text);
        if (this.across) columnOf.set(cell, column);
        for (const spanned of texts.slice(at, at + spanOf(cell, "row")))
          for (let step = 0; step < spanOf(cell, "col"); step++) spanned.set(column + step, text);
      }
      if (performance.now() < pauseAt) continue;
      yield;
      pauseAt = performance.now() + SLICE_MS;
    }
    for (const [at, { cells, isHeader }] of drawn.entries()) {
      if (isHeader && this.across && body.length)
        texts[at] = alignedHeaders(cells, texts[at], body[body.length >> 1].cells, columnOf);
    }
    let [headerAt, bodyAt] = [0, 0];
    for (const [at, { isHeader }] of drawn.entries()) {
      const known = isHeader ? this.headers : this.rows;
      const place = isHeader ? headerAt++ : rowPlaces[bodyAt++];
      known.set(place, new Map([...(known.get(place) ?? []), ...texts[at]]));
    }
  }

  /**
   * Where a cell begins in a grid that numbers no columns.
   * @param {Element} cell
   * @param {string} text
   */
  edgeOf(cell, text) {
    // A pinned cell moves with the view, so it keeps the place where it was first seen.
    const seen = this.cellPlaces.get(cell);
    const across = /** @type {Element} */ (this.across);
    const isPinned = getComputedStyle(cell).position === "sticky" || !encloses(across, cell);
    if (isPinned && seen?.text === text) return seen.place;
    const { left, right } = cell.getBoundingClientRect();
    const edge = Math.round(
      cell.matches(":dir(rtl)") ? -right - across.scrollLeft : left + across.scrollLeft,
    );
    const place = this.columnEdges.find((known) => Math.abs(known - edge) < 8) ?? edge;
    if (!this.columnEdges.includes(place)) this.columnEdges.push(place);
    this.cellPlaces.set(cell, { text, place });
    return place;
  }

  /**
   * A number for each row that stays the same while the grid scrolls: its index, or else its
   * distance from the top.
   * @param {DrawnRow[]} rows
   */
  placesOf(rows) {
    const { down } = this;
    const indexes = rows.map(({ element }) => indexOf(element, "row"));
    if (!down) return rows.map((_, at) => at);
    const moving = rows.flatMap((row, at) => (row.isPinned ? [] : indexes[at]));
    // Some grids count from zero.
    this.isIndexed ??=
      rows.every((row) => row.isPinned || row.element.hasAttribute("aria-rowindex")) &&
      new Set(moving).size === moving.length;
    const view = viewOf(down);
    const drawn = rows.map(({ element }) => {
      const { top, height } = element.getBoundingClientRect();
      return { place: top - view.top + down.scrollTop, top, height, text: textOf(element) };
    });
    const shift = this.isIndexed
      ? 0
      : this.shiftSinceLastStep(drawn.filter((_, at) => !rows[at].isPinned));
    let pinned = 0;
    const places = drawn.map(({ place, top, height }, at) => {
      if (rows[at].isPinned) return (top < (view.top + view.bottom) / 2 ? -1e12 : 1e12) + pinned++;
      if (this.isIndexed) return indexes[at];
      const isSame = (/** @type {number} */ known) => Math.abs(known - place - shift) < height / 2;
      return [...this.rows.keys()].findLast(isSame) ?? place + shift;
    });
    if (!this.across?.scrollLeft)
      this.lastDrawn = drawn.map(({ text }, at) => ({ text, place: places[at] }));
    return places;
  }

  /**
   * Rows move when a grid finds that those above them are not as high as it guessed.
   * @param {{place: number, text: string}[]} drawn
   */
  shiftSinceLastStep(drawn) {
    const shifts = drawn.flatMap(({ place, text }) => {
      const twins = this.lastDrawn.filter((row) => row.text === text);
      const isUnique = twins.length === 1 && drawn.filter((row) => row.text === text).length === 1;
      return isUnique ? twins[0].place - place : [];
    });
    // One row may recur by chance, but not several at the same distance.
    const isShared = (/** @type {number} */ shift) =>
      shifts.filter((other) => Math.abs(other - shift) < 4).length > 1 || this.guessesPlaces;
    const near = shifts.find((shift) => Math.abs(shift - this.shift) < 100);
    this.shift = near ?? shifts.find(isShared) ?? this.shift;
    return this.shift;
  }

  /** Whether a button near the table leads to its next page. */
  hasNextPage() {
    const boxes = [...lineage(this.table).take(6)].filter(
      (box) =>
        box !== document.body && outermost([...box.querySelectorAll(TABLE_SELECTOR)]).length <= 2,
    );
    const controls = boxes.at(-1)?.querySelectorAll("a[href], button, [role=button]") ?? [];
    const { bottom } = (this.down && !this.frame ? this.down : this.table).getBoundingClientRect();
    /** @param {Element} control */
    const isNext = (control) =>
      Math.abs(control.getBoundingClientRect().top - bottom) < 120 &&
      (control.matches("[rel=next]") ||
        /^(go to )?next( page)?\W*$/i.test(nameOf(control)) ||
        /^next page$/i.test(control.parentElement?.title ?? "")) &&
      isVisible(control) &&
      !isDisabled(control) &&
      !control.closest("[class*=disabled]");
    return [...controls].slice(-60).some(isNext);
  }

  async finish() {
    for (const [box, place] of this.places) await scrollAndDraw(box, place);
    /** @param {Map<number, RowTexts>} rows */
    const ordered = (rows) => [...rows].sort(([a], [b]) => a - b).map(([, texts]) => texts);
    const [headers, rows] = [ordered(this.headers), ordered(this.rows)];
    /** @type {Set<number>} */
    const used = new Set();
    // Empty cells also stand in for columns that are not drawn, and for the room of a scroll bar.
    const keepsEmpty = !this.across || this.stated("col") > 0;
    for (const texts of headers) for (const [column, text] of texts) if (text) used.add(column);
    for (const texts of rows)
      for (const [column, text] of texts) if (text || keepsEmpty) used.add(column);
    const columns = [...used].sort((a, b) => a - b);
    /** @param {RowTexts} texts */
    const listed = (texts) => columns.map((column) => texts.get(column) ?? "");
    return {
      headers: headers.map(listed),
      rows: rows.map(listed),
      statedRows: Math.max(0, this.stated("row") - headers.length),
      statedColumns: this.stated("col"),
      isFinished: this.isFinished,
      hasGaps: this.hasGaps,
      blankRows:
        this.waitsLeft < 2
          ? rows.filter((texts) => /^(loading\W*|unchecked)?$/i.test(listed(texts).join(""))).length
          : 0,
      hasNextPage: this.hasNextPage(),
    };
  }
}

/** @param {number} id @param {number} most */
function beginTable(id, most) {
  const reader = new TableReader(tableAt(elementOf(id)), most);
  longReading = { steps: reader.run(), finish: () => reader.finish() };
}
