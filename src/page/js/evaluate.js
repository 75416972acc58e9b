// Runs an agent's JavaScript in the page's own world.

/**
 * `source` is an expression, statements, or a function that is then called with `leading` and
 * `argument`.
 * @param {string} source @param {unknown} argument @param {"page" | "one" | "all"} subject @param
 *   {Element[]} elements
 */
async function evaluateSource(source, argument, subject, ...elements) {
  const globalEval = window.eval;
  const text = source.trim();
  const isLiteral =
    /^(async\s+)?function\b/.test(text) || (/^\{\s*["'\w]+\s*:/.test(text) && text.endsWith("}"));
  const value = globalEval(isLiteral ? `(${text.replace(/;$/, "")})` : text);
  const leading = { page: [], one: [elements[0]], all: [elements] }[subject];
  return asData(
    await (typeof value === "function" ? value(...leading, argument) : value),
    new Set(),
    0,
  );
}

/**
 * Chrome fails on a result that refers to itself, as most elements of a framework do, and turns a
 * date into `{}`.
 * @param {unknown} value @param {Set<unknown>} looped Objects that are being read, or that led back
 *   to one.
 * @param {number} depth @returns {unknown}
 */
function asData(value, looped, depth) {
  if (typeof value === "bigint") return String(value);
  if (typeof value === "function" || typeof value === "symbol") return null;
  if (typeof value !== "object" || !value) return Object.is(value, -0) ? 0 : value;
  if (value instanceof Node) return "ref: <Node>";
  if (value instanceof Window) return "ref: <Window>";
  if (value instanceof Date || value instanceof URL || value instanceof DOMRectReadOnly)
    return value.toJSON();
  if (value instanceof Error) return String(value);
  if (looped.has(value) || depth > 100) {
    // This keeps everything above in the set, so that a tangle is read once and not once for each
    // way into it.
    looped.add({});
    return "ref: <Circular>";
  }
  const size = looped.add(value).size;
  /** @param {unknown} inner */
  const read = (inner) => asData(inner, looped, depth + 1);
  const data = Array.isArray(value)
    ? Array.from(value, read)
    : Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, read(inner) ?? null]));
  if (looped.size === size) looped.delete(value);
  return data;
}
