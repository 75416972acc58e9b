// Values that are split over several fields: a date or a time in segments, and a code in boxes.

/** @typedef {"year" | "month" | "day" | "hour" | "minute" | "second" | "period"} DatePart */

/**
 * The order of typing: a day that the month does not have yet would be cut down.
 * @type {DatePart[]}
 */
const DATE_PARTS = ["year", "month", "day", "hour", "minute", "second", "period"];

/** @param {Element} element */
function isSegment(element) {
  if (roleOf(element) !== "spinbutton") return false;
  if (isEditor(element)) return true;
  const row = segmentsIn(parentOf(element) ?? element);
  return row.length > 1 && row.includes(element) && partsOf(row).every(Boolean);
}

/** @param {Element} group */
function segmentsIn(group) {
  return drawnInside(group).filter(
    (inner) => inner.getAttribute("role") === "spinbutton" && inner.clientWidth < 64,
  );
}

/**
 * The group of segments that an element is, wraps, labels, or mirrors as a hidden input.
 * @param {Element} element
 */
function segmentGroupOf(element) {
  const isMirror = isTextField(element) && !isOnShow(element);
  const candidates = isMirror ? [...lineage(element).drop(1).take(2)] : [element];
  const group = candidates.find((candidate) => {
    const parts = partsOf(segmentsIn(candidate));
    return parts.length > 1 && parts.length <= 14 && parts.every(Boolean);
  });
  const holdsOthers =
    group &&
    drawnInside(group).some((inner) => isTextField(inner) && isOnShow(inner) && !isSegment(inner));
  return holdsOthers ? undefined : group;
}

/** What each segment stands for: by its name, or else by its range. @param {Element[]} segments */
function partsOf(segments) {
  /** @type {(DatePart | undefined)[]} */
  const parts = [];
  for (const segment of segments) {
    const name = (segment.getAttribute("aria-label") ?? "").split(",")[0].toLowerCase();
    const most = Number(segment.getAttribute("aria-valuemax"));
    /** @type {DatePart | undefined} */
    let part = DATE_PARTS.find((each) => name.startsWith(each));
    if (
      /meridiem|am.?pm|period/.test(name) ||
      /^(am|pm|aa|오전|오후|[午上下][前後午])$/i.test(segmentText(segment))
    )
      part = "period";
    else if (!part && most > 999) part = "year";
    else if (!part && most >= 28 && most <= 31) part = "day";
    else if (!part && most === 59) part = parts.at(-1) === "minute" ? "second" : "minute";
    else if (!part && most >= 11 && most <= 24) {
      const isTime = Number(segments[parts.length + 1]?.getAttribute("aria-valuemax")) === 59;
      part = isTime ? "hour" : "month";
    }
    parts.push(part);
  }
  return parts;
}

/** @param {Element} segment */
function segmentText(segment) {
  return squash((isTextField(segment) ? segment.value : textOf(segment)).replace(/\p{Cf}/gu, ""));
}

/** The keys that give a segment a value, or nothing if it is empty. @param {Element} segment */
function keysHeldBy(segment) {
  const text = segmentText(segment);
  if (/^\d+$/.test(text)) return text;
  if (/^[ap]\.?\s?m/i.test(text)) return text[0].toLowerCase();
  return segment.getAttribute("aria-valuenow") ?? "";
}

/**
 * The parts of each date or time in an ISO text, or `null` for any other text.
 * @param {string} text
 * @returns {Partial<Record<DatePart, string>>[] | null}
 */
function isoParts(text) {
  const iso =
    /(?:(?<year>\d{4})-(?<month>\d\d)(?:-(?<day>\d\d))?)(?:[T ](?<time>\d\d?:[\d:]+))?|(?<alone>\d\d?:\d\d(?::\d\d)?)/g;
  if (/[\dA-Z]/i.test(text.replace(iso, "").replace(/\bto\b/, ""))) return null;
  return [...text.matchAll(iso)].map(({ groups = {} }) => {
    const [hour, minute, second] = (groups.time ?? groups.alone)?.split(":") ?? [];
    return { year: groups.year, month: groups.month, day: groups.day, hour, minute, second };
  });
}

