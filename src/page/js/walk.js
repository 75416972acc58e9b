// Reads part of a document in order, until a budget is spent, so that the cost follows what is
// shown.

/**
 * @typedef {object} WalkOptions
 * @property {number | null} root Read only this element.
 * @property {number | null} start Skip what comes before this node.
 * @property {number} offset How far into `start`, if it is text.
 * @property {number} budget In characters. The rendering is never shorter than the walk's own
 *   count.
 * @property {number} textWeight What a character of plain text counts for.
 * @property {boolean} urls
 * @property {boolean} prose Keep text even where a name repeats it.
 * @property {boolean} articleOnly Leave out what `mainContent` found beside the article.
 *
 * @typedef {object} Surroundings What an element inherits from the walk above it.
 * @property {number} depth
 * @property {boolean} mute Text is not reported: it is invisible, or a name gives it.
 * @property {boolean} faded
 * @property {boolean} pointer
 * @property {boolean} inControl
 * @property {boolean} inTarget Inside something to click that has no role, and so only its text for
 *   a name.
 * @property {boolean} sizeless The parent's font size is 0. Its child elements may set their own.
 * @property {"struck" | "raised" | undefined} mark What the text's look adds to its meaning.
 * @property {number} clipped How many levels below may be slid out of sight.
 * @property {boolean} inRow Children stand side by side.
 *
 * @typedef {object} OpenElement An element whose children are being read.
 * @property {Element} element
 * @property {Item | null} item
 * @property {Surroundings} inner
 * @property {ArrayLike<Node> | null} children `null` if its inside is not read.
 * @property {number} next The child to read next.
 * @property {boolean} pre
 * @property {number} first Where its children's items begin.
 * @property {{depth: number, soft: boolean} | null} end The break that follows it.
 */

const TEXT_CHUNK = 2000;
const DEEPEST_NESTING = 2000;
/** Long work is done in slices, so that it is not taken for a page that hangs. */
const SLICE_MS = 400;
const UNREAD_TAGS = new Set([
  "datalist",
  "defs",
  "desc",
  "head",
  "metadata",
  "noscript",
  "script",
  "style",
  "symbol",
  "template",
  "title",
]);
const LEAF_TAGS = new Set([
  "audio",
  "embed",
  "frame",
  "iframe",
  "img",
  "input",
  "meter",
  "option",
  "progress",
  "textarea",
  "video",
]);
const BOX_HOSTS = /^(article|aside|blockquote|body|div|footer|header|main|nav|section)$/;
const TEXT_HOSTS = /^(span|p|h[1-6])$/;

/** @type {WeakSet<Node>} Elements that listen for a press. Only the protocol can tell. */
const listening = new WeakSet();
/**
 * @type {WeakSet<Element>} Elements whose protocol id, and with it any closed shadow root, has been
 *   asked for.
 */
const introduced = new WeakSet();
/** @type {Element[]} */
const toIntroduce = [];
/** @type {Map<Node, number>} The nodes that the last walk of a view passed, in order. */
let passed = new Map();

/** @param {Element} element */
function introduce(element, again = false) {
  if (introduced.has(element) && !again) return;
  introduced.add(element);
  toIntroduce.push(element);
}

class Walk {
  /** @param {WalkOptions} options */
  constructor(options) {
    this.options = options;
    /** @type {Item[]} */
    this.items = [];
    /** @type {Map<Node, number>} */
    this.passed = new Map();
    /** @type {Map<string, [Item, Element][]>} */
    this.namesakes = new Map();
    /** @type {OpenElement[]} */
    this.open = [];
    /** @type {Map<Item, Element>} The items that have a ref. */
    this.targets = new Map();
    this.modal = options.prose ? null : rolelessModal();
    this.spent = 0;
    this.cut = false;
    this.start = liveNode(options.start);
    this.above = new Set(this.start ? readingLineage(this.start) : []);
    this.focused = document.hasFocus() ? focusedElement() : null;
  }

  /** Yields often, so that the caller can pause. @param {Element} root */
  *run(root) {
    if (this.start && !this.above.has(root)) this.start = undefined;
    /** @type {Surroundings} */
    const around = {
      depth: 0,
      mute: false,
      faded: false,
      pointer: getComputedStyle(parentOf(root) ?? root).cursor === "pointer",
      inControl: false,
      inTarget: false,
      sizeless: false,
      inRow: false,
      mark: undefined,
      clipped: 0,
    };
    this.visit(root, around, false);
    for (let steps = 1; this.open.length; steps++) {
      const parent = this.open[this.open.length - 1];
      const child = this.cut ? undefined : parent.children?.[parent.next++];
      if (child) this.visit(child, parent.inner, parent.pre);
      else this.leave(parent);
      if (steps % 200 === 0) yield;
    }
    for (const twins of this.namesakes.values()) yield* addContexts(twins);
  }

