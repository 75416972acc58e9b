// The scripts of this folder run in the page's own world, where the page may replace any global and
// any method of a built-in prototype. They take what they need before the page's scripts run. Code
// that runs later uses only that: no method of an array or a string, and no `for…of`, spread or
// array pattern, which go through a replaceable iterator.

/** @typedef {ReturnType<typeof takeNatives>} Natives */

function takeNatives() {
  "use strict";
  const { apply, defineProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;
  const { Proxy } = window;

  /**
   * A method as a function that takes its `this` first.
   * @param {Function} native @returns {(self: unknown, ...args: unknown[]) => any}
   */
  function method(native) {
    return (self, ...args) => apply(native, self, args);
  }

  /** @param {object} owner @param {string} name */
  function getter(owner, name) {
    return method(getOwnPropertyDescriptor(owner, name)?.get ?? (() => undefined));
  }

  /**
   * A subclass with its own copy of each method.
   * @template {new () => object} C @param {C} Base @returns {C}
   */
  function ownCopyOf(Base) {
    const Own = class extends /** @type {any} */ (Base) {};
    for (const key of ownKeys(Base.prototype)) {
      defineProperty(Own.prototype, key, getOwnPropertyDescriptor(Base.prototype, key) ?? {});
    }
    return /** @type {any} */ (Own);
  }

  /**
   * Puts `around` in a function's place. A proxy keeps its name, length and native source text.
   * @param {Function} native
   * @param {(call: (args: any[]) => any, args: any[], self: any) => any} around
   */
  function intercept(native, around) {
    /** @type {ProxyHandler<Function> & {__proto__: null}} */
    const handler = {
      __proto__: null,
      apply: (_, self, args) => around((given) => apply(native, self, given), args, self),
    };
    return new Proxy(native, handler);
  }

  return {
    apply,
    method,
    getter,
    Map: ownCopyOf(Map),
    Set: ownCopyOf(Set),
    WeakMap: ownCopyOf(WeakMap),
    listen: method(EventTarget.prototype.addEventListener),
    then: method(Promise.prototype.then),
    slice: method(String.prototype.slice),
    indexOf: method(String.prototype.indexOf),
    now: Date.now,

    /** @param {any} owner @param {string} name @param {Parameters<typeof intercept>[1]} around */
    wrap(owner, name, around) {
      if (typeof owner?.[name] === "function") owner[name] = intercept(owner[name], around);
    },

    /**
     * @param {object} owner @param {string} name @param {"get" | "set"} side
     * @param {Parameters<typeof intercept>[1]} around
     */
    wrapAccessor(owner, name, side, around) {
      const native = getOwnPropertyDescriptor(owner, name)?.[side];
      if (native) defineProperty(owner, name, { [side]: intercept(native, around) });
    },

    /**
     * Shows each new instance of a global class to `created`.
     * @param {string} name @param {(instance: any) => void} created
     */
    wrapConstructor(name, created) {
      const { construct } = Reflect;
      const globals = /** @type {any} */ (window);
      const Native = globals[name];
      if (!Native) return;
      /** @type {ProxyHandler<Function> & {__proto__: null}} */
      const handler = {
        __proto__: null,
        construct(_, args, subclass) {
          const instance = construct(Native, args, subclass);
          created(instance);
          return instance;
        },
      };
      globals[name] = Native.prototype.constructor = new Proxy(Native, handler);
    },
  };
}