/**
 * What to type into each segment. The text is ISO, or in the order that the segments are shown.
 * @param {number} id A group, or one segment.
 * @param {string} text
 */
function planSegments(id, text) {
  const element = elementOf(id);
  const isWhole = isSegment(element) && /\d\D+\d/.test(text);
  const group = isWhole
    ? (nearest(element, (outer) => segmentsIn(outer).length > 1) ?? element)
    : element;
  const segments = isSegment(group) ? [group] : segmentsIn(group);
  if (segments.some((segment) => segment.ariaReadOnly === "true"))
    throw new Problem("refused", "{} is read-only", element);
  const parts = partsOf(segments);
  const values = segments.length > 1 && text ? isoParts(text) : null;
  const words = text.match(/\d+|[ap](?=\.?m)/gi) ?? [];
  const steps = segments.map((segment, index) => {
    const part = parts[index];
    // A range has each part twice.
    const nth = parts.slice(0, index).filter((other) => other === part).length;
    const value = values?.[nth];
    let keys = values ? part && value?.[part] : text && words[index];
    if (value?.hour && part === "period") keys = Number(value.hour) < 12 ? "a" : "p";
    if (value?.hour && part === "hour" && parts.includes("period"))
      keys = String(Number(value.hour) % 12 || 12);
    if (value?.hour && part === "second") keys ??= "00";
    if (keys && /^\d$/.test(keys) && part) keys = `0${keys}`;
    const order = nth * DATE_PARTS.length + (part ? DATE_PARTS.indexOf(part) : 0);
    return { id: idOf(segment), keys: keys?.toLowerCase(), before: keysHeldBy(segment), order };
  });
  const given = steps.filter(({ keys }) => keys !== undefined);
  const asked = values?.flatMap((value) =>
    Object.entries(value)
      .filter(([, digits]) => Number(digits))
      .map(([part]) => part),
  );
  const fits = asked
    ? asked.every((part) => parts.includes(/** @type {DatePart} */ (part))) &&
      asked.length <= given.length
    : !text || words.length === segments.length;
  if (!fits || !given.length)
    throw new Problem(
      "refused",
      `{} takes ${parts.map((part) => part ?? "a number").join(", ")}`,
      element,
    );
  return given.sort((a, b) => a.order - b.order);
}

/** The keys that the segments hold now; `null` for one that is gone. @param {number[]} ids */
function readSegments(ids) {
  return ids.map((id) => {
    const segment = liveNode(id);
    return segment instanceof Element ? keysHeldBy(segment) : null;
  });
}

/**
 * The boxes of a code that begins at this field, if there is one box for each character.
 * @param {Element} field
 * @param {string} text
 */
function codeBoxesFrom(field, text) {
  /** @param {Element} inner */
  const isBox = (inner) =>
    inner instanceof HTMLInputElement && isTextField(inner) && isOnShow(inner);
  const count = [...text].length;
  if (count < 3 || count > 12 || field.clientWidth > 130 || !isBox(field)) return null;
  const row = [...lineage(field).drop(1).take(4)]
    .map((outer) => drawnInside(outer).filter(isBox))
    .find((boxes) => boxes.length >= count);
  const { width, top } = field.getBoundingClientRect();
  /** @param {Element} box */
  const isAlike = (box) => {
    const rect = box.getBoundingClientRect();
    return Math.abs(rect.width - width) < 3 && Math.abs(rect.top - top) < 3;
  };
  return row?.length === count && row[0] === field && row.every(isAlike) ? row : null;
}

/** What the boxes of a code hold together, or `null` if one is gone. @param {number[]} ids */
function readBoxes(ids) {
  const boxes = ids.map(liveNode);
  return boxes.every((box) => box instanceof HTMLInputElement)
    ? boxes.map((box) => box.value)
    : null;
}
