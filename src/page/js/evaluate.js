// Runs an agent's JavaScript in the page's own world.

/**
 * `source` is an expression, statements, or a function that is then called with `leading` and `argument`.
 * @param {string} source @param {unknown} argument @param {"page" | "one" | "all"} subject @param {Element[]} elements
 */
async function evaluateSource(source, argument, subject, ...elements) {
  const globalEval = window.eval;
  const text = source.trim();
  const isLiteral = /^(async\s+)?function\b/.test(text) || (/^\{\s*["'\w]+\s*:/.test(text) && text.endsWith("}"));
  const value = globalEval(isLiteral ? `(${text.replace(/;$/, "")})` : text);
  if (typeof value !== "function") return value;
  return subject === "page" ? value(argument) : value(subject === "one" ? elements[0] : elements, argument);
}
