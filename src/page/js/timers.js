// Timers for our world in a document where scripts may not run, such as a sandboxed frame. Chrome
// drops a timer's callback there, but still runs the scheduler's tasks.

const scriptsAreOff = matchMedia("(scripting: none)").matches;

if (scriptsAreOff) {
  /** @type {Set<number>} */
  const armed = new Set();
  let lastId = 0;
  Object.assign(window, {
    /** @param {() => void} callback @param {number} ms */
    setTimeout(callback, ms = 0) {
      const id = ++lastId;
      armed.add(id);
      const run = () => armed.delete(id) && callback();
      Reflect.get(window, "scheduler").postTask(run, { delay: Math.max(0, Math.ceil(ms)) });
      return id;
    },
    /** @param {number} id */
    clearTimeout: (id) => armed.delete(id),
  });
}
