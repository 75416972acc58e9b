// Judges the work that cannot be traced to its end: replies, pushes, streams, polls, long timers and
// signs of work. An action that has shown nothing waits for it, and one that has shown its result
// waits only briefly.

/** How long a pause ends an answer that comes in several messages. */
const ANSWER_PAUSE_MS = { typed: 120, pressed: 400, resumed: 1500, longest: 1500 };
/** How long a stream that is still open may be silent beside a result. */
const STREAM_PAUSE_MS = { pressed: 2000, resumed: 10000 };
const SCRIPT_START_MS = 1500;
/** Timers beyond this are session limits and the like, not outcomes on their way. */
const LONGEST_NOTED_TIMER_MS = 30000;

/**
 * @typedef {{kind: "sign" | "job" | "push", what: string}
 *   | {kind: "reply", what: string, replied: boolean}
 *   | {kind: "timer", ms: number}
 *   | {kind: "changing" | "stream" | "poll" | "loop" | "shell"}} Work
 *
 * @typedef {object} Situation
 * @property {number} shownAt When the action last showed something, or zero.
 * @property {boolean} answered It has shown something since its question got a reply.
 * @property {boolean} wantsMore It has shown nothing, although it should.
 */

/** The changes of an answer that comes in several messages. */
let answer = { began: 0, lastAt: 0, longestPause: 0 };

/** @param {Tracked} tracked @param {SettleOrder} order @returns {Situation} */
function situationOf(tracked, order) {
  readChanges(tracked);
  const shownAt = Math.max(results.changedAt, results.enteredAt, order.shownAt);
  const repliedAt = tracked.question ? tracked.question.repliedAt : tracked.heardAt && 1;
  const answered = repliedAt > 0 && shownAt >= repliedAt;
  if (order.loading) return { shownAt, answered, wantsMore: isEmptyShell() };
  return { shownAt, answered, wantsMore: !shownAt && (order.pressed || results.pressed) };
}

/** Whether the page is still drawing what messages bring. */
function isAnswering(
  /** @type {Tracked} */ tracked,
  /** @type {SettleOrder} */ order,
  /** @type {Situation} */ { shownAt, answered },
) {
  // Beside a request, an older poll's answer is no reply unless the change follows it at once.
  if (!answered || (!tracked.question && shownAt - tracked.heardAt > REPLY_TO_CHANGE_MS))
    return false;
  if (answer.began !== results.began) answer = { began: results.began, lastAt: 0, longestPause: 0 };
  if (answer.lastAt) answer.longestPause = Math.max(answer.longestPause, shownAt - answer.lastAt);
  answer.lastAt = shownAt;
  if (order.resumed) return Date.now() - shownAt < ANSWER_PAUSE_MS.resumed;
  const isPress = order.loading || ((order.pressed || results.pressed) && !results.enteredAt);
  const least = isPress ? ANSWER_PAUSE_MS.pressed : ANSWER_PAUSE_MS.typed;
  const pause = Math.min(Math.max(least, 2 * answer.longestPause), ANSWER_PAUSE_MS.longest);
  return Date.now() - shownAt < pause;
}

/** A sign counts only while something is pending that could take it away. */
function signOfWork(
  /** @type {Tracked} */ tracked,
  /** @type {SettleOrder} */ order,
  /** @type {Situation} */ { answered, wantsMore },
) {
  const { question, looping, slowJob, streams, mayBePushed } = tracked;
  const hasOwnWork = !!question || looping || !!slowJob || streams > 0;
  const isPress = order.pressed || results.pressed;
  return newSigns().find(({ strength }) => {
    if (strength === "stop") return !!question || streams > 0;
    // What a page shows on arrival beside its content may be there for good.
    if (order.loading) return wantsMore;
    if (strength === "certain") return true;
    if (wantsMore) return hasOwnWork || mayBePushed;
    if (strength === "doubtful") return isPress && !!question?.expected && !answered;
    const isMoving = Date.now() - progressMovedAt < PROGRESS_STALL_MS;
    return isPress && isMoving && (hasOwnWork || (mayBePushed && tracked.heardAt > 0));
  });
}

