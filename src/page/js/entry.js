// The one way in from Rust: `call(name, args)` runs an operation and answers in JSON.

/** @param {number} id */
function isShown(id) {
  const element = liveNode(id);
  return element instanceof Element && isLegible(element);
}

/** @param {Element} [element] */
function adopt(element) {
  return element && shownId(element);
}

/** @param {number} id Zero stands for the document. */
function check(id) {
  return id ? mention(elementOf(id)) : { role: "document" };
}

function ownOrigin() {
  return window.origin;
}

/** @type {Record<string, (...args: any[]) => unknown>} */
const operations = {
  absoluteAddress,
  acceptsDrop,
  adopt,
  adoptClosedRoots,
  afterBlur,
  afterPress,
  aim,
  attention,
  beginAction,
  beginApproach,
  beginFile,
  beginTyping,
  blocksAround,
  blurFilled,
  blurFocused,
  changedElsewhere,
  check,
  checkFill,
  checkKeys,
  checkUpload,
  chooseOptions,
  confirmAim,
  controlAt,
  dismisser,
  dropFiles,
  endAction,
  endGesture,
  endTyping,
  expectAnswer,
  expectsNativeDrag,
  extendFile,
  fieldOf,
  fieldText,
  focusHolder,
  focusOn,
  giveFiles,
  holdsSecret,
  isLoaded,
  isOpen,
  isShown,
  locate,
  mainContent,
  markListening,
  matchOptions,
  mayBeDropZone,
  measurePerformance,
  mentionAll,
  missedAlerts,
  nearMisses,
  needsBlur,
  nextChange,
  nextFrame,
  outline,
  ownOrigin,
  pageMetrics,
  pageReacted,
  pageState,
  pickerHolds,
  pickerOption,
  pickerSurface,
  pointsFromFrame,
  propertiesOf,
  query,
  reachOfKeys,
  reachOfPress,
  readAddress,
  readBack,
  resumeAction,
  saveAddress,
  scrollBox,
  sensitiveZones,
  settle,
  setValue,
  sourceOf,
  tableOf,
  takenFiles,
  takesMany,
  throughFrame,
  visibleCorners,
  walk,
  watchFileInput,
  zonesOf,
};

const entry = {
  /**
   * @param {string} name
   * @param {unknown[]} args
   * @param {Node[]} nodes Handles, which JSON cannot carry.
   */
  async call(name, args, ...nodes) {
    recordChanges(observer.takeRecords());
    try {
      return JSON.stringify({ value: (await operations[name](...args, ...nodes)) ?? null });
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return JSON.stringify({
        problem: { kind: error.kind, message: error.message, nodes: error.nodes.map(mention) },
      });
    }
  },
  strangers,
  /** @param {number[]} wanted Zero stands for the document. */
  nodes: (wanted) => wanted.map((id) => (id ? liveNode(id) : document)),
};