  /** @param {Node} node @param {Surroundings} around @param {boolean} pre */
  visit(node, around, pre) {
    const offset = node === this.start ? this.options.offset : 0;
    if (node === this.start) this.start = undefined;
    else if (this.start && !this.above.has(/** @type {Element} */ (node))) return;
    if (node instanceof Text) this.readText(node, around, offset, pre);
    else if (
      node instanceof Element &&
      this.open.length < DEEPEST_NESTING &&
      !UNREAD_TAGS.has(node.localName) &&
      node.localName !== "area"
    )
      this.enter(node, around);
  }

  /**
   * Whether the budget is spent; if so, says where to go on.
   * @param {Node} node
   * @param {number} depth
   */
  stopsAt(node, depth, offset = 0) {
    if (!this.cut && !this.start && this.spent > this.options.budget) {
      this.items.push({ depth, id: idOf(node), offset, cut: true });
      this.cut = true;
    }
    return this.cut;
  }

  /** @param {Text} node @param {Surroundings} around @param {number} from @param {boolean} pre */
  readText(node, around, from, pre) {
    this.passed.set(node, this.passed.size);
    if (around.mute) return;
    const { depth } = around;
    const { length } = node;
    const whole = length < TEXT_CHUNK && !from ? node.data : null;
    if (!pre && whole?.trim() === "") return this.addBreak(depth, true);
    if (around.sizeless || isEchoOfSecret(node)) return;
    for (let offset = from; offset < length && !this.stopsAt(node, depth, offset);) {
      const text =
        whole ??
        node.substringData(offset, TEXT_CHUNK + 1).replace(/(?<=[^]{2000})[^\uDC00-\uDFFF]$/, "");
      this.items.push({
        depth,
        id: idOf(node),
        offset: offset || undefined,
        text,
        pre: pre || undefined,
        mark: around.mark,
      });
      this.spent += squash(text).length * this.options.textWeight;
      offset += text.length;
    }
  }

  /** @param {number} depth @param {boolean} soft */
  addBreak(depth, soft) {
    const last = this.items.at(-1);
    if (!last || this.cut || last.depth < depth) return;
    if (last.id === undefined && last.depth === depth) last.soft &&= soft;
    else this.items.push({ depth, soft });
  }

  /** @param {Element} element @param {Surroundings} around */
  enter(element, around) {
    const style = getComputedStyle(element);
    const { display } = style;
    const tag = element.localName;
    if (display === "none") return;
    // Each look at a style costs about a microsecond, and most elements are inline ones that cannot
    // overflow.
    const apart = display !== "inline" && display !== "contents";
    const clips = apart && style.overflow !== "visible";
    if (clips && isCollapsed(element, style) && !isInputBehindDrawnControl(element)) return;
    if (apart && around.clipped > 0 && isSlidAway(element)) return;
    if (apart && isOffCanvas(element, style)) return;
    const faded = around.faded || isFaded(element, style);
    if (faded && !around.faded && style.pointerEvents === "none" && !holdsOnlyInput(element))
      return;
    if (this.options.articleOnly && besideArticle.has(element)) return;
    const isRoot = !this.open.length;
    if (!isRoot && (isLaterPartOfRow(element) || isDispensable(element, style))) return;
    if (this.stopsAt(element, around.depth)) return;
    this.passed.set(element, this.passed.size);
    if (tag === "br") return this.addBreak(around.depth, false);

    const shown = style.visibility === "visible";
    const inline =
      /^(inline|contents|ruby|math)/.test(display) ||
      (around.inRow && !element.matches("p, li, tr, article, section"));
    const { cursor } = style;
    const inner = { ...around };
    inner.faded = faded;
    inner.pointer = cursor === "pointer";
    inner.clipped = clips && clipsSideways(element, style) ? 2 : around.clipped - 1;
    if (style.textDecorationLine.includes("line-through")) inner.mark = "struck";
    else if (
      tag === "sup" &&
      /^[\d+−-]+$/.test(element.textContent ?? "") &&
      !element.querySelector("a")
    )
      inner.mark = "raised";
    if (display !== "contents")
      inner.inRow = /flex$/.test(display) && style.flexDirection.startsWith("row");
    if (apart) this.addBreak(around.depth, inline);

    const repeatsName = !this.options.prose && !isRoot && isNameOfControl(element);
    let item = shown && !repeatsName ? this.itemFor(element, cursor, clips, around) : null;
    if (item && faded && !CONTROL_ROLES.has(item.role)) item = null;
    if (item) {
      if (showsOnHover(element, item.role, faded)) item.onHover = true;
      this.add(item, element, around.depth, inline && element !== this.modal);
      inner.depth++;
      inner.inControl ||=
        CONTROL_ROLES.has(item.role) && !/^(listbox|combobox|treeitem)$/.test(item.role);
      inner.inTarget ||= !!item.clickable && !(clips && scrolls(element));
    }
    inner.sizeless = !inner.inControl && !inner.inTarget && style.fontSize === "0px";
    const namesItsControl = this.readLabel(element, inner) || repeatsName;
    inner.mute =
      !shown ||
      (faded && !inner.inControl) ||
      namesItsControl ||
      (around.mute &&
        !around.faded &&
        getComputedStyle(parentOf(element) ?? element).visibility === "visible");
    if (tag === "img" && shown) this.addAreas(element, item ? inner.depth : around.depth);

    const closed =
      LEAF_TAGS.has(tag) ||
      isEditor(element) ||
      (tag === "select" && item?.role === "combobox") ||
      (tag === "canvas" && !element.querySelector("table, [role], a[href], button, input")) ||
      (apart && style.contentVisibility === "hidden");
    this.open.push({
      element,
      item,
      inner,
      children: closed ? null : childrenToRead(element),
      next: 0,
      pre: !closed && style.whiteSpaceCollapse !== "collapse",
      first: this.items.length,
      end: apart ? { depth: around.depth, soft: inline } : null,
    });
  }

