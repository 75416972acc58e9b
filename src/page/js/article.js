// Finds a page's main content, and what lies beside it in the same box.

/** @type {[string, RegExp][]} By the words of an id, a class or a label. */
const BESIDE_ARTICLE = [
  ["comments", /(^|[\s_-])(comments|comment[_-]?(list|section|area|form)|responses)($|[\s_-])/i],
  ["share buttons", /(^|[\s_-])(share|sharing|share[_-]?(bar|buttons)|social)($|[\s_-])/i],
  ["related links", /(^|[\s_-])(related|recommended|read[_-]?next|more[_-]stories)($|[\s_-])/i],
];

/** @type {Set<Element>} What the last call of `mainContent` found to leave out. */
let besideArticle = new Set();

/**
 * The one article of a page, among comments or teasers that are articles too.
 * @param {ParentNode} main
 */
function mainArticle(main) {
  const articles = outermost([...main.querySelectorAll("article")].filter(isVisible));
  if (articles.length === 1) return articles[0];
  const titled = articles.filter((article) => article.querySelector("h1"));
  if (titled.length !== 1) return undefined;
  const { length } = textOf(titled[0]);
  const others = articles.filter((article) => article !== titled[0]);
  /** @param {Element} article */
  const isMinor = (article) => textOf(article).length < length / 3 || nearest(article, kindBeside);
  return others.every(isMinor) ? titled[0] : undefined;
}

/** What a box is, if it is no part of an article. @param {Element} box */
function kindBeside(box) {
  if (!/^(aside|div|footer|form|nav|ol|section|ul)$/.test(box.localName)) return undefined;
  const words = ["id", "class", "aria-label"].map((name) => box.getAttribute(name)).join(" ");
  const kind = BESIDE_ARTICLE.find(([, pattern]) => pattern.test(words))?.[0];
  if (!kind || box.closest("pre, code") || box.querySelector("h1")) return undefined;
  if (kind === "comments") return kind;
  // A section on "related work" or "market share" is prose, and a bar of links is not.
  const links = [...box.querySelectorAll("a, button")];
  const linked = links.reduce((sum, link) => sum + squash(textOf(link)).length, 0);
  return links.length && squash(textOf(box)).length < 2 * linked + 40 ? kind : undefined;
}

/** The element to read, and the kinds of thing in it that a reading of the article leaves out. */
function mainContent() {
  const [main] = inAllRoots("main, [role=main]").filter(isVisible);
  const article = mainArticle(main ?? document);
  const boxes = article ? [...article.querySelectorAll("[id], [class], [aria-label]")] : [];
  besideArticle = new Set(outermost(boxes.filter((box) => kindBeside(box) && isVisible(box))));
  const content = article ?? main ?? document.body ?? document.documentElement;
  return { id: idOf(content), leftOut: [...new Set([...besideArticle].map(kindBeside))] };
}

/** Why an element gives no text. @param {number} id */
function whyEmpty(id) {
  const element = elementOf(id);
  if (element !== document.body && textOf(document.body ?? element).trim()) return "elsewhere";
  if (element.querySelector("canvas, img, svg, video, embed")) return "pictures";
  return "blank";
}
