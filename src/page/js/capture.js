// Where things are, for screenshots; and what an element offers to download.

/** @param {Element | Range} element @returns {Point[]} Its four corners. */
function cornersOf(element) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  return [
    { x: left, y: top },
    { x: right, y: top },
    { x: right, y: bottom },
    { x: left, y: bottom },
  ];
}

/** @param {number} id @param {boolean} reveal */
function locate(id, reveal) {
  const element = elementOf(id);
  requireVisible(element);
  if (reveal)
    surfaceOf(element).scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  return cornersOf(surfaceOf(element));
}

/**
 * The corners of every field whose content must not be seen, and of every frame but those that were
 * asked themselves.
 * @param {number[]} asked
 */
function sensitiveZones(asked) {
  /** @param {Element} element */
  const isUnknownFrame = (element) =>
    element.matches("iframe, frame") && !asked.includes(idOf(element)) && isLegible(element);
  const hidden = descendants(document).filter(
    (element) => isSensitive(element) || isUnknownFrame(element),
  );
  const echoes = [...echoesOfSecrets(document)].flatMap((text) => parentOf(text) ?? []);
  return [...hidden, ...echoes]
    .filter((element) => element.checkVisibility({ visibilityProperty: true }))
    .flatMap(cornersOf);
}

/**
 * What each field and each block of text shows. The caller looks for secrets in it, so that no
 * secret is sent to a page that does not have it.
 * @returns {[number, string][]}
 */
function shownTexts() {
  /** @type {Map<Element, string>} */
  const texts = new Map();
  /** @param {Element} element @param {Element} block */
  const collect = (element, block) => {
    const { display } = getComputedStyle(element);
    if (display === "none" || UNREAD_TAGS.has(element.localName)) return;
    if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
      texts.set(element, element.value || element.placeholder);
      return;
    }
    const holder = display === "inline" || display === "contents" ? block : element;
    for (const child of childrenOf(element)) {
      if (child instanceof Element) collect(child, holder);
      else if (child instanceof Text) texts.set(holder, (texts.get(holder) ?? "") + child.data);
    }
  };
  if (document.documentElement) collect(document.documentElement, document.documentElement);
  return [...texts].flatMap(([element, text]) => (text.trim() ? [[idOf(element), text]] : []));
}

/** The corners of elements with their text, which may overflow them. @param {number[]} wanted */
function textZones(wanted) {
  return wanted.flatMap((id) => {
    const element = liveNode(id);
    if (!(element instanceof Element)) return [];
    const content = new Range();
    content.selectNodeContents(element);
    return [...cornersOf(element), ...(element.firstChild ? cornersOf(content) : [])];
  });
}

/**
 * The corners of those of the elements that can be seen, for labelling them.
 * @param {number[]} wanted
 */
function zonesOf(wanted) {
  return wanted.map((id) => {
    const element = liveNode(id);
    return element instanceof Element && isVisible(surfaceOf(element))
      ? cornersOf(surfaceOf(element))
      : [];
  });
}

function pageMetrics() {
  const page = document.scrollingElement ?? document.documentElement;
  const [fullWidth, fullHeight] = [
    Math.max(page?.scrollWidth ?? 0, innerWidth),
    Math.max(page?.scrollHeight ?? 0, innerHeight),
  ];
  return {
    x: scrollX,
    y: scrollY,
    width: innerWidth,
    height: innerHeight,
    fullWidth,
    fullHeight,
    pixelRatio: devicePixelRatio,
    scrollBar: innerWidth - (page?.clientWidth ?? innerWidth),
  };
}

/**
 * The address of a picture, a video or a plain link; `null` for something that has to be clicked.
 * @param {number} id
 */
function sourceOf(id) {
  const element = elementOf(id);
  if (element instanceof HTMLImageElement || element instanceof HTMLMediaElement)
    return element.currentSrc || element.src;
  if (element instanceof HTMLEmbedElement) return element.src || null;
  if (element instanceof HTMLObjectElement) return element.data || null;
  if (element instanceof HTMLCanvasElement) return element.toDataURL();
  const link = nearest(element, (outer) => outer instanceof HTMLAnchorElement);
  const plain =
    link instanceof HTMLAnchorElement &&
    !link.hasAttribute("download") &&
    /\.\w{2,5}$/.test(link.pathname) &&
    /^https?:/.test(link.protocol);
  return plain && !/\.(html?|php|aspx?|jsp)$/i.test(link.pathname) ? link.href : null;
}

/** For `blob:` and `data:` addresses, which only the page can read. @param {string} url */
function saveAddress(url) {
  Object.assign(document.createElement("a"), { href: url, download: "" }).click();
}

/** @type {Blob | undefined} */
let beingRead;

/**
 * A part of a `blob:` or `data:` address in base64, with its media type.
 * @param {string} url
 * @param {number} start
 * @param {number} end
 */
async function readAddress(url, start, end) {
  if (!start)
    beingRead = await fetch(url)
      .then((answer) => answer.blob())
      .catch(() => undefined);
  if (!beingRead) throw new Problem("refused", "the page cannot read that address");
  const [reader, { type, size }] = [new FileReader(), beingRead];
  reader.readAsDataURL(beingRead.slice(start, end));
  if (start >= size) beingRead = undefined;
  await new Promise((resolve) => (reader.onloadend = resolve));
  if (reader.error) throw reader.error;
  return [String(reader.result).split(",")[1] ?? "", type];
}

/** @param {string} url */
function absoluteAddress(url) {
  return URL.parse(url, document.baseURI)?.href ?? null;
}
