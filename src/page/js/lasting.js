// Selectors that find an element again on a later visit. Each is made of what a person would say,
// if that can be done, and is tried here and now.

/**
 * @typedef {object} Way A selector, or a part of one.
 * @property {string} text As it is written. Whatever comes from the page is in double quotes.
 * @property {Step[]} steps What that text parses to.
 * @property {number} cost How likely it is to stop working. The cheapest is tried first.
 * @property {"id" | "class" | "position"} [resort] What it leans on, for want of words.
 * @property {Way} [kind] For a row: the way to all rows, which `mark` narrows down.
 * @property {string} [mark]
 * @property {Element} [holder] The element that a text of its own leads to.
 */

const LONGEST_WORDING = 80;
const NAMED_PLACE =
  /^(alertdialog|banner|complementary|contentinfo|dialog|form|grid|group|list|listbox|main|menu|menubar|navigation|radiogroup|region|search|table|tablist|tabpanel|toolbar|tree|treegrid)$/;
const TELLING_ATTRIBUTES = Object.entries({
  "data-testid": 1.8,
  name: 2,
  "aria-label": 2,
  title: 2,
  alt: 2,
  placeholder: 2,
  "data-placeholder": 2,
  "data-field": 2.2,
  "col-id": 2.2,
  "data-date": 2.2,
  href: 3.4,
  src: 3.6,
});
const PASSING_CLASS =
  /active|selected|current|checked|hover|focus|open|disabled|state|dirty|valid/i;

/** @param {string} text */
function inQuotes(text) {
  return `"${text.replace(/["\\]/g, "\\$&")}"`;
}

/** Whether a person wrote the name, and no counter or hash. @param {string} name */
function isWordlike(name) {
  const words = name.split(/[-_]+|(?<=[a-z])(?=[A-Z][a-z])/).filter(Boolean);
  const isWord = (/** @type {string} */ word) =>
    /^[A-Za-z][a-z]*$/.test(word) &&
    (word.length <= 3 || (/[aeiouy]/i.test(word) && !/[^aeiouy]{5}/i.test(word)));
  return words.every(isWord) && !/^(css|sc|jsx|svelte)-/.test(name);
}

