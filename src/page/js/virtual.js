// Lists and grids that draw only the part in view, and long readings that scroll through them.

/** How long a list is given to draw what was scrolled into view. */
const LONGEST_DRAW_MS = 1500;

/**
 * @type {{steps: AsyncGenerator<void, void>, finish: () => unknown} | null} A reading that takes
 *   several calls. Between them the caller minds the time limit and waits for the page's requests.
 */
let longReading = null;

/** Does one step, and says whether there are more. */
async function readOn() {
  return !!longReading && !(await longReading.steps.next()).done;
}

/** Gives what has been read so far, and puts the page back. */
async function endReading() {
  const reading = longReading;
  longReading = null;
  return reading?.finish();
}

/** The part of the view in which a box shows its content. @param {Element} box */
function viewOf(box) {
  if (box === document.scrollingElement) return { top: 0, bottom: innerHeight };
  const top = box.getBoundingClientRect().top + box.clientTop;
  return { top, bottom: top + box.clientHeight };
}

/** @param {Element} box @param {ScrollToOptions} place */
async function scrollAndDraw(box, place) {
  box.scrollTo({ ...place, behavior: "instant" });
  await nextFrame();
  recordChanges(observer.takeRecords());
}

/** Says whether it came true in time. @param {() => boolean} isReady @param {number} patience */
async function drawsInTime(isReady, patience) {
  const deadline = performance.now() + patience;
  while (!isReady()) {
    if (performance.now() > deadline) return false;
    await nextFrame();
  }
  return true;
}

/** @param {Element} box */
function isAtEnd(box) {
  return box.scrollTop + box.clientHeight >= box.scrollHeight - 1;
}

/** Some lists hide their overflow, and scroll it by script. @param {Element} box */
function hasMoreBelow(box) {
  return (
    box.clientHeight > 30 &&
    box.scrollHeight > box.clientHeight + 10 &&
    box !== document.documentElement &&
    (box === document.body
      ? scrolls(box)
      : /auto|scroll|hidden/.test(getComputedStyle(box).overflowY))
  );
}

/**
 * The stretches of a box's content in which nothing is drawn, in the view's coordinates.
 * @param {Element} box
 */
function blankStretches(box) {
  const all = descendants(box);
  if (all.length > 8000) return [];
  /** @param {Element} element */
  const isContent = (element) =>
    element.matches("img, svg, canvas, video, iframe, input, textarea") ||
    [...element.childNodes].some((child) => child instanceof Text && child.data.trim());
  const boxes = [box, ...all].filter(isContent).map((element) => element.getBoundingClientRect());
  const drawn = boxes.filter(({ height }) => height).sort((a, b) => a.top - b.top);
  if (drawn.length < 3) return [];
  const start = viewOf(box).top - box.scrollTop;
  const end = start + box.scrollHeight;
  const stretches = [];
  let reached = start;
  for (const { top, bottom } of [...drawn, { top: end, bottom: end }]) {
    if (top - reached > Math.max(200, box.clientHeight / 2))
      stretches.push({ top: reached, bottom: top });
    reached = Math.max(reached, bottom);
  }
  return stretches;
}

/** The boxes that keep room for far more than they draw. */
function findVirtualLists() {
  const boxes = descendants(document).filter((box) => hasMoreBelow(box) && isVisible(box));
  /** @param {Element} box @param {number} screens */
  const keepsRoom = (box, screens) =>
    blankStretches(box).some(({ top, bottom }) => bottom - top > screens * box.clientHeight);
  const lists = boxes.filter((box) => keepsRoom(box, 0.5));
  const page = document.scrollingElement;
  return page && keepsRoom(page, 3) ? [...lists, page] : lists;
}

function hasVirtualList() {
  return findVirtualLists().length > 0;
}

/**
 * Begins to scroll through each virtual list, until the steps match. A list with a match is left
 * there, and the others are put back.
 * @param {Step[]} steps
 */
function beginListSearch(steps) {
  const lists = findVirtualLists();
  const places = new Map(lists.map((list) => [list, list.scrollTop]));
  const outcome = { isFound: false, isComplete: false };
  let hasGaps = false;
  /** @param {Element} list */
  async function* search(list) {
    const blankInView = () => {
      const view = viewOf(list);
      return blankStretches(list).some(
        ({ top, bottom }) =>
          Math.min(bottom, view.bottom) - Math.max(top, view.top) > list.clientHeight / 2,
      );
    };
    for (let top = 0; ;) {
      await scrollAndDraw(list, { top });
      if (!(await drawsInTime(() => !blankInView(), hasGaps ? 50 : LONGEST_DRAW_MS)))
        hasGaps = true;
      yield;
      const { found, seen } = matching(steps, null);
      if (found.some(seen)) return true;
      if (isAtEnd(list) || list.scrollTop < top - 1) return false;
      const view = viewOf(list);
      const blank = blankStretches(list).find((stretch) => stretch.bottom > view.bottom);
      const drawnBelow = blank ? blank.top - view.top : 0;
      top = list.scrollTop + Math.max(drawnBelow - 20, 0.8 * list.clientHeight);
    }
  }
  async function* searchAll() {
    for (const list of lists) {
      outcome.isFound = yield* search(list);
      if (outcome.isFound) {
        places.delete(list);
        matching(steps, null).found[0]?.scrollIntoView({ block: "nearest", behavior: "instant" });
        await nextFrame();
        return;
      }
    }
    outcome.isComplete = !hasGaps;
  }
  const finish = async () => {
    for (const [list, top] of places) await scrollAndDraw(list, { top });
    return outcome;
  };
  longReading = { steps: searchAll(), finish };
}
