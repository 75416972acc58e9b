// Dates in a field's own format, and the calendars that fields open.

/** @typedef {{year: number, month: number, day: number}} Day */

/** @type {{months: number, index: number} | null} The month before the last step, and that step. */
let lastTurn = null;
/** @type {Map<number, number>} How many months each of the calendar's buttons was seen to turn. */
let knownTurns = new Map();

/** The names of each month, in the page's language, the browser's and English. */
function monthNames() {
  const languages = [document.documentElement.lang, navigator.language, "en"].filter((language) =>
    /^[a-z]{2,3}(-[a-z]{2})?$/i.test(language),
  );
  return Array.from({ length: 12 }, (_, month) =>
    languages.flatMap((language) =>
      /** @type {const} */ (["long", "short"]).flatMap((style) =>
        [{}, { day: /** @type {const} */ ("numeric") }].map((more) => {
          const parts = new Intl.DateTimeFormat(language, { month: style, ...more }).formatToParts(
            new Date(2000, month, 15),
          );
          return (
            parts
              .find((part) => part.type === "month")
              ?.value.toLowerCase()
              .replace(/\.$/, "") ?? ""
          );
        }),
      ),
    ),
  );
}

/** The first month that a text names by a word, from 1 to 12. @param {string} text */
function monthNamedIn(text) {
  const names = monthNames();
  for (const word of text.toLowerCase().match(/\p{L}+/gu) ?? []) {
    const index = names.findIndex((some) => some.includes(word));
    if (index >= 0) return index + 1;
  }
  return undefined;
}

/**
 * Whether a text gives this day, in any of the usual orders.
 * @param {string} text
 * @param {Day} date
 */
function showsDay(text, { year, month, day }) {
  const numbers = `,${(text.match(/\d+/g) ?? []).map(Number).join()},`;
  const names = monthNames()[month - 1];
  const isNamed = (text.toLowerCase().match(/\p{L}+/gu) ?? []).some((word) => names.includes(word));
  const orders = [year, year % 100].flatMap((y) =>
    isNamed
      ? [
          [day, y],
          [y, day],
        ]
      : [
          [y, month, day],
          [month, day, y],
          [day, month, y],
        ],
  );
  // The first of two days in a range may go without its year.
  if (
    isNamed &&
    (text.match(/\d+/g) ?? [])
      .filter((digits) => digits.length === 4)
      .every((digits) => Number(digits) === year)
  )
    orders.push([day]);
  return orders.some((order) => numbers.includes(`,${order.join()},`));
}

/** @param {string} text @returns {Day | null} */
function isoDay(text) {
  const [, year, month, day] = /^(\d{4})-(\d\d)-(\d\d)$/.exec(text.trim())?.map(Number) ?? [];
  return year ? { year, month, day } : null;
}

/**
 * The day in the format that a field shows: in its placeholder, mask or name, or in its value.
 * @param {number} id
 * @param {Day} date
 */
function inFieldFormat(id, date) {
  const field = actedOn(id);
  const value = heldValue(field) ?? "";
  const described = referenced(field, "aria-describedby").map(textOf);
  const hints = [field.getAttribute("placeholder") ?? "", value, labelOf(field), ...described];
  /** @param {number} number */
  const two = (number) => String(number).padStart(2, "0");
  const token = "(yyyy|yy|jjjj|aaaa|mm?|dd?|tt|jj)";
  const pattern = new RegExp(`\\b${token}([-./] ?)${token}([-./] ?)${token}\\b`, "i");
  const format =
    hints.map((hint) => pattern.exec(hint)?.[0]).find(Boolean) ??
    formatOfSample(value) ??
    formatOfSample(hints[0]);
  return format?.replace(/[a-z]+/gi, (letters) => {
    if (/^m/i.test(letters)) return two(date.month);
    if (letters.length === 4) return String(date.year);
    return two(/^y/i.test(letters) ? date.year % 100 : date.day);
  });
}

/** The format of a date, if it leaves no doubt which number is the day. @param {string} sample */
function formatOfSample(sample) {
  const [, first, mark, second] = /^(\d\d?)([-./])(\d\d?)\2\d{4}$/.exec(sample) ?? [];
  if (Number(first) > 12) return ["dd", "mm", "yyyy"].join(mark);
  if (Number(second) > 12) return ["mm", "dd", "yyyy"].join(mark);
  return /^\d{4}([-./])\d\d\1\d\d$/.test(sample) ? ["yyyy", "mm", "dd"].join(sample[4]) : undefined;
}

