// Runs in the page's own world before its scripts, and follows the work that an action starts:
// timers, frames, requests, and whatever those start in turn. It adds no globals. settle.js talks
// to it through events on a random name.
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
 * @typedef {{epoch: number, loops: Map<string, Loop>} | null} Cause `null` for work that was
 *   running anyway.
 * @typedef {{what: string, delay: number, cause: Cause}} Job
 */

/** @param {string} channel */
function installTracker(channel) {
  "use strict";
  const LONGEST_TIMER_MS = 1000;
  const IDLE_ROUNDS = 3;
  const LOAD_MS = 10000;

  // The page may replace any of these later, or hide them behind a `const` of its own.
  const { apply, getOwnPropertyDescriptor } = Reflect;
  const { CustomEvent, Map, Math, MessagePort, Number, Proxy, Request, String, UIEvent, URL } =
    window;
  const { parseFloat, XMLHttpRequest } = window;
  const stringify = JSON.stringify;
  const now = performance.now.bind(performance);
  const later = window.setTimeout.bind(window);
  const dispatch = window.dispatchEvent.bind(window);
  const listen = EventTarget.prototype.addEventListener;
  const then = Promise.prototype.then;
  const sourceOf = Function.prototype.toString;
  const currentEvent = getOwnPropertyDescriptor(window, "event")?.get;
  const tasks = new MessageChannel();
  const postTask = tasks.port2.postMessage.bind(tasks.port2);
  /** @type {(() => void)[]} */
  const queued = [];
  tasks.port1.onmessage = () => queued.shift()?.();

  /** @type {Set<Job>} */
  const jobs = new Set();
  /** @type {Map<string, Job>} */
  const cancellable = new Map();
  /** @type {WeakMap<object, Cause>} */
  const eventCauses = new WeakMap();
  /** @type {Cause | undefined} The cause of the task that is running, if we started it. */
  let running;
  /** @type {Cause} */
  let portCause = null;
  let entries = 0;
  let changes = 0;
  // A new document is followed from its birth: everything in it comes from the navigation.
  let action = newAction(0, now() + LOAD_MS);

  /** @param {number} epoch @param {number} until */
  function newAction(epoch, until) {
    return {
      epoch,
      until,
      longestTimer: LONGEST_TIMER_MS,
      started: 0,
      reads: 0,
      untraced: false,
      looping: false,
      later: 0,
    };
  }

  const following = () => now() < action.until;

  /** @param {() => void} work */
  function nextTask(work) {
    queued.push(work);
    postTask(0);
  }

  /** @returns {Cause} */
  function causeNow() {
    if (!following()) return null;
    const root = { epoch: action.epoch, loops: new Map() };
    const event =
      currentEvent && /** @type {Event | undefined} */ (apply(currentEvent, window, []));
    const source = event?.target;
    let cause = running === undefined ? root : running;
    if (source instanceof XMLHttpRequest) cause = eventCauses.get(source) ?? null;
    else if (source instanceof MessagePort) cause = portCause;
    else if (event instanceof UIEvent && event.isTrusted) cause = root;
    else if (event?.type === "message" && source !== window) cause = action.untraced ? root : null;
    return cause?.epoch === action.epoch ? cause : null;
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
   * The cause to hand on to new work, or `null` once that work proves to be a loop.
   * @param {Cause} cause @param {string} key @param {number} delay @returns {Cause}
   */
  function handOn(cause, key, delay) {
    if (!cause) return null;
    const last = cause.loops.get(key);
    const idleRounds = last && last.changes === changes ? last.idleRounds + 1 : 0;
    const since = last?.since ?? now();
    const patience = (idleRounds ? 2 : 1) * LONGEST_TIMER_MS;
    if (last && (idleRounds > IDLE_ROUNDS || now() + delay - since > patience)) {
      action.looping = true;
      return null;
    }
    return {
      epoch: cause.epoch,
      loops: new Map([...cause.loops].slice(-16)).set(key, { since, changes, idleRounds }),
    };
  }

  /** @param {string} what @param {Cause} cause @param {number} delay @returns {Job} */
  function start(what, cause, delay = 0) {
    if (cause && delay > action.longestTimer) action.later = Math.min(action.later || delay, delay);
    const job = { what, delay, cause: delay > action.longestTimer ? null : cause };
    if (job.cause) {
      jobs.add(job);
      action.started++;
    }
    return job;
  }

  /** @param {Job | undefined} job */
  function finish(job) {
    if (job && jobs.delete(job) && !jobs.size) nextTask(() => tell("idle"));
  }

  /** @param {string} detail */
  function tell(detail) {
    dispatch(new CustomEvent(`${channel}:answer`, { detail }));
  }

  /**
   * A proxy keeps the function's name, length and native source text.
   * @param {any} owner @param {string} name
   * @param {(call: (args: any[]) => any, args: any[], self: any) => any} around
   */
  function wrap(owner, name, around) {
    if (typeof owner?.[name] !== "function") return;
    owner[name] = new Proxy(owner[name], {
      apply: (native, self, args) => around((given) => apply(native, self, given), args, self),
    });
  }

  /**
   * @param {string} name
   * @param {string} pool Timeouts and intervals share their ids.
   * @param {string} cancel
   */
  function followCallbacks(name, pool, cancel) {
    wrap(window, name, (call, [callback, ...rest]) => {
      if (typeof callback !== "function")
        return call(callback === undefined ? [] : [callback, ...rest]);
      const delay =
        pool === "timer" && typeof rest[0] !== "object"
          ? Math.max(0, parseFloat(String(rest[0])) || 0)
          : 0;
      /** @param {Cause} cause */
      const arm = (cause) => {
        const key = cause ? `${name} ${delay} ${apply(sourceOf, callback, []).slice(0, 300)}` : "";
        return start(
          pool === "timer" ? `a ${Math.round(delay)} ms timer` : "a frame",
          handOn(cause, key, delay),
          delay,
        );
      };
      let job = arm(causeNow());
      /** @this {unknown} @param {unknown[]} args */
      function run(...args) {
        const fired = job;
        cancellable.delete(slot);
        if (name === "setInterval")
          job = arm(following() && fired.cause?.epoch === action.epoch ? fired.cause : null);
        if (job !== fired && job.cause) cancellable.set(slot, job);
        enter(fired.cause);
        try {
          return apply(callback, this, args);
        } finally {
          finish(fired);
        }
      }
      const id = call([run, ...rest]);
      const slot = `${pool} ${id}`;
      // A page that is never idle would never run it.
      if (job.cause && pool === "idle") later(() => finish(job), LONGEST_TIMER_MS);
      if (job.cause) cancellable.set(slot, job);
      return id;
    });
    wrap(window, cancel, (call, args) => {
      if (typeof args[0] === "number") finish(cancellable.get(`${pool} ${args[0]}`));
      return call(args);
    });
  }

  /** @param {any} owner @param {string} name @param {(args: any[]) => Job} begin */
  function followPromise(owner, name, begin) {
    wrap(owner, name, (call, args) => {
      const promise = call(args);
      const job = begin(args);
      /** @param {unknown} value */
      const resolve = (value) => (enter(job.cause), finish(job), value);
      /** @param {unknown} reason */
      const reject = (reason) => {
        throw resolve(reason);
      };
      return apply(then, promise, [resolve, reject]);
    });
  }

  /**
   * @param {any} owner
   * @param {string} name
   * @param {string[]} ends
   * @param {(self: any) => Job} begin
   */
  function followEvents(owner, name, ends, begin) {
    wrap(owner, name, (call, args, self) => {
      const result = call(args);
      const source = result ?? self;
      // A synchronous request is over already.
      if (source instanceof XMLHttpRequest && source.readyState === XMLHttpRequest.DONE)
        return result;
      const job = begin(self);
      eventCauses.set(source, job.cause);
      for (const end of ends)
        apply(listen, source, [end, () => (enter(job.cause), finish(job)), { once: true }]);
      return result;
    });
  }

  /** @param {unknown} address */
  function request(address) {
    const url =
      address instanceof Request ? address.url : address instanceof URL ? address.href : address;
    const text = typeof url === "string" ? url : "";
    // Long numbers are cache busters, which must not hide a poll.
    return start(
      `a request to ${text.split("?")[0].slice(0, 200)}`,
      handOn(causeNow(), text.replace(/\d{6,}/g, ""), 0),
    );
  }

  followCallbacks("setTimeout", "timer", "clearTimeout");
  followCallbacks("setInterval", "timer", "clearInterval");
  followCallbacks("requestAnimationFrame", "frame", "cancelAnimationFrame");
  followCallbacks("requestIdleCallback", "idle", "cancelIdleCallback");

  followPromise(window, "fetch", ([address]) => request(address));
  const reading = () => start("reading a response", causeNow());
  for (const name of ["arrayBuffer", "blob", "bytes", "formData", "json", "text"]) {
    followPromise(Response.prototype, name, reading);
    followPromise(Blob.prototype, name, reading);
  }
  const globals = /** @type {any} */ (window);
  for (const name of [
    "decrypt",
    "deriveBits",
    "deriveKey",
    "digest",
    "encrypt",
    "generateKey",
    "importKey",
    "sign",
  ]) {
    followPromise(globals.SubtleCrypto?.prototype, name, () => start("cryptography", causeNow()));
  }
  followPromise(globals.Scheduler?.prototype, "yield", () =>
    start("a task", handOn(causeNow(), "yield", 0)),
  );
  wrap(globals.Scheduler?.prototype, "postTask", (call, [callback, ...rest]) => {
    if (typeof callback !== "function" || rest[0]?.signal) return call([callback, ...rest]);
    const job = start("a task", handOn(causeNow(), "postTask", 0), Number(rest[0]?.delay) || 0);
    return call([() => (enter(job.cause), finish(job), callback()), ...rest]);
  });

  /** @type {WeakMap<object, unknown>} */
  const addresses = new WeakMap();
  wrap(XMLHttpRequest.prototype, "open", (call, args, self) => {
    const result = call(args);
    addresses.set(self, args[1]);
    return result;
  });
  followEvents(XMLHttpRequest.prototype, "send", ["loadend"], (self) =>
    request(addresses.get(self)),
  );
  followEvents(IDBDatabase.prototype, "transaction", ["complete", "abort"], () =>
    start("a database transaction", causeNow()),
  );
  for (const name of ["readAsArrayBuffer", "readAsDataURL", "readAsText"]) {
    followEvents(FileReader.prototype, name, ["loadend"], () =>
      start("reading a file", causeNow()),
    );
  }

  // React's scheduler runs its work from a message port.
  let portJobs = 0;
  wrap(MessagePort.prototype, "postMessage", (call, args) => {
    const result = call(args);
    const job = start("a task", causeNow());
    if (job.cause || !portJobs) portCause = job.cause;
    if (job.cause) {
      portJobs++;
      nextTask(() => nextTask(() => (portJobs--, finish(job))));
    }
    return result;
  });

  // Nothing ties the answer of a socket, a worker or a stream to its question.
  for (const [owner, name] of [
    [WebSocket.prototype, "send"],
    [Worker.prototype, "postMessage"],
    [globals.ServiceWorker?.prototype, "postMessage"],
  ]) {
    wrap(owner, name, (call, args) => {
      if (causeNow()) action.untraced = true;
      return call(args);
    });
  }

  wrap(ReadableStreamDefaultReader.prototype, "read", (call, args) => {
    const [promise, cause, reader] = [call(args), causeNow(), action];
    if (!cause) return promise;
    reader.untraced = true;
    reader.reads++;
    return promise.finally(() => reader.reads--);
  });

  window.addEventListener(channel, (event) => {
    const [order, amount] = /** @type {CustomEvent<string>} */ (event).detail.split(" ");
    if (order === "changed") changes++;
    else if (order === "begin" || order === "expect" || order === "end") {
      // A popup's answer may never come, and nothing ties it to the action.
      action = newAction(
        action.epoch + 1,
        order === "begin" ? Infinity : order === "expect" ? now() + LOAD_MS : 0,
      );
      action.untraced = order === "expect";
      running = undefined;
      jobs.clear();
      cancellable.clear();
    } else if (order === "longest") {
      action.longestTimer = Number(amount);
      for (const job of jobs)
        if (job.delay > action.longestTimer && jobs.delete(job)) action.later ||= job.delay;
    } else {
      const { started, reads, untraced, looping, later } = action;
      tell(
        stringify({
          jobs: [...jobs].slice(0, 5).map((job) => job.what),
          following: following(),
          reads,
          started,
          untraced,
          looping,
          later,
        }),
      );
    }
  });
}
