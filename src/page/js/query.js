// Finds elements: the steps of a selector or locator, and the one text matcher behind `text=`,
// `find` and `wait`.

/**
 * @typedef {{text: string, exact: boolean} | {regex: string, flags: string}} Pattern
 * @typedef {{step: "css" | "xpath", selector: string}
 *   | {step: "text" | "label" | "named", pattern: Pattern}
 *   | {step: "attribute", name: string, pattern: Pattern}
 *   | {step: "role", role: string, name: Pattern | null, states: Record<string, boolean | number>}
 *   | {step: "has_text", pattern: Pattern, wanted: boolean}
 *   | {step: "has" | "is", steps: Step[], wanted: boolean}
 *   | {step: "any", alternatives: Step[][]}
 *   | {step: "visible", wanted: boolean}
 *   | {step: "nth", index: number}} Step
 */

const SEPARATE_TAGS = /^(br|dd|div|dt|h[1-6]|li|option|p|td|th|tr)$/;

/**
 * Caseless and by part, unless exact; runs of white space are one space.
 * @param {Pattern} pattern
 * @returns {(text: string) => boolean}
 */
function matcher(pattern) {
  if ("regex" in pattern) {
    try {
      const regex = new RegExp(pattern.regex, pattern.flags);
      return (text) => regex.test(squash(text));
    } catch (error) {
      throw new Problem("usage", String(error));
    }
  }
  /** @param {string} text */
  const fold = (text) =>
    squash(text)
      .normalize()
      .replace(/[\u00AD\u200B]/g, "");
  const wanted = pattern.exact ? fold(pattern.text) : fold(pattern.text).toLowerCase();
  return pattern.exact
    ? (text) => fold(text) === wanted
    : (text) => fold(text).toLowerCase().includes(wanted);
}

/** @type {(element: Element) => string} */
const textOf = untilPageChanges((element) => {
  if (UNREAD_TAGS.has(element.localName) || element instanceof HTMLTextAreaElement) return "";
  if (element instanceof HTMLInputElement)
    return /^(button|reset|submit)$/.test(element.type) ? element.value : "";
  let text = "";
  for (const child of childrenOf(element)) {
    if (child instanceof Text) text += isEchoOfSecret(child) ? "" : child.data;
    else if (child instanceof Element)
      text += SEPARATE_TAGS.test(child.localName) ? ` ${textOf(child)} ` : textOf(child);
  }
  return text;
});

/** The smallest elements that hold the text. @param {Element} scope @param {Pattern} pattern */
function byText(scope, pattern) {
  const matches = matcher(pattern);
  const mayHold = "regex" in pattern ? () => true : matcher({ text: pattern.text, exact: false });
  /** @type {Element[]} */
  const found = [];
  /** @param {Element} element */
  const search = (element) => {
    if (!mayHold(textOf(element))) return;
    const before = found.length;
    const children = [...childrenOf(element)];
    for (const child of children) if (child instanceof Element) search(child);
    const ownText = () => children.some((child) => child instanceof Text && matches(child.data));
    if (
      textOf(element) &&
      (found.length === before ? matches(textOf(element)) || ownText() : ownText())
    )
      found.push(element);
  };
  search(scope);
  return found;
}

/**
 * Matches a selector whose parts may lie in different shadow roots.
 * @param {Element} element
 * @param {string} selector
 * @returns {boolean}
 */