/** The two fields of a range, if the field is one of them. @param {Element} field */
function rangeAround(field) {
  const fields = drawnInside(controlBox(field)).filter(
    (inner) => isTextField(inner) && isOnShow(inner),
  );
  return fields.length === 2 && fields.includes(field) ? fields : null;
}

/**
 * The calendar that a field shows now: its first month, and each month's days.
 * @param {Element} field
 */
function calendarOf(field) {
  for (const popup of popupsOf(field)) {
    const numbers = drawnInside(popup).filter(
      (inner) =>
        [...childrenOf(inner)].some(
          (child) => child instanceof Text && /^\s*\d\d?\s*$/.test(child.data),
        ) &&
        inner.localName !== "option" &&
        isLegible(inner),
    );
    const months = monthsAmong(numbers);
    if (!months.length) continue;
    const top = months[0][0].getBoundingClientRect().top;
    const head = drawnInside(popup).filter(
      (inner) =>
        inner.getBoundingClientRect().bottom <= top + 1 &&
        inner.localName !== "option" &&
        isLegible(inner),
    );
    const first = firstMonthOf(head);
    if (first !== undefined) return { head, months, first };
  }
  return null;
}

/**
 * The runs of days from 1 to a month's end. Week numbers and the days of other months lie between.
 * @param {Element[]} numbers
 */
function monthsAmong(numbers) {
  /** @type {Element[][]} */
  const months = [];
  /** @type {Element[]} */
  let run = [];
  /** @param {Element} cell */
  const middle = (cell) => {
    const { left, width, top, height } = cell.getBoundingClientRect();
    return { x: left + width / 2, y: top + height / 2 };
  };
  for (const [index, cell] of numbers.entries()) {
    const number = parseInt(textOf(cell), 10);
    const next = parseInt(numbers[index + 1] ? textOf(numbers[index + 1]) : "", 10);
    // A week's number comes first in its row, so the same number follows it if it is taken for a
    // day.
    if (number === run.length + 1 && next !== number) run.push(cell);
    else if (number === 1 && next === 2) {
      if (run.length >= 28) months.push(run);
      run = [cell];
    }
  }
  if (run.length >= 28) months.push(run);
  // The hours and minutes of a time list are in one column.
  return months.filter(
    (days) => new Set(days.map((day) => Math.round(middle(day).x / 8))).size >= 7,
  );
}

/** The month that a calendar's head names, counted from year 0. @param {Element[]} head */
function firstMonthOf(head) {
  const text = head
    .flatMap((inner) =>
      inner instanceof HTMLSelectElement || isTextField(inner)
        ? (heldValue(inner) ?? "")
        : [...childrenOf(inner)]
            .filter((child) => child instanceof Text)
            .map((child) => child.data)
            .join(""),
    )
    .join(" ");
  // Some name the chosen day above the month on show, so a month beside its year comes first.
  const pairs = [
    ...text.matchAll(/(?<!\d\s*)(\p{L}{3,})\.?\s*(?:de\s+)?(\d{4})|(\d{4})\s+(\p{L}{3,})/gu),
  ];
  const pair = pairs.find((each) => monthNamedIn(each[1] ?? each[4]));
  const numeric = /(\d{4})\s*[年년./-]\s*(\d\d?)(?![\d./-])/.exec(text);
  const year = Number(pair ? (pair[2] ?? pair[3]) : (numeric?.[1] ?? /\d{4}/.exec(text)?.[0]));
  const month = pair
    ? monthNamedIn(pair[1] ?? pair[4])
    : Number(numeric?.[2]) || monthNamedIn(text);
  return year && month ? year * 12 + month - 1 : undefined;
}

/**
 * The buttons that turn a calendar, each with a guess of by how many months.
 * @param {Element[]} head
 */
