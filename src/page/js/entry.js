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
  afterChoice,
  afterPress,
  aim,
  attention,
  awaitsHold,
  beforeChoice,
  beginAction,
  beginApproach,
  beginFile,
  beginListSearch,
  beginPicking,
  beginTable,
  beginTap,
  beginTurning,
  beginTyping,
  beginWholePage,
  blocksAround,
  blurFilled,
  blurFocused,
  calendarStep,
  cellEditor,
  changedElsewhere,
  check,
  checkKeys,
  checkUpload,
  chooseOptions,
  closedBranch,
  confirmAim,
  controlAt,
  copyFrom,
  deafStandIn,
  dismisser,
  dispatchClick,
  dropFiles,
  endAction,
  endGesture,
  endReading,
  endTap,
  endTyping,
  endWholePage,
  enterBranch,
  expectAnswer,
  expectsNativeDrag,
  extendFile,
  fieldOf,
  fieldText,
  findOption,
  focusHolder,
  focusOn,
  forgetTyping,
  giveFiles,
  hasVirtualList,
  hiddenInBox,
  holdsQuery,
  holdsSecret,
  inFieldFormat,
  isBeyondPointer,
  isLoaded,
  isShown,
  knownLocale,
  knownTimeZone,
  lastingSelectors,
  loadLazyContent,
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
  nextItems,
  offeredToCreate,
  openClipboardField,
  openedByChoice,
  openingPoint,
  optionMark,
  outline,
  ownOrigin,
  pageMetrics,
  pageReacted,
  pageState,
  panTo,
  pastedText,
  pasteInto,
  pickerDisplay,
  planFill,
  planSegments,
  pointsFromFrame,
  popupState,
  presentTimeZone,
  pressOutside,
  propertiesOf,
  propertyOfSoleMatch,
  query,
  reachOfKeys,
  reachOfPress,
  readAddress,
  readBack,
  readBoxes,
  readCell,
  readDateField,
  readOn,
  readSegments,
  readStepper,
  rememberNames,
  resumeAction,
  saveAddress,
  scrollBox,
  scrollOptions,
  sensitiveZones,
  settle,
  setValue,
  shownTexts,
  showsAsChips,
  sourceOf,
  suggestionsOf,
  takenFiles,
  takesFolder,
  textZones,
  throughFrame,
  timeZoneOfCity,
  unacceptedFile,
  usedFill,
  visibleCorners,
  walk,
  walkOn,
  watchFileInput,
  watchPopups,
  wheelBox,
  wheelPosition,
  whyEmpty,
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
