// Reads part of a document in order, until a budget is spent, so that the cost follows what is
// shown.

/**
 * @typedef {object} WalkOrder
 * @property {number | null} root Read only this element.
 * @property {number | null} start Skip what comes before this node.
 * @property {number} offset How far into `start`, if it is text.
 * @property {number} budget In characters. The rendering is never shorter than the walk's own
 *   count.
 * @property {number} textWeight What a character of plain text counts for.
 * @property {boolean} urls
 * @property {boolean} prose Keep text even where a name repeats it.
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
 */

const TEXT_CHUNK = 2000;
const DEEPEST_NESTING = 2000;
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
  "canvas",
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
  /** @param {WalkOrder} order */
  constructor(order) {
    this.order = order;
    /** @type {Item[]} */
    this.items = [];
    /** @type {Map<Node, number>} */
    this.passed = new Map();
    /** @type {Map<string, [Item, Element][]>} */
    this.namesakes = new Map();
    this.spent = 0;
    this.cut = false;
    this.start = liveNode(order.start);
    this.above = new Set(this.start ? lineage(this.start) : []);
    this.focused = document.hasFocus() ? focusedElement() : null;
  }

  /** @param {Element} root */
  run(root) {
    if (this.start && !this.above.has(root)) this.start = undefined;
    const pointer = getComputedStyle(parentOf(root) ?? root).cursor === "pointer";
    this.visit(
      root,
      {
        depth: 0,
        mute: false,
        faded: false,
        pointer,
        inControl: false,
        inTarget: false,
        sizeless: false,
        inRow: false,
        mark: undefined,
        clipped: 0,
      },
      0,
      false,
    );
    for (const twins of this.namesakes.values()) {
      // Links of one name to one place need no telling apart.
      const places = new Set(
        twins.map(
          ([, element]) =>
            element.getAttribute("href")?.replace(/^(#|javascript:.*)$/, "") || element,
        ),
      );
      for (const [item, element] of twins)
        if (places.size > 1 || known.get(item.id)?.identity?.hasTwin)
          item.context = contextOf(element);
      // Words that they all share tell none apart, unless from twins that are not shown.
      if (
        twins.every(
          ([item]) =>
            item.context === twins[0][0].context && !known.get(item.id)?.identity?.hasTwin,
        )
      )
        for (const [item] of twins) delete item.context;
    }
  }

  /**
   * @param {Node} node
   * @param {Surroundings} around
   * @param {number} nesting
   * @param {boolean} pre
   */
  visit(node, around, nesting, pre) {
    const offset = node === this.start ? this.order.offset : 0;
    if (node === this.start) this.start = undefined;
    else if (this.start && !this.above.has(/** @type {Element} */ (node))) return;
    if (node instanceof Text) this.readText(node, around, offset, pre);
    else if (
      node instanceof Element &&
      nesting < DEEPEST_NESTING &&
      !UNREAD_TAGS.has(node.localName)
    )
      this.readElement(node, around, nesting);
  }

  /**
   * Whether the budget is spent; if so, says where to go on.
   * @param {Node} node
   * @param {number} depth
   */
  stopsAt(node, depth, offset = 0) {
    if (!this.cut && !this.start && this.spent > this.order.budget) {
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
    if (around.sizeless) return;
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
      this.spent += squash(text).length * this.order.textWeight;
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

  /** @param {Element} element @param {Surroundings} around @param {number} nesting */
  readElement(element, around, nesting) {
    const style = getComputedStyle(element);
    const { display } = style;
    const tag = element.localName;
    if (display === "none") return;
    // Each look at a style costs about a microsecond, and most elements are inline ones that cannot
    // overflow.
    const apart = display !== "inline" && display !== "contents";
    const clips = apart && style.overflow !== "visible";
    if (
      (clips && isCollapsed(element, style)) ||
      (apart && around.clipped > 0 && isSlidAway(element))
    )
      return;
    const faded = around.faded || isFaded(element, style);
    if (faded && !around.faded && style.pointerEvents === "none" && tag !== "input") return;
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

    const item = shown ? this.itemFor(element, cursor, clips, around) : null;
    if (item && (!faded || CONTROL_ROLES.has(item.role))) {
      this.add(item, element, around.depth, inline);
      inner.depth++;
      inner.inControl ||=
        CONTROL_ROLES.has(item.role) && !/^(listbox|combobox|treeitem)$/.test(item.role);
      inner.inTarget ||= !!item.clickable && !(clips && scrolls(element));
    }
    inner.sizeless = !inner.inControl && !inner.inTarget && style.fontSize === "0px";
    const namesItsControl = this.readLabel(element, inner);
    inner.mute =
      !shown ||
      (faded && !inner.inControl) ||
      namesItsControl ||
      (around.mute &&
        !around.faded &&
        getComputedStyle(parentOf(element) ?? element).visibility === "visible");

    const before = this.items.length;
    const closed =
      LEAF_TAGS.has(tag) ||
      isEditor(element) ||
      (tag === "select" && item?.role === "combobox") ||
      (apart && style.contentVisibility === "hidden");
    if (!closed) {
      const pre = style.whiteSpaceCollapse !== "collapse";
      const children =
        tag === "details" && !element.hasAttribute("open")
          ? element.querySelectorAll(":scope > summary")
          : childrenOf(element);
      for (let at = 0, count = children.length; at < count && !this.cut; at++)
        this.visit(children[at], inner, nesting + 1, pre);
      this.lookForHiddenContent(
        element,
        inner,
        this.items.length - before < 9 && this.items.slice(before).every((added) => !added.id),
      );
    }
    if (apart) this.addBreak(around.depth, inline);
  }

  /**
   * @param {Element} element
   * @param {string} cursor
   * @param {boolean} clips
   * @param {Surroundings} around
   */
  itemFor(element, cursor, clips, around) {
    let role = roleOf(element);
    if (/^(|list|listitem|paragraph)$/.test(role)) role = messageRoleOf(element) || role;
    const control = CONTROL_ROLES.has(role);
    const scrollable = clips && !isTextField(element) && !isEditor(element) && scrolls(element);
    const pictured =
      /^(img|canvas|video|audio|embed)$/.test(role) &&
      !around.inControl &&
      element.clientWidth > 48 &&
      element.clientHeight > 48;
    const clickable =
      !control &&
      (scrollable ||
        pictured ||
        isClickable(element, cursor, around) ||
        (!around.inControl && isItemOfListeningList(element)));
    // A custom element may have a role that only the accessibility tree knows.
    const custom = !role && element.localName.includes("-") && !around.inControl;
    if (!role && !clickable && !custom) return null;
    const item = itemOf(element, role, control || clickable);
    if (custom) item.ask = true;
    if (item.ask || role === "progressbar" || role === "meter") addValue(item, element);
    if (clickable) item.clickable = true;
    if (role === "alert") passingAlerts.delete(element);
    const marked =
      (control || clickable || role === "listitem") &&
      !item.states &&
      !item.notes &&
      ACTIVE_CLASS.test(element.getAttribute("class") ?? "");
    if (marked) item.notes = ["active"];
    if (scrollable) {
      const share = element.scrollTop / (element.scrollHeight - element.clientHeight);
      item.notes = [...(item.notes ?? []), `scrolled ${Math.round(100 * Math.abs(share))}%`];
    }
    return item;
  }

  /** @param {Item} item @param {Element} element @param {number} depth @param {boolean} inline */
  add(item, element, depth, inline) {
    item.depth = depth;
    if (inline) item.inline = true;
    if (this.start) item.resumed = true;
    if (element === this.focused && item.role !== "iframe") item.focused = true;
    if (this.order.urls && item.role === "link")
      item.url = element instanceof HTMLAnchorElement ? element.href : undefined;
    if (item.role === "iframe") item.spent = this.spent;
    if (item.ask) introduce(element, item.role === "iframe");
    if (CONTROL_ROLES.has(item.role) && item.role !== "option") {
      const label = `${item.role} ${item.name}`;
      if (!this.namesakes.get(label)?.push([item, element]))
        this.namesakes.set(label, [[item, element]]);
      this.spent += this.order.prose ? 0 : 20 + (element.firstChild ? 0 : item.name.length);
    } else if (item.role && !this.order.prose) this.spent += 2 * this.order.textWeight;
    this.spent += item.value?.length ?? 0;
    this.items.push(item);
  }

  /**
   * Says whether the element's text is some control's name. A label also stands in for a control
   * that is hidden behind it.
   * @param {Element} element @param {Surroundings} inner
   */
  readLabel(element, inner) {
    if (this.order.prose) return false;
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
    return !control.matches("[aria-label], [aria-labelledby]");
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

/**
 * @param {WalkOrder} order
 * @param {boolean} isView Whether later changes are placed against this walk.
 */
function walk(order, isView) {
  const root = order.root ? liveNode(order.root) : (document.body ?? document.documentElement);
  if (order.root && !root) throw new Problem("stale", "the element is no longer on the page");
  if (order.root && isView && root instanceof Element && !isVisible(root))
    throw new Problem("stale", "the element is hidden");
  const reading = new Walk(order);
  const lostStart = !!order.start && !reading.start;
  if (root instanceof Element) reading.run(root);
  if (isView) passed = reading.passed;
  return {
    items: reading.items,
    lostStart,
    generation,
    strangers: toIntroduce.map(idOf),
    forgotten: sweep(),
  };
}

/** The elements that the last walk called strangers, as nodes for the protocol to describe. */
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