function turnsIn(head) {
  /** @param {Element} inner */
  const wordsOf = (inner) =>
    `${labelOf(inner)} ${inner.getAttribute("title") ?? ""} ${inner.getAttribute("class") ?? ""}`;
  const buttons = outermost(
    head.filter((inner) => {
      const { width, height } = inner.getBoundingClientRect();
      const invites =
        /^(button|link)$/.test(roleOf(inner)) ||
        inner.localName === "a" ||
        getComputedStyle(inner).cursor === "pointer";
      const text = squash(textOf(inner));
      const isSign =
        !/[\p{L}\p{N}]/u.test(text) ||
        /^(prev|next|chevron|arrow|keyboard_arrow|navigate)/i.test(text);
      return (
        invites &&
        isSign &&
        width > 6 &&
        width < 120 &&
        height > 6 &&
        !isTextField(inner) &&
        inner.localName !== "select"
      );
    }),
  );
  const named = buttons.filter((button) => /prev|next|이전|다음/i.test(wordsOf(button)));
  const turning = named.length ? named : buttons;
  /** @param {Element} element */
  const left = (element) => element.getBoundingClientRect().left;
  const places = turning.map(left);
  const [least, most] = [Math.min(...places), Math.max(...places)];
  return turning.map((button) => {
    const isBack = named.length
      ? /prev|이전/i.test(wordsOf(button))
      : left(button) < (least + most) / 2;
    const isOutermost = turning.length === 4 && [least, most].includes(left(button));
    return {
      button,
      months: (isBack ? -1 : 1) * (isOutermost || /year/i.test(labelOf(button)) ? 12 : 1),
    };
  });
}

/** Whether a calendar shows the day as chosen. @param {Element} day */
function isChosenDay(day) {
  const cell = [...lineage(day).take(4)].filter(
    (outer) => squash(textOf(outer)) === squash(textOf(day)),
  );
  return cell.some(
    (outer) =>
      outer.ariaSelected === "true" ||
      outer.ariaPressed === "true" ||
      /(^|[\s_-])selected($|\s)/.test(outer.getAttribute("class") ?? ""),
  );
}

/**
 * What a date field shows, or `null` if it is gone.
 * @param {number} id
 * @param {Day} date
 */
function readDateField(id, date) {
  const field = liveNode(id);
  if (!(field instanceof Element)) return null;
  const text = isTextField(field) ? field.value : displayOf(field).join(" ");
  const calendar = calendarOf(field);
  const day = calendar?.months[date.year * 12 + date.month - 1 - calendar.first]?.[date.day - 1];
  const range = rangeAround(field);
  return {
    text,
    showsDay: showsDay(text, date),
    hasCalendar: !!calendar,
    mayOpenCalendar: declaresPopup(field),
    marksDay: !!day && isChosenDay(day),
    rangeEnd: range?.[0] === field ? shownId(range[1]) : null,
  };
}

function beginTurning() {
  lastTurn = null;
  knownTurns = new Map();
}

/**
 * The next thing to do on the way to a day in a field's calendar.
 * @param {number} id
 * @param {Day} date
 */
function calendarStep(id, date) {
  const field = actedOn(id);
  const calendar = calendarOf(field);
  if (!calendar) return { step: "none" };
  const distance = date.year * 12 + date.month - 1 - calendar.first;
  if (lastTurn) knownTurns.set(lastTurn.index, calendar.first - lastTurn.months);
  lastTurn = null;
  const day = calendar.months[distance]?.[date.day - 1];
  if (day) {
    const isOff =
      isDisabled(day) ||
      (getComputedStyle(day).pointerEvents === "none" &&
        getComputedStyle(parentOf(day) ?? day).pointerEvents === "none") ||
      [...lineage(day).take(3)].some((outer) => /disabled/.test(outer.getAttribute("class") ?? ""));
    return isOff ? { step: "unavailable" } : { step: "day", id: shownId(day) };
  }
  const year = calendar.head.find(
    (inner) =>
      (inner instanceof HTMLSelectElement || inner instanceof HTMLInputElement) &&
      /^\d{4}$/.test(inner.value),
  );
  if (year && Math.abs(distance) > 12 && !knownTurns.has(-1)) {
    lastTurn = { months: calendar.first, index: -1 };
    const isOffered =
      !(year instanceof HTMLSelectElement) ||
      [...year.options].some((option) => Number(option.value) === date.year);
    if (isOffered)
      return { step: "year", id: shownId(year), typed: year instanceof HTMLInputElement };
  }
  const turns = turnsIn(calendar.head)
    .map(({ button, months }, index) => ({
      button,
      index,
      months: knownTurns.get(index) ?? months,
    }))
    .filter(
      ({ button, months }) =>
        !isDisabled(button) && Math.abs(distance - months) < Math.abs(distance),
    )
    .sort((a, b) => Math.abs(b.months) - Math.abs(a.months));
  if (!turns.length) return { step: "unavailable" };
  lastTurn = { months: calendar.first, index: turns[0].index };
  return { step: "turn", id: shownId(turns[0].button) };
}