  /** @param {OpenElement} opened */
  leave({ element, item, inner, children, first, end }) {
    this.open.pop();
    if (children) {
      const isEmpty =
        this.items.length - first < 9 && this.items.slice(first).every((added) => !added.id);
      this.lookForHiddenContent(element, inner, isEmpty);
    }
    const isWhole = !this.cut && !item?.resumed && this.open.length > 0;
    if (item && isWhole && !this.options.prose && this.items.length - first < MOST_WRAPPED_ITEMS)
      simplify(item, element, this.items.slice(first), this.targets);
    if (end) this.addBreak(end.depth, end.soft);
  }

  /**
   * @param {Element} element
   * @param {string} cursor
   * @param {boolean} clips
   * @param {Surroundings} around
   */
  itemFor(element, cursor, clips, around) {
    if (element !== this.modal) return walkItemOf(element, cursor, clips, around);
    return { ...itemOf(element, "dialog", true), ask: false, states: { modal: true } };
  }

  /** The links of an image map. @param {Element} image @param {number} depth */
  addAreas(image, depth) {
    for (const area of this.start ? [] : areasOf(image)) {
      this.passed.set(area, this.passed.size);
      this.add({ ...itemOf(area, "link", true), ask: false }, area, depth, false);
    }
  }

  /** @param {Item} item @param {Element} element @param {number} depth @param {boolean} inline */
  add(item, element, depth, inline) {
    item.depth = depth;
    if (inline) item.inline = true;
    if (this.start) item.resumed = true;
    if (element === this.focused && item.role !== "iframe") item.focused = true;
    const isLink = element instanceof HTMLAnchorElement || element instanceof HTMLAreaElement;
    if (this.options.urls && item.role === "link" && isLink) item.url = element.href;
    if (item.clickable || CONTROL_ROLES.has(item.role)) this.targets.set(item, element);
    const mayHoldFrame = item.role === "iframe" || item.role === "embed";
    if (mayHoldFrame) item.spent = this.spent;
    if (item.ask || mayHoldFrame) introduce(element, mayHoldFrame);
    if (CONTROL_ROLES.has(item.role) && item.role !== "option") {
      const label = `${item.role} ${item.name}`;
      if (!this.namesakes.get(label)?.push([item, element]))
        this.namesakes.set(label, [[item, element]]);
      this.spent += this.options.prose ? 0 : 20 + (element.firstChild ? 0 : item.name.length);
    } else if (item.role && !this.options.prose) this.spent += 2 * this.options.textWeight;
    this.spent += item.value?.length ?? 0;
    this.items.push(item);
  }