/** Whether it is sure to be another on the next load. @param {string} name */
function isRandom(name) {
  return /[:«]r\w*[:»]|_r_|(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{6}|\d{6}/i.test(name);
}

/** @param {string} selector @param {number} cost @param {Way["resort"]} [resort] @returns {Way} */
function cssWay(selector, cost, resort) {
  return { text: selector, steps: [{ step: "css", selector }], cost, resort };
}

/** @param {string} role @param {string} name @param {number} cost @returns {Way} */
function roleWay(role, name, cost) {
  const pattern = name ? { text: name, exact: true } : null;
  const text = name ? `role=${role} ${inQuotes(name)}` : `role=${role}`;
  return { text, steps: [{ step: "role", role, name: pattern, states: {} }], cost };
}

/** @param {"text" | "label"} step @param {string} text @param {number} cost @returns {Way} */
function wordsWay(step, text, cost) {
  const steps = [{ step, pattern: { text, exact: true } }];
  return { text: `${step}=${inQuotes(text)}`, steps, cost };
}

/** @param {string} selector @param {Way["resort"]} [resort] @returns {Way} */
function pathWay(selector, resort) {
  const text = selector.startsWith("..") ? selector : `xpath=${selector}`;
  return { text, steps: [{ step: "xpath", selector }], cost: 0, resort };
}

/** @param {Way} inner @returns {Way} */
function hasWay(inner) {
  const text = `has=${inner.text.replace(/^text=/, "")}`;
  return { ...inner, text, steps: [{ step: "has", steps: inner.steps, wanted: true }] };
}

/** @param {Way} outer @param {Way} inner @returns {Way} */
function joinWays(outer, inner) {
  return {
    text: `${outer.text} >> ${inner.text}`,
    steps: [...outer.steps, ...inner.steps],
    cost: outer.cost + inner.cost,
    resort: inner.resort ?? outer.resort,
  };
}

/** The role by which a selector finds it with no snapshot taken. @param {Element} element */
function roleForSelector(element) {
  const role = roleOf(element);
  const isListed = () =>
    element.checkVisibility({ visibilityProperty: true }) || isVisible(element);
  return /^[a-z-]+$/.test(role) && isListed() ? role : "";
}

/** @param {Element} element */
function markupWays(element) {
  const tag = CSS.escape(element.localName);
  /** @param {string} name */
  const test = (name) => {
    const value = element.getAttribute(name);
    const isFit = value && value.length <= 120 && !/[\n\r\f\0]|^#$|^(data|blob):/.test(value);
    return isFit && !isRandom(value) ? `[${name}=${inQuotes(value)}]` : "";
  };
  const ways = TELLING_ATTRIBUTES.filter(([name]) => test(name)).map(([name, cost]) =>
    cssWay(tag + test(name), cost),
  );
  if (element.matches("[type=radio], [type=checkbox]") && test("name") && test("value"))
    ways.push(cssWay(tag + test("name") + test("value"), 2.1));
  const id = element.getAttribute("id") ?? "";
  if (/^[A-Za-z][\w-]*$/.test(id) && !isRandom(id))
    ways.push(isWordlike(id) ? cssWay(`#${id}`, 3.5) : cssWay(`#${id}`, 9, "id"));
  for (const name of lastingClasses(element)) ways.push(cssWay(`${tag}.${name}`, 5, "class"));
  return ways;
}

/** @param {Element} element */
function lastingClasses(element) {
  const isLasting = (/** @type {string} */ name) =>
    /^[A-Za-z]/.test(name) && isWordlike(name) && !PASSING_CLASS.test(name);
  return [...element.classList].filter(isLasting).slice(0, 4);
}

/**
 * The ways to an element by what it is itself.
 * @param {Element} element
 * @param {boolean} byContent
 */
function ownWays(element, byContent) {
  const role = roleForSelector(element);
  const isField = element.matches(FIELD_SELECTOR);
  const label = labelText(element);
  const ways = markupWays(element);
  if (label && (isField || !role)) ways.push(wordsWay("label", label, 0));
  const isNamed = role && role !== "row" && (byContent || label || !NAMED_BY_CONTENT.has(role));
  const name = isNamed ? nameOf(element, role) : "";
  if (name) ways.push(roleWay(role, name, name.length > LONGEST_WORDING ? 2.5 : 0.1));
  const text = byContent && element.childElementCount < 4 ? squash(textOf(element)) : "";
  // Where the role and name are not enough, the same words alone are not either.
  if (text && text !== name && text.length <= LONGEST_WORDING)
    ways.push(wordsWay("text", text, role ? 1.5 : 0.2));
  if (role) ways.push(roleWay(role, "", name ? 6 : 4));
  const tag = CSS.escape(element.localName);
  const any = /^(div|span|a|i|p)$/.test(tag) ? cssWay(tag, 8, "position") : cssWay(tag, 6.5);
  ways.push(any);
  const icons = name ? [] : [...element.querySelectorAll(":not(form)")].slice(0, 3);
  for (const icon of icons.flatMap(markupWays))
    ways.push(joinWays(role ? roleWay(role, "", 0.6) : { ...any, cost: 1 }, hasWay(icon)));
  const caption = isField && !label ? captionBefore(element) : "";
  if (caption) ways.push(joinWays(wordsWay("text", caption, 3.2), pathWay(`following::${tag}[1]`)));
  return ways.sort((a, b) => a.cost - b.cost);
}

/** The words just before a field that has no label. @param {Element} field */
function captionBefore(field) {
  const before = field.previousElementSibling;
  const text = before && !before.querySelector(FIELD_SELECTOR) ? squash(textOf(before)) : "";
  return text.length <= LONGEST_WORDING && /\p{L}/u.test(text) ? text : "";
}

/**
 * The first texts that an element shows, each with how far below it lies.
 * @param {Element} outer
 * @param {Element | null} except
 */
function textsBelow(outer, except) {
  /** @type {{text: string, depth: number}[]} */
  const texts = [];
  let room = 150;
  /** @param {Element} parent @param {number} depth */
  const collect = (parent, depth) => {
    for (const node of childrenOf(parent)) {
      if (texts.length >= 12 || room-- < 0) return;
      if (node instanceof Text && !isEchoOfSecret(node)) {
        const text = squash(node.data);
        const isTelling = text.length <= 200 && /[\p{L}\p{N}]/u.test(text);
        if (isTelling && isRendered(node)) texts.push({ text, depth });
      } else if (
        node instanceof Element &&
        node !== except &&
        !node.matches(`script, style, time, button, [role=button], ${FIELD_SELECTOR}`)
      )
        collect(node, depth + 1);
    }
  };
  collect(outer, 0);
  return texts;
}

/**
 * The ways to an element by one of the texts in it, as "the row of Ann".
 * @param {Element} holder
 * @param {Element | null} except
 * @param {number} cost
 * @returns {Way[]}
 */
function holderWays(holder, except, cost) {
  const role = roleForSelector(holder);
  const kind = role ? roleWay(role, "", 0) : undefined;
  const [name] = lastingClasses(holder);
  const make = name ? cssWay(`${CSS.escape(holder.localName)}.${name}`, 4, "class") : undefined;
  return textsBelow(holder, except).flatMap(({ text: mark, depth }, place) => {
    // A bare number may be the row's position, and any number may count on.
    const doubt = !/\p{L}/u.test(mark) ? 0.5 : /\d/.test(mark) ? 0.05 : 0;
    const words = wordsWay("text", mark, cost + doubt + place / 100);
    const up = depth ? joinWays(words, pathWay(Array(depth).fill("..").join("/"))) : words;
    /** @type {Way[]} */
    const ways = [{ ...up, cost: up.cost + 0.3, holder }];
    for (const each of [kind, make])
      if (each) ways.push({ ...joinWays(each, hasWay(words)), kind: each, mark, holder });
    return ways;
  });
}

/**
 * The ways to the rows, dialogs and other places around an element, the nearest first.
 * @param {Element} element
 * @param {Element | null} row
 */
function placeWays(element, row) {
  /** @type {Way[]} */
  const ways = [];
  for (const [level, outer] of [...lineage(element)].slice(1).entries()) {
    if (outer === document.body) break;
    const role = roleForSelector(outer);
    const isRow = outer === row || (level < 8 && isExplicitRow(outer));
    if (isRow || level < 4) ways.push(...holderWays(outer, element, isRow ? 0.5 : 2 + level / 4));
    if (NAMED_PLACE.test(role)) {
      const name = nameOf(outer, role);
      if (name) ways.push(roleWay(role, name, 1));
      ways.push(roleWay(role, "", /dialog|main|navigation/.test(role) ? 1.2 : 2.8));
    }
    if (level < 8) ways.push(...markupWays(outer));
  }
  return ways.slice(0, 150);
}

/**
 * Follows a way that is one role, without a visit to each element of a long page. `null` where the
 * markup does not tell which elements may have the role.
 * @param {Way} way
 * @param {Element} element
 */
function byRoleAlone({ steps: [step, ...rest] }, element) {
  if (rest.length || step?.step !== "role" || step.role === "dialog") return null;
  if (knownRoots().length > 1 || element.localName.includes("-")) return null;
  const tags = Object.keys(ROLE_OF_TAG).filter((tag) => ROLE_OF_TAG[tag] === step.role);
  if (step.role === "link") tags.push("a", "area");
  const byContext = "[role], [contenteditable], input, select, header, footer, svg, th";
  return below(document, step, inAllRoots([...tags, byContext].join()));
}

/** Follows ways as `query` does, each only once. @param {Element} element */
function wayFinder(element) {
  /** @type {Map<Way | string, Element[]>} */
  const found = new Map();
  /** @param {Way} way @returns {Element[]} */
  const follow = (way) => {
    let matches = found.get(way.text);
    if (matches) return matches;
    if (way.kind && way.mark) {
      // Most rows of a long table are ruled out by one word.
      const [word] = way.mark.split(" ");
      const steps = wordsWay("text", way.mark, 0).steps;
      matches = follow(way.kind).filter(
        (row) => textOf(row).includes(word) && evaluateSteps(steps, row).length > 0,
      );
    } else matches = byRoleAlone(way, element) ?? evaluateSteps(way.steps, document);
    found.set(way.text, matches);
    return matches;
  };
  /** Whether the way leads around the element, and nowhere else. @param {Way} way */
  const isAround = (way) => {
    const places = follow(way);
    const holds = (/** @type {Element} */ place) => encloses(place, element);
    return places.some(holds) && places.every((place) => holds(place) || !isVisible(place));
  };
  /** @param {Way | null} place @param {Way} own */
  const matchesOf = (place, own) =>
    place
      ? [...new Set(follow(place).flatMap((outer) => evaluateSteps(own.steps, outer)))]
      : follow(own);
  /** @param {Way | null} place @param {Way} own */
  const isAlone = (place, own) => {
    if (place && !isAround(place)) return false;
    const matches = matchesOf(place, own);
    const seen = (/** @type {Element} */ match) => isSeenMatch(match, own.steps.at(-1));
    if (!matches.includes(element)) return false;
    if (matches.length === 1) return true;
    return seen(element) && !matches.some((match) => match !== element && seen(match));
  };
  return { isAround, matchesOf, isAlone };
}

/**
 * The best way first. Any others name the same row by another of its texts.
 * @param {Element} element
 * @param {boolean} byContent
 * @returns {Way[]}
 */
function waysTo(element, byContent) {
  if (element === document.body || element === document.documentElement)
    return [cssWay(element.localName, 0)];
  const finder = wayFinder(element);
  const identity = known.get(idOf(element))?.identity ?? identityOf(element);
  // "Edit" means the one in this row, even while there is no other row.
  const row = identity.hasTwin ? identity.row : null;
  const owns = ownWays(element, byContent);
  if (!row && owns[0].cost < 0.5 && finder.isAlone(null, owns[0])) return [owns[0]];
  const isPlainControl = !element.childElementCount && CONTROL_ROLES.has(roleOf(element));
  const isHolder = byContent && !isPlainControl && !element.matches(FIELD_SELECTOR);
  if (isHolder) owns.push(...holderWays(element, null, isExplicitRow(element) ? 0.3 : 1.6));
  const places = placeWays(element, row);
  const pairs = owns
    .flatMap((own) => [
      { place: null, own, cost: own.cost + (row ? 0.9 : 0) },
      ...places.map((place) => ({ place, own, cost: own.cost + place.cost })),
    ])
    .sort((a, b) => a.cost - b.cost);
  const isAlone = (/** @type {(typeof pairs)[0]} */ pair) => finder.isAlone(pair.place, pair.own);
  const best = pairs.slice(0, 1500).find(isAlone);
  if (!best) return byPosition(element, owns, places, finder);
  const holder = best.own.holder ?? best.place?.holder;
  /** @param {(typeof pairs)[0]} pair */
  const isVariant = ({ place, own }) =>
    best.own.holder
      ? place === best.place && own.holder === holder && own.kind === best.own.kind
      : own === best.own &&
        (!place || (place.holder === holder && place.kind === best.place?.kind));
  const others = holder ? pairs.filter((pair) => pair !== best && isVariant(pair)) : [];
  return [best, ...others.filter(isAlone)].map(({ place, own }) =>
    place ? joinWays(place, own) : own,
  );
}

/**
 * @param {Element} element
 * @param {Way[]} owns
 * @param {Way[]} places
 * @param {ReturnType<typeof wayFinder>} finder
 * @returns {Way[]}
 */
function byPosition(element, owns, places, finder) {
  const isShown = isVisible(element);
  const place = places.find((way) => way.cost < 2 && finder.isAround(way)) ?? null;
  for (const own of owns.sort((a, b) => a.cost - b.cost)) {
    const matches = finder.matchesOf(place, own).filter((match) => !isShown || isVisible(match));
    if (!matches.includes(element)) continue;
    const way = place ? joinWays(place, own) : own;
    const text = `${way.text}${isShown ? " >> visible=true" : ""} >> nth=${matches.indexOf(element)}`;
    return [{ ...way, text, resort: "position" }];
  }
  return [];
}

/**
 * @param {number} id
 * @param {boolean} byContent Whether its own text may name it. Not so for what is being read.
 */
function lastingSelectors(id, byContent) {
  const element = liveNode(id);
  if (!(element instanceof Element)) return null;
  const ways = waysTo(element, byContent);
  return {
    selectors: ways.map(({ text }) => text),
    resort: ways[0]?.resort,
    isSensitive: isSensitive(element),
  };
}
