// Follows sockets, event streams, workers, ports and streamed responses. Nothing ties a message to
// its question, so once an action has sent something, each message counts as a reply, unless
// messages of its shape were already arriving in a rhythm.

/**
 * @typedef {object} Rhythm How messages of one shape have come with no action behind them.
 * @property {number} first
 * @property {number} last
 * @property {number} gap The longest recent time between two, or zero after only one.
 * @property {number} epoch The last action that it was found to have preceded.
 *
 * @typedef {object} Channel
 * @property {Map<string, Rhythm>} received
 * @property {Set<string>} sentByItself The shapes of heartbeats.
 * @property {number} askedAt When the oldest unanswered message was sent, or zero.
 * @property {number | null} replyMs How fast it answers. `Infinity` if it lately did not.
 *
 * @typedef {ReturnType<typeof followChannels>} Channels
 */

/** @param {Tracker} tracker @param {Natives} natives */
function followChannels(tracker, natives) {
  "use strict";
  const MOST_SHAPES = 32;
  const SHAPE_CHARS = 300;
  /** Messages closer together than this are one burst. */
  const BURST_MS = 15;
  /** How long a reply is awaited beside a result. */
  const PATIENCE_MS = { least: 80, unknown: 250, most: 1000 };
  const QUEUE_MS = 1100;

  const { getter, listen, now, then, wrap, wrapAccessor, wrapConstructor } = natives;
  const { Map, Set, WeakMap } = natives;
  const { causeNow, enter, finish, isOwn, newChain, nextTask, page, start } = tracker;
  const { ArrayBuffer, Blob, Uint8Array } = window;
  const { max, min } = Math;
  const { keys } = Object;
  const globals = /** @type {any} */ (window);
  const dataOf = getter(MessageEvent.prototype, "data");
  const sizeOfBlob = getter(Blob.prototype, "size");
  const sizeOfBuffer = getter(ArrayBuffer.prototype, "byteLength");
  const sizeOfBytes = getter(Object.getPrototypeOf(Uint8Array.prototype), "length");
  const stateOfEventSource = getter(EventSource.prototype, "readyState");
  const fromCharCode = String.fromCharCode;

  /** Leaves out each run of at least `digits` digits. @param {string} text @param {number} digits */
  function withoutNumbers(text, digits) {
    let kept = "";
    let run = "";
    for (let at = 0; at < min(text.length, SHAPE_CHARS); at++) {
      if (text[at] >= "0" && text[at] <= "9") run += text[at];
      else {
        kept += run.length < digits ? run + text[at] : text[at];
        run = "";
      }
    }
    return run.length < digits ? kept + run : kept;
  }

  /** What the ticks of a ticker have in common. @param {any} data @returns {string} */
  function shapeOf(data, depth = 0) {
    if (typeof data === "string") return withoutNumbers(data, 1);
    if (typeof data !== "object" || !data) return typeof data;
    if (data instanceof Blob) return `${sizeOfBlob(data)} bytes`;
    if (data instanceof ArrayBuffer) return `${sizeOfBuffer(data)} bytes`;
    if (data instanceof Uint8Array) {
      let text = "";
      for (let at = 0; at < min(sizeOfBytes(data), SHAPE_CHARS); at++)
        text += fromCharCode(data[at]);
      return withoutNumbers(text, 1);
    }
    if (depth > 1 || "length" in data) return "object";
    const names = keys(data);
    let shape = "";
    for (let at = 0; at < min(names.length, 8); at++)
      shape += `${names[at]}:${shapeOf(data[names[at]], depth + 1)} `;
    return shape;
  }

  /** @type {WeakMap<object, Channel>} */
  const channels = new WeakMap();

  /** @param {object} source */
  function channelOf(source) {
    const channel = channels.get(source) ?? {
      received: new Map(),
      sentByItself: new Set(),
      askedAt: 0,
      replyMs: null,
    };
    channels.set(source, channel);
    return channel;
  }

  /** Whether the message is more of what came before the action. */
  function isRoutine(/** @type {Channel} */ { received }, /** @type {string} */ shape) {
    const action = tracker.action();
    const known = received.get(shape);
    if (known?.gap && known.first < action.began && action.began - known.last < 3 * known.gap + 250)
      known.epoch = action.epoch;
    const routine = known?.epoch === action.epoch;
    if (!routine && action.stage === "acting" && action.listening) return false;
    if (known) {
      const gap = now() - known.last;
      if (gap >= BURST_MS) known.gap = max(gap, known.gap / 2);
      known.last = now();
    } else {
      if (received.size >= MOST_SHAPES)
        received.forEach((rhythm, key) => rhythm.gap || received.delete(key));
      if (received.size < MOST_SHAPES)
        received.set(shape, { first: now(), last: now(), gap: 0, epoch: -1 });
    }
    return routine;
  }

  /** Runs before the page's own listeners. @param {object} source @param {unknown} data */
  function receive(source, data) {
    const channel = channelOf(source);
    if (isRoutine(channel, shapeOf(data))) return enter(null);
    if (channel.askedAt) {
      const ms = now() - channel.askedAt;
      channel.replyMs = ms > PATIENCE_MS.most ? Infinity : ms;
      channel.askedAt = 0;
    }
    const action = tracker.action();
    if (!action.listening) return enter(null);
    action.heardAt = now();
    if (action.question) action.question.repliedAt ||= now();
    enter(newChain(true));
  }

  /**
   * Notes that the action waits for a message. What a reply or a loop sends is no new question.
   * @param {string} kind @param {Cause} cause @param {number | null} replyMs
   */
  function ask(kind, cause, replyMs = null) {
    if (!isOwn(cause) || cause.fromReply) return;
    const action = tracker.action();
    action.polls ||= !!action.question && cause.loops.size > 0;
    if (cause.endless) return;
    const expected = replyMs !== Infinity;
    let patience = expected ? PATIENCE_MS.unknown : PATIENCE_MS.least;
    if (expected && replyMs !== null)
      patience = min(PATIENCE_MS.least + 2 * replyMs, PATIENCE_MS.most);
    action.question = { kind, at: now(), repliedAt: 0, patience, expected };
    action.listening = true;
  }

  /** @param {object} source @param {string} kind @param {unknown} data */
  function sent(source, kind, data) {
    const channel = channelOf(source);
    const action = tracker.action();
    // A worker's message is an object, whose getters are the page's.
    const shape = typeof data === "string" ? shapeOf(data) : "";
    let cause = causeNow();
    const isJustAfterInput = action.stage === "acting" && now() - action.inputAt < QUEUE_MS;
    // An older timer that sends something new is emptying a queue.
    if (!cause && isJustAfterInput && !channel.sentByItself.has(shape)) cause = newChain();
    if ((!cause || !action.epoch) && channel.sentByItself.size < MOST_SHAPES)
      channel.sentByItself.add(shape);
    if (!cause || cause.fromReply) return;
    if (channel.askedAt && channel.askedAt < action.began) {
      channel.replyMs = Infinity;
      channel.askedAt = 0;
    }
    if (action.epoch) channel.askedAt ||= now();
    ask(kind, cause, channel.replyMs);
  }

  /** @type {WeakMap<object, Set<string>>} */
  const heardTypes = new WeakMap();

  /** @param {EventTarget} source @param {string} type */
  function hear(source, type = "message") {
    const types = heardTypes.get(source) ?? new Set();
    if (types.has(type)) return;
    heardTypes.set(source, types.add(type));
    listen(source, type, (/** @type {Event} */ event) => {
      if (isLocalPort(source)) enter(portCause);
      else if (event.isTrusted) receive(source, dataOf(event));
    });
  }

  /** @param {EventTarget} source @param {string} kind @returns {() => void} Marks it closed. */
  function opened(source, kind) {
    hear(source);
    const cause = causeNow();
    ask(kind, cause);
    const question = cause && tracker.action().question;
    let isOpen = true;
    page.openChannels++;
    listen(source, "open", () => enter(cause));
    return () => {
      if (isOpen) page.openChannels--;
      isOpen = false;
      const action = tracker.action();
      if (action.question === question && !question?.repliedAt) action.question = null;
    };
  }

  wrapConstructor("WebSocket", (socket) => {
    listen(socket, "close", opened(socket, "Opened a socket"));
  });

  /** @type {WeakMap<object, () => void>} */
  const closers = new WeakMap();
  wrapConstructor("EventSource", (stream) => {
    const closed = opened(stream, "Opened an event stream");
    closers.set(stream, closed);
    listen(stream, "error", () => stateOfEventSource(stream) === 2 && closed());
  });
  wrap(EventSource.prototype, "close", (call, args, stream) => {
    call(args);
    closers.get(stream)?.();
  });
  // An event stream names its own events.
  wrap(EventTarget.prototype, "addEventListener", (call, args, source) => {
    const type = args[0];
    if (closers.has(source) && typeof type === "string" && type !== "open" && type !== "error")
      hear(source, type);
    return call(args);
  });

  wrapConstructor("Worker", (worker) => {
    hear(worker);
    ask("Started a worker", causeNow());
  });

  const serviceWorkersOf = getter(Navigator.prototype, "serviceWorker");
  for (const [owner, name, kind] of [
    [WebSocket, "send", "Sent a socket message"],
    [globals.RTCDataChannel, "send", "Sent a socket message"],
    [Worker, "postMessage", "Sent a message to a worker"],
    [globals.ServiceWorker, "postMessage", "Sent a message to a worker"],
  ]) {
    const isServiceWorker = owner === globals.ServiceWorker;
    wrap(owner?.prototype, name, (call, args, self) => {
      call(args);
      const source = isServiceWorker ? serviceWorkersOf(navigator) : self;
      hear(source);
      sent(source, kind, args[0]);
    });
  }

  // Schedulers, React's for one, run their work from a port whose other end is in this document.
  /** @type {WeakMap<object, object>} */
  const otherEnds = new WeakMap();
  /** @type {WeakMap<object, boolean>} Ports that a local one posts to. */
  const localPorts = new WeakMap();
  /** @type {Cause} */
  let portCause = null;
  let portJobs = 0;

  /** @param {object} source */
  const isLocalPort = (source) => localPorts.has(source);

  const port1Of = getter(MessageChannel.prototype, "port1");
  const port2Of = getter(MessageChannel.prototype, "port2");
  wrapConstructor("MessageChannel", (pair) => {
    otherEnds.set(port1Of(pair), port2Of(pair)).set(port2Of(pair), port1Of(pair));
  });
  /** @type {Parameters<typeof wrap>[2]} */
  const startPort = (call, args, port) => {
    hear(port);
    call(args);
  };
  wrapAccessor(MessagePort.prototype, "onmessage", "set", startPort);
  wrap(MessagePort.prototype, "start", startPort);
  wrap(MessagePort.prototype, "postMessage", (call, args, port) => {
    call(args);
    const otherEnd = otherEnds.get(port);
    if (!otherEnd || !heardTypes.has(otherEnd))
      return sent(port, "Sent a message to a port", args[0]);
    localPorts.set(otherEnd, true);
    const cause = causeNow();
    if (cause || !portJobs) portCause = cause;
    if (!cause) return;
    const job = start("task", "a task", cause);
    portJobs++;
    nextTask(() =>
      nextTask(() => {
        portJobs--;
        finish(job);
      }),
    );
  });

  /**
   * A stream that the action reads is its own to the end. A chunk of an older one is a message.
   * @param {any} owner @param {string} name
   */
  function followReading(owner, name) {
    wrap(owner, name, (call, args, reader) => {
      const promise = call(args);
      if (!readers.has(reader)) readers.set(reader, causeNow());
      const job = start("stream", "a stream", readers.get(reader) ?? null, 0, 0);
      /** @param {{value: unknown} | undefined} result */
      const read = (result) => {
        finish(job);
        // A chunk that the page made itself may have getters.
        const isPlain = typeof result?.value === "string" || result?.value instanceof Uint8Array;
        const chunk = isPlain ? result.value : null;
        const action = tracker.action();
        if (!isOwn(job.cause)) receive(reader, chunk);
        else {
          if (action.stage !== "acting") isRoutine(channelOf(reader), shapeOf(chunk));
          action.chunkAt = now();
          enter(job.cause);
        }
        return result;
      };
      return then(promise, read, (/** @type {unknown} */ reason) => {
        tracker.resume(job);
        throw reason;
      });
    });
  }

  /** @type {WeakMap<object, Cause>} */
  const readers = new WeakMap();
  followReading(ReadableStreamDefaultReader.prototype, "read");
  followReading(globals.ReadableStreamBYOBReader?.prototype, "read");
  followReading(ReadableStream.prototype, "pipeTo");
  followReading(Object.getPrototypeOf(/** @type {any} */ (new ReadableStream()).values()), "next");

  return { ask, withoutNumbers };
}