  /**
   * Says whether the element's text is some control's name. A label also stands in for a control
   * that is hidden behind it.
   * @param {Element} element @param {Surroundings} inner
   */
  readLabel(element, inner) {
    if (this.options.prose) return false;
    if (element.localName === "legend" || element.localName === "caption")
      return !element.parentElement?.matches("[aria-label], [aria-labelledby], [role]");
    const control = element instanceof HTMLLabelElement && element.control;
    if (!control || (element.textContent ?? "").length > 250) return false;
    if (
      !control.checkVisibility({ visibilityProperty: true }) ||
      isCollapsed(control, getComputedStyle(control))
    ) {
      if (
        !control.matches("[type=checkbox], [type=radio], [type=file]") ||
        labelsOf(control)[0] !== element
      )
        return false;
      const item = itemOf(control, roleOf(control), true);
      addValue(item, control);
      this.add(item, control, inner.depth, false);
    }
    if (isMirrorInput(control)) return false;
    if (!control.matches("[aria-label], [aria-labelledby]")) return true;
    return labelText(control).includes(squash(contentName(element, control)));
  }

  /**
   * What a walk of the children cannot find: a closed shadow root, or text that a style sheet
   * generates.
   * @param {Element} element
   * @param {Surroundings} inner
   * @param {boolean} empty
   */
  lookForHiddenContent(element, inner, empty) {
    const tag = element.localName;
    if (shadowOf(element)) return;
    const custom = tag.includes("-");
    if (custom || BOX_HOSTS.test(tag) || (empty && TEXT_HOSTS.test(tag))) {
      // An empty box that takes up room may have been given its root since it was last asked.
      introduce(
        element,
        empty &&
          !element.firstChild &&
          element.scrollHeight > 0 &&
          (custom || element.clientHeight > 0),
      );
    }
    const symbol = empty && !this.cut && tag === "td" && symbolIn(element);
    if (symbol)
      this.items.push({
        depth: inner.depth,
        id: idOf(element.firstElementChild ?? element),
        role: "img",
        name: symbol,
        inline: true,
      });
    const text =
      empty &&
      !inner.mute &&
      !this.cut &&
      generatedText(element, "::before") + generatedText(element, "::after");
    if (text && /[\p{L}\p{N}]/u.test(text))
      this.items.push({ depth: inner.depth, id: idOf(element), text });
  }
}

/** @type {{reading: Walk, steps: Iterator<void>, isView: boolean, generation: number} | null} */
let unfinishedWalk = null;
/** @type {Walk["items"]} What the last walk has not handed over yet. */
let waitingItems = [];
/** All items of a huge page in one answer would take many times their size to read. */
const ITEMS_AT_ONCE = 5000;

/**
 * @param {WalkOptions} options
 * @param {boolean} isView Whether later changes are placed against this walk.
 */
function walk(options, isView) {
  const root = options.root ? liveNode(options.root) : (document.body ?? document.documentElement);
  if (options.root && !root) throw new Problem("stale", "the element is no longer on the page");
  if (options.root && isView && root instanceof Element && !isVisible(root))
    throw new Problem("stale", "the element is hidden");
  if (options.start && !liveNode(options.start))
    throw new Problem("stale", "the place to read on from is no longer on the page");
  const reading = new Walk(options);
  const steps = root instanceof Element ? reading.run(root) : [].values();
  unfinishedWalk = { reading, steps, isView, generation };
  return walkOn();
}

/** Reads for one slice of time. The first items come with the last slice. */
function walkOn() {
  if (!unfinishedWalk) throw new Problem("stale", "the page is no longer being read");
  const { reading, steps, isView, generation } = unfinishedWalk;
  const until = performance.now() + SLICE_MS;
  while (!steps.next().done) {
    if (performance.now() > until)
      return { batch: null, generation, unidentified: toIntroduce.map(idOf), forgotten: [] };
  }
  unfinishedWalk = null;
  if (isView) passed = reading.passed;
  const unidentified = toIntroduce.map(idOf);
  waitingItems = reading.items;
  return { batch: nextItems(), generation, unidentified, forgotten: sweep() };
}

function nextItems() {
  const items = waitingItems.splice(0, ITEMS_AT_ONCE);
  return { items, isLast: !waitingItems.length };
}

/** The elements that the last walk gave as unidentified, as nodes for the protocol to describe. */
function strangers() {
  return toIntroduce.splice(0);
}

/** @param {ShadowRoot[]} roots */
function adoptClosedRoots(...roots) {
  for (const root of roots) closedRoots.set(root.host, root);
  // What was worked out about their hosts no longer holds.
  generation++;
}

/** @param {Node[]} nodes */
function markListening(...nodes) {
  for (const node of nodes) listening.add(node);
}
