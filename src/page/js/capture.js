// Where things are, for screenshots; and what an element offers to download.

/** @param {Element} element @returns {Point[]} Its four corners. */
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
  return hidden
    .filter((element) => element.checkVisibility({ visibilityProperty: true }))
    .flatMap(cornersOf);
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
