// Runs an agent's JavaScript.

/** @param {Natives} natives */
function makeEvaluator({ apply, method, Set }) {
  const { Date, DOMRectReadOnly, Error, Node, RegExp, String, URL, Window } = window;
  const globalEval = window.eval;
  const { isArray } = Array;
  const { is, keys } = Object;
  const exec = method(RegExp.prototype.exec);
  const dateAsText = method(Date.prototype.toISOString);
  const timeOf = method(Date.prototype.getTime);
  const urlAsText = method(URL.prototype.toJSON);
  const rectAsData = method(DOMRectReadOnly.prototype.toJSON);

  /**
   * Chrome fails on a result that refers to itself, as most elements of a framework do, and turns a
   * date into `{}`.
   * @param {any} value
   * @param {Set<unknown>} looped Objects that are being read, or that led back to one.
   * @param {number} depth
   * @returns {unknown}
   */
  function asData(value, looped, depth) {
    if (typeof value === "bigint") return String(value);
    if (typeof value === "function" || typeof value === "symbol") return null;
    if (typeof value !== "object" || !value) return is(value, -0) ? 0 : value;
    if (value instanceof Node) return "ref: <Node>";
    if (value instanceof Window) return "ref: <Window>";
    if (value instanceof Date) return is(timeOf(value), NaN) ? null : dateAsText(value);
    if (value instanceof URL) return urlAsText(value);
    if (value instanceof DOMRectReadOnly) return rectAsData(value);
    if (value instanceof Error) return String(value);
    if (looped.has(value) || depth > 100) {
      // This keeps everything above in the set, so that a tangle is read once and not once for each
      // way into it.
      looped.add({});
      return "ref: <Circular>";
    }
    const size = looped.add(value).size;
    const names = isArray(value) ? null : keys(value);
    /** @type {any} */
    const data = names ? { __proto__: null } : [];
    for (let at = 0; at < (names ?? value).length; at++) {
      const key = names ? names[at] : at;
      data[key] = asData(value[key], looped, depth + 1) ?? null;
    }
    if (looped.size === size) looped.delete(value);
    return data;
  }

  /** As a statement, a function or an object would be a declaration or a block. */
  const LITERAL = /^\s*((?:async\s+)?function\b[^]*?|\{\s*["'\w]+\s*:[^]*\}(?!;));?\s*$/;

  /**
   * @param {string} source An expression, statements, or a function that is then called.
   * @param {unknown} argument
   * @param {"page" | "one" | "all"} subject What a function is given before `argument`.
   * @param {Element[]} elements
   */
  async function evaluate(source, argument, subject, ...elements) {
    const literal = exec(LITERAL, source);
    let value = globalEval(literal ? `(${literal[1]})` : source);
    if (typeof value === "function") {
      const leading = subject === "one" ? elements[0] : elements;
      value = apply(value, undefined, subject === "page" ? [argument] : [leading, argument]);
    }
    return asData(await value, new Set(), 0);
  }

  return (/** @type {IArguments} */ args) => apply(evaluate, undefined, args);
}
