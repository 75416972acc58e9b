// Follows requests, and the browser's other calls that answer later.

/** @param {Tracker} tracker @param {Natives} natives @param {Channels} channels */
function followCalls(tracker, natives, channels) {
  "use strict";
  /** A queue that an older timer empties is the action's for this long after its input. */
  const QUEUE_MS = 1100;
  const IMAGE_MS = 1000;
  const LOCK_MS = 1000;
  /** The browser answers a prompt at once if it knows the answer. */
  const PROMPT_MS = 300;
  const MOST_KNOWN_ADDRESSES = 200;

  const { apply, getter, indexOf, listen, now, slice, then, wrap, wrapAccessor } = natives;
  const { causeNow, enter, finish, handOn, isOwn, page, requestCauses, resume, start } = tracker;
  const { Promise, Request, URL } = window;
  const globals = /** @type {any} */ (window);
  const urlOfRequest = getter(Request.prototype, "url");
  const hrefOf = getter(URL.prototype, "href");
  const statusOf = getter(Response.prototype, "status");
  const readyStateOf = getter(XMLHttpRequest.prototype, "readyState");
  const isConnected = getter(Node.prototype, "isConnected");
  const ONCE = { __proto__: null, once: true };

  /**
   * @param {any} owner
   * @param {string} name
   * @param {(args: any[]) => Job | null} begin
   * @param {(job: Job, value: any, failed: boolean) => void} [ended]
   */
  function followPromise(owner, name, begin, ended) {
    wrap(owner, name, (call, args) => {
      const promise = call(args);
      const job = promise instanceof Promise && begin(args);
      if (!job) return promise;
      /** @param {unknown} value @param {boolean} failed */
      const end = (value, failed = false) => {
        resume(job);
        ended?.(job, value, failed);
        if (failed) throw value;
        return value;
      };
      return then(promise, end, (/** @type {unknown} */ reason) => end(reason, true));
    });
  }

  /** @param {Job} job @param {EventTarget} source @param {string[]} types */
  function endOnEvent(job, source, ...types) {
    for (let at = 0; at < types.length; at++) listen(source, types[at], () => resume(job), ONCE);
  }

  /** @type {Set<string>} What the page has asked for with no action behind it. */
  const ownAddresses = new natives.Set();

  /** @param {unknown} address */
  function beginRequest(address) {
    let url = typeof address === "string" ? address : "";
    if (address instanceof Request) url = urlOfRequest(address);
    else if (address instanceof URL) url = hrefOf(address);
    const path = slice(slice(url, 0, indexOf(`${url}?`, "?")), 0, 200);
    const action = tracker.action();
    let cause = causeNow();
    const isJustAfterInput = action.stage === "acting" && now() - action.inputAt < QUEUE_MS;
    const wasQuiet = action.began - page.polledAt > 5 * QUEUE_MS && !ownAddresses.has(path);
    if (!cause && isJustAfterInput && wasQuiet) cause = tracker.newChain();
    // Long numbers are cache busters, which must not hide a poll.
    cause = handOn(cause, channels.withoutNumbers(url, 6), 0);
    if (!cause || cause.endless) page.polledAt = now();
    if ((!cause || !action.epoch) && ownAddresses.size < MOST_KNOWN_ADDRESSES)
      ownAddresses.add(path);
    const what = `a request to ${path}`;
    action.polls ||= !!cause && (cause.endless || action.request === what);
    if (cause && !cause.endless && !cause.fromReply) {
      action.request = what;
      action.listening = true;
    }
    return start("request", what, cause);
  }

  /** The answer to an older poll may bring the action's result. @param {Job} job */
  function endRequest(job) {
    if (!isOwn(job.cause) && tracker.action().listening) tracker.action().heardAt = now();
  }

  followPromise(
    window,
    "fetch",
    (args) => beginRequest(args[0]),
    (job, response, failed) => {
      endRequest(job);
      if (!failed && statusOf(response) === 202 && page.openChannels)
        channels.ask(`Sent ${job.what}, which was accepted`, job.cause);
    },
  );
  wrap(Navigator.prototype, "sendBeacon", (call, args) => {
    const queued = call(args);
    if (causeNow()) tracker.action().request ||= "a beacon";
    return queued;
  });

  /** @type {WeakMap<object, unknown>} */
  const addresses = new natives.WeakMap();
  wrap(XMLHttpRequest.prototype, "open", (call, args, request) => {
    call(args);
    addresses.set(request, args[1]);
  });
  wrap(XMLHttpRequest.prototype, "send", (call, args, request) => {
    call(args);
    // A synchronous request is over already.
    if (readyStateOf(request) === 4) return;
    const job = beginRequest(addresses.get(request));
    requestCauses.set(request, job.cause);
    endOnEvent(job, request, "loadend");
    listen(request, "readystatechange", () => {
      enter(requestCauses.get(request) ?? null);
      endRequest(job);
    });
  });

  /** @param {string[]} lines Each is `Class.method method…` or `object function function…`. */
  function methodsIn(lines) {
    return lines.flatMap((line) => {
      const [global, ...names] = line.split(/[. ]/);
      const owner = line.includes(".") ? globals[global]?.prototype : globals[global];
      return names.map((name) => ({ owner, name }));
    });
  }

  /** Methods whose promise ends by itself, by what they do. */
  const PROMISES = {
    "reading a response": ["Response.arrayBuffer blob bytes formData json text"],
    "reading a file": [
      "Blob.arrayBuffer bytes text",
      "StorageManager.estimate getDirectory",
      "FileSystemDirectoryHandle.getDirectoryHandle getFileHandle removeEntry",
      "FileSystemFileHandle.createWritable getFile",
      "FileSystemWritableFileStream.truncate write",
    ],
    "writing a stream": ["WritableStream.close"],
    cryptography: [
      "SubtleCrypto.decrypt deriveBits deriveKey digest encrypt exportKey generateKey importKey " +
        "sign unwrapKey verify wrapKey",
    ],
    "the cache": [
      "CacheStorage.delete has keys match open",
      "Cache.add addAll delete keys match matchAll put",
    ],
    "encoding or decoding": [
      "window createImageBitmap",
      "OffscreenCanvas.convertToBlob",
      "ImageDecoder.decode",
      "AudioEncoder.flush",
      "VideoEncoder.flush",
      "BaseAudioContext.decodeAudioData",
      "OfflineAudioContext.startRendering",
    ],
    "loading code": ["WebAssembly compile compileStreaming instantiate instantiateStreaming"],
    "loading a font": ["FontFace.load"],
    "the browser": [
      "Clipboard.write writeText",
      "CookieStore.delete get getAll set",
      "Permissions.query",
      "MediaDevices.enumerateDevices",
    ],
  };
  for (const [what, owners] of Object.entries(PROMISES)) {
    for (const { owner, name } of methodsIn(owners))
      followPromise(owner, name, () => start("task", what, causeNow()));
  }

  followPromise(globals.Scheduler?.prototype, "yield", () =>
    start("task", "a task", handOn(causeNow(), "yield", 0)),
  );

  /**
   * For a call that is given a callback.
   * @param {any} owner
   * @param {string} name
   * @param {(args: any[]) => Job} begin
   */
  function followCallback(owner, name, begin) {
    wrap(owner, name, (call, args) => {
      for (let at = 0; at < args.length; at++) {
        const callback = args[at];
        if (typeof callback !== "function") continue;
        args[at] = (/** @type {unknown[]} */ ...given) => {
          resume(job);
          return apply(callback, undefined, given);
        };
      }
      const result = call(args);
      const job = begin(args);
      if (!(result instanceof Promise)) return result;
      // A call that is aborted or turned down never runs its callback.
      return then(result, undefined, (/** @type {unknown} */ reason) => {
        finish(job);
        throw reason;
      });
    });
  }

  followCallback(globals.Scheduler?.prototype, "postTask", (args) => {
    const delay = typeof args[1]?.delay === "number" ? args[1].delay : 0;
    return start("timer", "a task", handOn(causeNow(), "postTask", delay), delay);
  });
  followCallback(HTMLCanvasElement.prototype, "toBlob", () =>
    start("task", "encoding or decoding", causeNow()),
  );
  // A page may queue for a lock that another tab holds for good.
  followCallback(globals.LockManager?.prototype, "request", () =>
    start("task", "a lock", causeNow(), 0, LOCK_MS),
  );

  wrap(IDBDatabase.prototype, "transaction", (call, args) => {
    const transaction = call(args);
    const job = start("task", "a database transaction", causeNow());
    endOnEvent(job, transaction, "complete", "abort");
    return transaction;
  });
  wrap(IDBFactory.prototype, "open", (call, args) => {
    const request = call(args);
    const job = start("task", "opening a database", causeNow());
    endOnEvent(job, request, "success", "error", "blocked");
    return request;
  });
  for (const name of ["readAsArrayBuffer", "readAsBinaryString", "readAsDataURL", "readAsText"]) {
    wrap(FileReader.prototype, name, (call, args, reader) => {
      call(args);
      endOnEvent(start("task", "reading a file", causeNow()), reader, "loadend");
    });
  }

  // An image that is put into the page is shown as it is. One that a script keeps is waited for.
  wrapAccessor(HTMLImageElement.prototype, "src", "set", (call, args, image) => {
    call(args);
    const cause = handOn(causeNow(), "image", 0);
    if (!cause || !tracker.action().epoch) return;
    const job = start("image", "an image", cause, 0, IMAGE_MS);
    endOnEvent(job, image, "load", "error");
    tracker.nextTask(() => {
      if (isConnected(image)) job.patience = 0;
    });
  });
  followPromise(HTMLImageElement.prototype, "decode", () =>
    start("image", "an image", causeNow(), 0, IMAGE_MS),
  );

  /** Calls that ask a person, by what they ask for. */
  const PROMPTS = {
    passkey: ["CredentialsContainer.create get"],
    "file picker": ["window showDirectoryPicker showOpenFilePicker showSaveFilePicker"],
    notifications: ["Notification requestPermission"],
    "clipboard-read": ["Clipboard.read readText"],
    "camera or microphone": ["MediaDevices.getUserMedia"],
    "screen capture": ["MediaDevices.getDisplayMedia"],
    device: ["USB.requestDevice", "HID.requestDevice", "Serial.requestPort"],
  };
  for (const [what, owners] of Object.entries(PROMPTS)) {
    /** @param {any[]} args */
    const begin = (args) => {
      // A passkey that is only offered among a field's suggestions asks nothing.
      const isSilent = !args[0]?.publicKey || args[0].mediation === "conditional";
      if (what === "passkey" && isSilent) return null;
      return start("prompt", what, causeNow(), 0, PROMPT_MS);
    };
    /** @param {Job} job @param {unknown} value @param {boolean} failed */
    const ended = (job, value, failed) => {
      const refused = failed || (what === "notifications" && value !== "granted");
      if (refused && isOwn(job.cause)) tracker.action().prompt = what;
    };
    for (const { owner, name } of methodsIn(owners)) followPromise(owner, name, begin, ended);
  }

  const codeOf = getter(GeolocationPositionError.prototype, "code");
  for (const name of ["getCurrentPosition", "watchPosition"]) {
    wrap(Geolocation.prototype, name, (call, args) => {
      const found = args[0];
      const failed = args[1];
      if (typeof found !== "function") return call(args);
      args[0] = (/** @type {unknown} */ position) => {
        resume(job);
        found(position);
      };
      args[1] = (/** @type {unknown} */ error) => {
        resume(job);
        if (codeOf(error) === 1 && isOwn(job.cause)) tracker.action().prompt = job.what;
        if (typeof failed === "function") failed(error);
      };
      const result = call(args);
      const job = start("prompt", "geolocation", causeNow(), 0, PROMPT_MS);
      return result;
    });
  }
}