/** A large script runs some time after it has arrived, and no event tells. */
function hasFreshScript() {
  const entries = /** @type {PerformanceResourceTiming[]} */ (
    performance.getEntriesByType("resource")
  );
  return entries.some(
    ({ initiatorType, responseEnd }) =>
      initiatorType === "script" && performance.now() - responseEnd < SCRIPT_START_MS,
  );
}

/**
 * What is worth waiting for now.
 * @param {Tracked | null} tracked @param {SettleOrder} order @returns {Work | null}
 */
function awaitedWork(tracked, order) {
  if (order.loading && hasFreshScript() && isEmptyShell()) return { kind: "shell" };
  if (!tracked?.following || (!tracked.alive && !tracked.question && !tracked.heardAt)) return null;
  const now = Date.now();
  const situation = situationOf(tracked, order);
  const { shownAt, answered, wantsMore } = situation;
  const { question, request, slowJob } = tracked;
  const sign = signOfWork(tracked, order, situation);
  if (sign) return { kind: "sign", what: sign.what };

  if (tracked.streams && (!order.loading || wantsMore)) {
    const pause = order.resumed ? STREAM_PAUSE_MS.resumed : STREAM_PAUSE_MS.pressed;
    const lastAt = Math.max(tracked.chunkAt, shownAt, results.began);
    if (wantsMore || now - lastAt < pause) return { kind: shownAt ? "changing" : "stream" };
  }
  if (isAnswering(tracked, order, situation) && !(order.loading && hasContent()))
    return { kind: "changing" };
  if (question && (!answered || wantsMore)) {
    const replied = question.repliedAt > 0;
    const isBrief = now < question.at + question.patience && !(order.loading && hasContent());
    if (wantsMore || isBrief || (order.resumed && !replied && !order.loading))
      return { kind: "reply", what: question.kind, replied };
  }
  if (order.resumed && tracked.looping && !order.loading) {
    if (tracked.polling && shownAt < results.pausedAt) return { kind: "poll" };
    if (now - Math.min(shownAt, tracked.loopChangedAt) < ANSWER_PAUSE_MS.resumed)
      return { kind: "changing" };
  }
  if (!wantsMore) return null;

  if (tracked.polling) return { kind: "poll" };
  if (request && tracked.mayBePushed) return { kind: "push", what: `Sent ${request}` };
  if (slowJob && slowJob.due < now + order.timeLeft) return workOf(slowJob);
  // It may pick up queued work, or be a poll that has not asked yet.
  if (tracked.olderTimerAt && now < tracked.olderTimerAt + RECHECK_MS)
    return { kind: "job", what: "an older timer" };
  return null;
}

/** @param {NonNullable<Tracked["slowJob"]>} job @returns {Work} */
function workOf({ delay, what }) {
  return delay ? { kind: "timer", ms: delay } : { kind: "job", what };
}

/**
 * What the agent must be told of when the wait ends.
 * @param {Tracked | null} tracked @param {SettleOrder} order @returns {Work | null}
 */
function outstandingWork(tracked, order) {
  const awaited = awaitedWork(tracked, order);
  if (awaited || !tracked?.following || order.loading) return awaited;
  const { question, looping, slowJob, streams } = tracked;
  if (!question && !looping && !slowJob && !streams) return null;
  const { shownAt } = situationOf(tracked, order);
  if (question?.expected && !question.repliedAt)
    return { kind: "reply", what: question.kind, replied: false };
  if (streams) return { kind: "stream" };
  if (Date.now() - Math.min(shownAt, tracked.loopChangedAt) < 300) return { kind: "changing" };
  if (tracked.polling) return { kind: "poll" };
  if (shownAt) return null;
  if (looping) return { kind: "loop" };
  return slowJob && slowJob.delay <= LONGEST_NOTED_TIMER_MS ? workOf(slowJob) : null;
}
