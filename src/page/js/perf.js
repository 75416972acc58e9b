// The page's Web Vitals and timings, from the entries that its own PerformanceObserver would get.

/**
 * @typedef {PerformanceEntry & {value: number, hadRecentInput: boolean, interactionId: number}}
 *   Vital
 */

const SLOWEST_RESOURCES = 5;
/** INP passes over one slow interaction in this many. */
const INTERACTIONS_PER_OUTLIER = 50;

/**
 * Shifts less than a second apart, for five seconds at most, are one burst. CLS is the worst burst.
 */
const shifts = { worst: 0, sum: 0, first: -Infinity, last: -Infinity };
/** @type {Map<number, number>} The duration of each of the slowest interactions. */
const interactions = new Map();

/** @param {PerformanceEntryList} entries */
function noteVitals(entries) {
  for (const entry of /** @type {Vital[]} */ (entries)) {
    if (entry.interactionId) {
      interactions.set(
        entry.interactionId,
        Math.max(entry.duration, interactions.get(entry.interactionId) ?? 0),
      );
      if (interactions.size > 100)
        interactions.delete([...interactions].reduce((a, b) => (b[1] < a[1] ? b : a))[0]);
    } else if (entry.entryType === "layout-shift" && !entry.hadRecentInput) {
      const at = entry.startTime;
      if (at - shifts.last >= 1000 || at - shifts.first >= 5000)
        Object.assign(shifts, { sum: 0, first: at });
      shifts.sum += entry.value;
      Object.assign(shifts, { last: at, worst: Math.max(shifts.worst, shifts.sum) });
    }
  }
}

// Chrome's own buffers hold only the first 150 shifts, and no interaction under 104 ms.
const vitals = new PerformanceObserver((list) => noteVitals(list.getEntries()));
for (const type of window === window.top ? ["layout-shift", "event", "first-input"] : []) {
  vitals.observe(
    /** @type {PerformanceObserverInit} */ ({ type, buffered: true, durationThreshold: 16 }),
  );
}

/** @param {string} type */
function bufferedEntries(type) {
  const reader = new PerformanceObserver(() => {});
  reader.observe({ type, buffered: true });
  const entries = reader.takeRecords();
  reader.disconnect();
  return entries;
}

async function measurePerformance() {
  // An entry is made once its frame has been presented.
  await nextFrame();
  await nextFrame();
  noteVitals(vitals.takeRecords());
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (bufferedEntries("navigation"));
  const resources = /** @type {PerformanceResourceTiming[]} */ (bufferedEntries("resource"));
  const durations = [...interactions.values()].sort((a, b) => b - a);
  const count = Number(Reflect.get(performance, "interactionCount") ?? durations.length);
  return {
    ttfb: load?.responseStart || null,
    fcp: bufferedEntries("paint").find((paint) => paint.name === "first-contentful-paint")
      ?.startTime,
    lcp: bufferedEntries("largest-contentful-paint").at(-1)?.startTime,
    cls: shifts.worst,
    inp: durations[Math.min(durations.length - 1, Math.floor(count / INTERACTIONS_PER_OUTLIER))],
    dom_content_loaded: load?.domContentLoadedEventEnd || null,
    load: load?.loadEventEnd || null,
    slowest: resources
      .sort((a, b) => b.duration - a.duration)
      .slice(0, SLOWEST_RESOURCES)
      .map(({ name, duration, encodedBodySize }) => ({
        url: name,
        ms: duration,
        bytes: encodedBodySize,
      })),
  };
}
