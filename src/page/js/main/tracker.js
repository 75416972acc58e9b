// Follows the work that an action starts: timers, frames, and whatever those start in turn.
// calls.js adds requests and other calls that answer later, and channels.js sockets, workers and
// streams. It adds no globals. Our own world talks to it through events on a random name, and
// decides what is worth waiting for.
//
// While an action is followed, new work counts as the action's unless it starts from work that is
// known to be older. A source that cannot be traced therefore makes us wait, and never makes us
// answer early.

/**
 * @typedef {object} Loop How often one callback has been armed within a chain.
 * @property {number} since When it was first armed.
 * @property {number} changes The page's change count when it was last armed.
 * @property {number} idleRounds Times in a row that it was armed again with no change on the page.
 *
 * @typedef {object} Chain The line of callbacks that leads from an action to a piece of work.
 * @property {number} epoch Which action.
 * @property {Map<string, Loop>} loops
 * @property {boolean} endless It has proved to be a loop, so its work holds nothing up.
 * @property {boolean} fromReply It passes through a message that a channel brought.
 *
 * @typedef {Chain | null} Cause `null` for work that was running anyway.
 *
 * @typedef {object} Job
 * @property {"timer" | "request" | "stream" | "image" | "prompt" | "task"} kind
 * @property {string} what
 * @property {Cause} cause
 * @property {number} since
 * @property {number} delay
 * @property {number} patience For how long it holds up an action that has shown its result.
 *
 * @typedef {object} Question Something sent or opened, whose answer comes as a message.
 * @property {string} kind What was done, in words.
 * @property {number} at
 * @property {number} repliedAt When the first message after it came, or zero.
 * @property {number} patience How long a reply is worth waiting for beside a result, in ms.
 * @property {boolean} expected The channel is not known to leave questions unanswered.
 *
 * @typedef {ReturnType<typeof installTracker>} Tracker
 */