function matchesAcrossRoots(element, selector) {
  if (element.matches(selector)) return true;
  const root = element.getRootNode();
  if (!(root instanceof ShadowRoot) || /[,"'(]/.test(selector)) return false;
  const parts = selector.trim().split(/(?<![>+~\s])\s+(?![>+~\s])/);
  return parts.some(
    (_, at) =>
      at > 0 &&
      element.matches(parts.slice(at).join(" ")) &&
      nearest(root.host, (outer) => matchesAcrossRoots(outer, parts.slice(0, at).join(" "))),
  );
}

/** @param {Element | Document} scope @param {string} selector */
function byCss(scope, selector) {
  try {
    const relative = /^\s*[>+~]/.test(selector) ? `:scope ${selector}` : selector;
    const light = new Set(scope.querySelectorAll(relative));
    const root = scope instanceof Document ? scope : scope.getRootNode();
    return descendants(scope).filter(
      (element) =>
        light.has(element) ||
        (element.getRootNode() !== root && matchesAcrossRoots(element, relative)),
    );
  } catch {
    throw new Problem("usage", "it is not a ref, valid CSS, text=…, role=… or xpath=…");
  }
}

/** @param {Element | Document} scope @param {string} path */
function byXPath(scope, path) {
  try {
    const relative = scope instanceof Element && path.startsWith("/") ? `.${path}` : path;
    const result = document.evaluate(relative, scope, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return Array.from({ length: result.snapshotLength }, (_, at) => result.snapshotItem(at)).filter(
      (node) => node instanceof Element,
    );
  } catch {
    throw new Problem("usage", "it is not an XPath expression that gives elements");
  }
}

/**
 * @type {WeakMap<Element, {role: string, name: string, ownName: string}>} What a snapshot printed,
 *   where Chrome's role or name is not the one that we work out from the markup.
 */
const printedNames = new WeakMap();

/** @param {{id: number, role: string, name: string}[]} printed */
function rememberNames(printed) {
  for (const { id, role, name } of printed) {
    const element = liveNode(id);
    if (element instanceof Element)
      printedNames.set(element, { role, name, ownName: nameOf(element) });
  }
}

/** What was printed of an element, unless it has been renamed since. @param {Element} element */
function printedAs(element) {
  const printed = printedNames.get(element);
  return printed && printed.ownName === nameOf(element) ? printed : undefined;
}

/** Whether a snapshot would list it. @param {Element} element */
function isExposed(element) {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  // The options of a closed select are not drawn.
  if (element instanceof HTMLOptionElement)
    return !!element.closest("select")?.checkVisibility({ visibilityProperty: true });
  const isBehindLabel =
    element.matches("[type=checkbox], [type=radio], [type=file]") &&
    !!known.get(ids.get(element) ?? 0)?.identity &&
    labelsOf(element).some(isVisible);
  return isBehindLabel || isVisible(element);
}

/**
 * @param {Element | Document} scope
 * @param {Step} step
 * @param {Element[]} [candidates] For a role: all that may have it, where that is known.
 * @returns {Element[]}
 */
function below(scope, step, candidates) {
  const top = scope instanceof Element ? scope : (document.body ?? document.documentElement);
  switch (step.step) {
    case "css":
      return byCss(scope, step.selector);
    case "xpath":
      return byXPath(scope, step.selector);
    case "any": {
      const found = new Set(step.alternatives.flatMap((steps) => evaluateSteps(steps, scope)));
      return descendants(scope).filter((element) => found.has(element));
    }
    case "text":
      return top ? byText(top, step.pattern) : [];
    case "label":
    case "named": {
      const matches = matcher(step.pattern);
      const named = step.step === "named";
      const others = ["alt", "title", "placeholder"];
      /** @param {Element} element */
      const names = (element) =>
        named
          ? others
              .map((name) => element.getAttribute(name))
              .concat(isSensitive(element) || !isTextField(element) ? [] : element.value)
          : [];
      const candidates = descendants(scope).filter((element) =>
        element.matches(
          `[aria-label], [aria-labelledby], ${FIELD_SELECTOR}, button${named ? ", [alt], [title]" : ""}`,
        ),
      );
      const labelled = candidates.filter((element) =>
        [labelText(element), ...names(element)].some((name) => name && matches(name)),
      );
      return named && top ? [...byText(top, step.pattern), ...labelled] : labelled;
    }
    case "attribute": {
      const matches = matcher(step.pattern);
      return descendants(scope).filter(
        (element) =>
          element.hasAttribute(step.name) && matches(element.getAttribute(step.name) ?? ""),
      );
    }
    case "role": {
      const matches = step.name && matcher(step.name);
      /** @param {Element} element */
      const inState = (element) =>
        Object.entries(step.states).every(
          ([state, wanted]) =>
            (Reflect.get(statesOf(element, step.role), state) ?? false) === wanted,
        );
      const modal = step.role === "dialog" ? rolelessModal() : null;
      /** @param {Element} element */
      const fits = (element) => {
        const printed = printedAs(element);
        if (printed?.role === step.role && (!matches || matches(printed.name))) return true;
        if (roleOf(element) !== step.role && element !== modal) return false;
        return !matches || matches(nameOf(element, step.role));
      };
      return (candidates ?? descendants(scope)).filter(
        (element) => fits(element) && isExposed(element) && inState(element),
      );
    }
    default:
      return [];
  }
}

/** @param {Step[]} steps @param {Element | Document} scope @returns {Element[]} */
function evaluateSteps(steps, scope) {
  let found = [scope];
  for (const step of steps) {
    const elements = () => found.filter((each) => each instanceof Element);
    if (step.step === "nth")
      found = found.slice(step.index).slice(0, step.index < -found.length ? 0 : 1);
    else if (step.step === "visible")
      found = elements().filter((element) => isVisible(element) === step.wanted);
    else if (step.step === "has")
      found = elements().filter(
        (element) => evaluateSteps(step.steps, element).length > 0 === step.wanted,
      );
    else if (step.step === "is") {
      const others = new Set(evaluateSteps(step.steps, document));
      found = elements().filter((element) => others.has(element) === step.wanted);
    } else if (step.step === "has_text") {
      const matches = matcher(step.pattern);
      found = elements().filter((element) => matches(textOf(element)) === step.wanted);
    } else found = [...new Set(found.flatMap((outer) => below(outer, step)))];
  }
  return found.filter((each) => each instanceof Element);
}

/** @param {Element} element @param {Step | undefined} last The step that found it. */
function isSeenMatch(element, last) {
  return last && "pattern" in last && !CONTROL_ROLES.has(roleOf(element))
    ? isLegible(element)
    : isVisible(element) || labelsOf(element).some(isVisible);
}

/** @param {Step[]} steps @param {number | null} within */
function matching(steps, within) {
  const found = evaluateSteps(steps, within ? elementOf(within) : document);
  const last = steps.at(-1);
  /** @param {Element} element */
  const seen = (element) => isSeenMatch(element, last);
  return { found, seen, last };
}

/**
 * The matches, and which of them can be seen.
 * @param {Step[]} steps
 * @param {number | null} within
 * @param {number} most
 */
function query(steps, within, most) {
  const { found, seen, last } = matching(steps, within);
  const visible = found.filter(seen);
  // "Save" means the button of that name, though "Save and continue" holds the word too.
  const pattern =
    last?.step === "role"
      ? last.name
      : last?.step === "text" || last?.step === "label"
        ? last.pattern
        : null;
  const whole = pattern && "text" in pattern && squash(pattern.text).toLowerCase();
  /** @param {Element} element */
  const isWhole = (element) =>
    (last?.step === "text" ? [textOf(element)] : [nameOf(element), printedAs(element)?.name]).some(
      (text) => squash(text ?? "").toLowerCase() === whole,
    );
  const exact = whole && visible.length > 1 ? visible.filter(isWhole) : [];
  // Small results are about to be acted on, so they are taken as they stand now.
  const identify = found.length <= 20 ? shownId : idOf;
  return {
    all: found.slice(0, most).map(identify),
    visible: visible.slice(0, most).map(identify),
    lastVisible: visible.length ? identify(visible[visible.length - 1]) : null,
    visibleCount: visible.length,
    exact: exact.length === 1 ? shownId(exact[0]) : null,
  };
}

/**
 * The controls and headings whose names or attributes share most with what was asked for.
 * @param {string} wanted
 */
function nearMisses(wanted) {
  /** @param {string} text */
  const pairsOf = (text) =>
    new Set(
      text
        .toLowerCase()
        .match(/[\p{L}\p{N}]+/gu)
        ?.flatMap((word) => [...word].map((_, at) => ` ${word}`.slice(at, at + 2))),
    );
  const asked = pairsOf(wanted);
  /** @param {string | null} text */
  const likeness = (text) => {
    const pairs = pairsOf(text ?? "");
    return (2 * pairs.intersection(asked).size) / (pairs.size + asked.size || 1);
  };
  const candidates = descendants(document).filter(
    (element) =>
      element.hasAttribute("id") ||
      CONTROL_ROLES.has(roleOf(element)) ||
      roleOf(element) === "heading",
  );
  const scored = candidates.slice(0, 3000).map((element) => {
    return {
      element,
      score: Math.max(
        ...[
          labelOf(element),
          element.getAttribute("id"),
          element.getAttribute("name"),
          element.getAttribute("class"),
        ].map(likeness),
      ),
    };
  });
  const close = scored
    .filter(({ element, score }) => score >= 0.4 && isVisible(element))
    .sort((a, b) => b.score - a.score);
  return close.slice(0, 4).map(({ element }) => mention(element));
}

/** @param {number[]} found */
function mentionAll(found) {
  return found.map((id) => {
    const element = elementOf(id);
    return { ...mention(element), context: found.length > 1 ? contextOf(element) : undefined };
  });
}