/** @param {string} channel @param {Natives} natives */
function installTracker(channel, natives) {
  "use strict";
  const LONGEST_TIMER_MS = 1000;
  const IDLE_ROUNDS = 3;
  const MOST_LOOPS = 16;
  const FRAME_MS = 17;
  const LOAD_MS = 10000;
  const APPROACH_MS = 2000;
  /** How long work that an action left outstanding is followed, for a later `wait()`. */
  const OUTSTANDING_MS = 300000;
  /** A page that made a request by itself this recently is taken to poll. */
  const POLL_MS = 10000;

  const { apply, getter, listen, method, now, slice, wrap, Map, Set, WeakMap } = natives;
  const { CustomEvent, Number, UIEvent, XMLHttpRequest } = window;
  const { max, round } = Math;
  const dispatch = method(window.dispatchEvent);
  const sourceOf = method(Function.prototype.toString);
  const currentEvent = getter(window, "event");
  const targetOf = getter(Event.prototype, "target");
  const detailOf = getter(CustomEvent.prototype, "detail");

  const tasks = new MessageChannel();
  const postTask = tasks.port2.postMessage.bind(tasks.port2);
  /** @type {Map<number, () => void>} */
  const queued = new Map();
  let lastQueued = 0;
  let lastRun = 0;
  tasks.port1.onmessage = () => {
    const work = queued.get(++lastRun);
    queued.delete(lastRun);
    work?.();
  };

  /** @type {Set<Job>} All that is pending, whatever its cause. */
  const jobs = new Set();
  /** @type {Map<string, Job>} */
  const cancellable = new Map();
  /** @type {WeakMap<object, Cause>} */
  const requestCauses = new WeakMap();
  /** @type {Cause | undefined} The cause of the task that is running, if we know it. */
  let running;
  let entries = 0;
  let changes = 0;
  let toldOfEnd = false;
  /** What the page does by itself. */
  const page = { openChannels: 0, polledAt: 0, observesLayout: false };
  // A new document is followed from its birth: everything in it comes from the navigation.
  let action = newAction(0, "loading", LOAD_MS);

  /**
   * @param {number} epoch
   * @param {"loading" | "approaching" | "acting" | "over"} stage
   * @param {number} span For how long it is followed.
   */
  function newAction(epoch, stage, span) {
    return {
      epoch,
      stage,
      began: now(),
      until: now() + span,
      longestTimer: LONGEST_TIMER_MS,
      started: 0,
      inputAt: 0,
      /** The last request that it made, and whether it has asked the same thing again. */
      request: "",
      polls: false,
      /** @type {Question | null} */
      question: null,
      /** Whether messages that arrive are taken for its replies. */
      listening: false,
      /** When the last reply came, and the last chunk of a stream that it reads. */
      heardAt: 0,
      chunkAt: 0,
      /** @type {Cause} The loop that last changed the page, and when. */
      changingLoop: null,
      loopChangedAt: 0,
      /** What the page asked of a person and did not get. */
      prompt: "",
    };
  }

  const following = () => now() < action.until;

  /** @param {Cause} cause @returns {cause is Chain} */
  const isOwn = (cause) => cause?.epoch === action.epoch && following();

  /** @param {boolean} fromReply @returns {Chain} */
  function newChain(fromReply = false) {
    return { epoch: action.epoch, loops: new Map(), endless: false, fromReply };
  }

  /** @param {() => void} work */
  function nextTask(work) {
    queued.set(++lastQueued, work);
    postTask(0);
  }

  /** @returns {Cause} */
  function causeNow() {
    if (!following()) return null;
    const event = currentEvent(window);
    if (event instanceof UIEvent && event.isTrusted) return newChain();
    const source = event && targetOf(event);
    const cause = source instanceof XMLHttpRequest ? (requestCauses.get(source) ?? null) : running;
    if (cause === undefined) return newChain();
    return isOwn(cause) ? cause : null;
  }

  /**
   * Marks the rest of this task, with the promise continuations that follow it.
   * @param {Cause} cause
   */
  function enter(cause) {
    if (!following()) return;
    running = cause;
    const entry = ++entries;
    nextTask(() => {
      if (entry === entries) running = undefined;
    });
  }

  /**
   * The cause to hand on to new work, which is marked once that work proves to be a loop.
   * @param {Cause} cause @param {string} key @param {number} delay @returns {Cause}
   */
  function handOn(cause, key, delay) {
    if (!cause || cause.endless) return cause;
    const last = cause.loops.get(key);
    const idleRounds = last && last.changes === changes ? last.idleRounds + 1 : 0;
    const since = last?.since ?? now();
    const patience = (idleRounds ? 2 : 1) * LONGEST_TIMER_MS;
    if (last && (idleRounds > IDLE_ROUNDS || now() + delay - since > patience))
      return { ...cause, endless: true };
    const loops = new Map();
    let surplus = cause.loops.size - MOST_LOOPS;
    cause.loops.forEach((loop, known) => {
      if (surplus-- <= 0) loops.set(known, loop);
    });
    return { ...cause, loops: loops.set(key, { since, changes, idleRounds }) };
  }

  /** @param {Job} job */
  function holdsUp({ cause, delay, patience, since }) {
    return (
      isOwn(cause) && !cause.endless && delay <= action.longestTimer && now() - since < patience
    );
  }

  /** @param {Job["kind"]} kind @param {string} what @param {Cause} cause @returns {Job} */
  function start(kind, what, cause, delay = 0, patience = Infinity) {
    const job = { kind, what, cause, since: now(), delay, patience };
    jobs.add(job);
    if (holdsUp(job)) action.started++;
    return job;
  }

  /** @param {Job | undefined} job */
  function finish(job) {
    if (!job || !jobs.delete(job) || !holdsUp(job) || toldOfEnd) return;
    toldOfEnd = true;
    nextTask(() => {
      toldOfEnd = false;
      let isBusy = false;
      jobs.forEach((other) => (isBusy ||= holdsUp(other)));
      if (!isBusy) tell("finished");
    });
  }

  /** Ends a job, and takes what follows in this task for its work. @param {Job} job */
  function resume(job) {
    enter(job.cause);
    finish(job);
  }

  /** Chrome copies the detail into our world without asking the page. @param {unknown} detail */
  function tell(detail) {
    const init = { __proto__: null, detail };
    dispatch(window, new CustomEvent(`${channel}:answer`, init));
  }

  /**
   * @param {string} name
   * @param {"timer" | "frame" | "idle"} pool Timeouts and intervals share their ids.
   * @param {string} cancel
   */
  function followCallbacks(name, pool, cancel) {
    wrap(window, name, (call, args) => {
      const callback = args[0];
      if (typeof callback !== "function") return call(args);
      const isPlain = typeof args[1] === "number" || typeof args[1] === "string";
      const delay = pool === "timer" && isPlain ? max(0, Number(args[1]) || 0) : 0;
      /** @param {Cause} cause */
      const arm = (cause) => {
        const key = cause ? `${name} ${delay} ${slice(sourceOf(callback), 0, 300)}` : "";
        const next = handOn(cause, key, delay);
        if (pool === "timer") return start("timer", `a ${round(delay)} ms timer`, next, delay);
        // A page that is never idle would never run an idle callback.
        return start("task", "a frame", next, 0, pool === "idle" ? LONGEST_TIMER_MS : Infinity);
      };
      /** @this {unknown} @param {unknown[]} given */
      args[0] = function (...given) {
        const fired = job;
        if (name === "setInterval") {
          job = arm(isOwn(fired.cause) ? fired.cause : null);
          cancellable.set(slot, job);
        } else cancellable.delete(slot);
        resume(fired);
        return apply(callback, this, given);
      };
      const id = call(args);
      const slot = `${pool} ${id}`;
      let job = arm(causeNow());
      cancellable.set(slot, job);
      return id;
    });
    wrap(window, cancel, (call, args) => {
      if (typeof args[0] === "number" || typeof args[0] === "string") {
        finish(cancellable.get(`${pool} ${args[0]}`));
        cancellable.delete(`${pool} ${args[0]}`);
      }
      return call(args);
    });
  }

  followCallbacks("setTimeout", "timer", "clearTimeout");
  followCallbacks("setInterval", "timer", "clearInterval");
  followCallbacks("requestAnimationFrame", "frame", "cancelAnimationFrame");
  followCallbacks("requestIdleCallback", "idle", "cancelIdleCallback");

  for (const { prototype } of [IntersectionObserver, ResizeObserver]) {
    wrap(prototype, "observe", (call, args) => {
      page.observesLayout = true;
      return call(args);
    });
  }

  /** @param {Event} event */
  function noteInput(event) {
    if (!event.isTrusted) return;
    action.inputAt = now();
    enter(newChain());
  }
  for (const type of ["pointerdown", "pointerup", "click", "keydown", "keyup", "input", "change"])
    listen(window, type, noteInput, true);

  /** @returns {Tracked} */
  function state() {
    /** @type {Tracked} */
    const tracked = {
      following: following(),
      started: action.started,
      jobs: [],
      slowJob: null,
      olderTimerAt: 0,
      looping: false,
      polling: false,
      loopChangedAt: 0,
      streams: 0,
      request: action.request,
      question: action.question,
      heardAt: action.heardAt,
      chunkAt: action.chunkAt,
      prompt: action.prompt,
      mayBePushed: page.openChannels > 0 || now() - page.polledAt < POLL_MS,
      alive: page.openChannels > 0 || jobs.size > 0,
      hasWorkDue: false,
      observesLayout: page.observesLayout,
    };
    jobs.forEach((job) => {
      const { cause, delay, kind, since, what } = job;
      const due = since + delay;
      if ((kind === "task" || kind === "timer") && due < now() + FRAME_MS)
        tracked.hasWorkDue = true;
      if (holdsUp(job)) {
        if (tracked.jobs.length < 5) tracked.jobs[tracked.jobs.length] = what;
      } else if (!isOwn(cause)) {
        if (kind === "request" || kind === "stream") tracked.mayBePushed = true;
        if (kind === "timer" && since <= action.inputAt && due < action.inputAt + LONGEST_TIMER_MS)
          tracked.olderTimerAt = max(tracked.olderTimerAt, due);
      } else if (kind === "stream") tracked.streams++;
      else if (kind === "prompt") tracked.prompt = what;
      else if (cause.endless) {
        tracked.looping = true;
        if (cause.loops === action.changingLoop?.loops)
          tracked.loopChangedAt = action.loopChangedAt;
      } else if (!tracked.slowJob || due < tracked.slowJob.due)
        tracked.slowJob = { what, delay, due };
    });
    tracked.polling = tracked.looping && action.polls;
    return tracked;
  }

  /** @param {"approaching" | "acting" | "over"} stage @param {number} span */
  function nextAction(stage, span) {
    action = newAction(action.epoch + 1, stage, span);
    running = undefined;
  }

  /** @type {Record<string, (amount: number) => void>} */
  const orders = {
    approach: () => nextAction("approaching", APPROACH_MS),
    begin() {
      if (action.stage !== "approaching" || !following()) nextAction("acting", Infinity);
      orders.resume(0);
    },
    // A popup's answer may never come.
    expect: () => nextAction("acting", LOAD_MS),
    end: () => nextAction("over", 0),
    pause() {
      action.stage = "over";
      if (following()) action.until = now() + OUTSTANDING_MS;
      action.listening = true;
    },
    resume() {
      if (!following()) return;
      action.stage = action.epoch ? "acting" : "loading";
      action.until = Infinity;
    },
    listen: (amount) => (action.listening = amount > 0),
    longest: (amount) => (action.longestTimer = amount),
    changed() {
      changes++;
      // The round in which a loop proves endless counts too: the wait may end before the next.
      if (running?.loops.size) {
        action.changingLoop = running;
        action.loopChangedAt = now();
      }
      tell(running === undefined || isOwn(running) ? "own" : "older");
    },
    state: () => tell(state()),
  };
  listen(window, channel, (/** @type {Event} */ event) => {
    const { order, amount } = detailOf(event);
    orders[order](amount);
  });

  return {
    action: () => action,
    page,
    requestCauses,
    causeNow,
    enter,
    finish,
    following,
    handOn,
    isOwn,
    newChain,
    nextTask,
    resume,
    start,
  };
}
