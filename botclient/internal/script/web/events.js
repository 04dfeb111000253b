// DOMException, events and AbortController. A target has no parent, so no event bubbles.

const EXCEPTION_CODES = {
  NotSupportedError: 9, InvalidStateError: 11, SyntaxError: 12, InvalidAccessError: 15, AbortError: 20,
  TimeoutError: 23, DataCloneError: 25,
};

class DOMException extends Error {
  constructor(message = "", name = "Error") {
    super(message);
    this.name = name;
    this.code = EXCEPTION_CODES[name] ?? 0;
  }
}

const stopped = Symbol("stopped");

class Event {
  constructor(type, { cancelable = false } = {}) {
    this.type = String(type);
    this.cancelable = cancelable;
    this.timeStamp = host.now();
  }

  preventDefault() {
    this.defaultPrevented = this.cancelable;
  }

  stopPropagation() {}

  stopImmediatePropagation() {
    this[stopped] = true;
  }
}

// With defaults on the prototype, the event for each message is a small literal.
Object.assign(Event.prototype, { target: null, currentTarget: null, bubbles: false, cancelable: false, defaultPrevented: false });

class CustomEvent extends Event {
  constructor(type, init = {}) {
    super(type, init);
    this.detail = init.detail ?? null;
  }
}

class MessageEvent extends Event {
  constructor(type, init = {}) {
    super(type, init);
    this.data = init.data ?? null;
  }
}

class CloseEvent extends Event {
  constructor(type, init = {}) {
    super(type, init);
    this.code = init.code ?? 0;
    this.reason = init.reason ?? "";
    this.wasClean = init.wasClean ?? false;
  }
}

// A target's listeners by type. A list is replaced and never changed, so that a listener may add or remove others.
const listeners = Symbol("listeners");

const captures = (options) => Boolean(typeof options === "object" ? options?.capture : options);

class EventTarget {
  constructor() {
    this[listeners] = Object.create(null);
  }

  addEventListener(type, callback, options) {
    const list = this[listeners][type] ?? [];
    const capture = captures(options);
    if (!callback || options?.signal?.aborted || list.some((l) => l.callback === callback && l.capture === capture)) return;
    this[listeners][type] = [...list, { callback, capture, once: options?.once, removed: false }];
    options?.signal?.addEventListener("abort", () => this.removeEventListener(type, callback, capture));
  }

  removeEventListener(type, callback, options) {
    const list = this[listeners][type];
    const listener = list?.find((l) => l.callback === callback && l.capture === captures(options));
    if (!listener) return;
    listener.removed = true;
    this[listeners][type] = list.filter((l) => l !== listener);
  }

  dispatchEvent(event) {
    event.target = event.currentTarget = this;
    callListeners(this, event, this[listeners][event.type] ?? []);
    return !event.defaultPrevented;
  }
}

function callListeners(target, event, list) {
  for (let i = 0; i < list.length && !event[stopped]; i++) {
    const { callback, capture, once, removed } = list[i];
    if (removed) continue;
    if (once) target.removeEventListener(event.type, callback, capture);
    if (typeof callback === "function") callback.call(target, event);
    else callback.handleEvent(event);
  }
}

// fire gives an event to the target's handler, such as onopen, and then to its listeners.
function fire(target, event) {
  event.target = event.currentTarget = target;
  const handler = target["on" + event.type];
  if (typeof handler === "function") handler.call(target, event);
  callListeners(target, event, target[listeners][event.type] ?? []);
}

const handles = (target, type) => typeof target["on" + type] === "function" || target[listeners][type]?.length > 0;

// defineConstants numbers the names from 0, on a class and on its objects.
function defineConstants(constructor, names) {
  names.forEach((name, value) => (constructor[name] = constructor.prototype[name] = value));
}

class AbortSignal extends EventTarget {
  aborted = false;
  reason = undefined;
  onabort = null;

  throwIfAborted() {
    if (this.aborted) throw this.reason;
  }

  static abort(reason) {
    const signal = new AbortSignal();
    abortSignal(signal, reason);
    return signal;
  }

  static timeout(ms) {
    const signal = new AbortSignal();
    host.setTimeout(() => abortSignal(signal, new DOMException(`no answer within ${ms} ms`, "TimeoutError")), ms);
    return signal;
  }

  static any(sources) {
    const signal = new AbortSignal();
    for (const source of sources) {
      if (source.aborted) abortSignal(signal, source.reason);
      source.addEventListener("abort", () => abortSignal(signal, source.reason), { signal });
    }
    return signal;
  }
}

function abortSignal(signal, reason = new DOMException("the operation was aborted", "AbortError")) {
  if (signal.aborted) return;
  signal.aborted = true;
  signal.reason = reason;
  fire(signal, new Event("abort"));
}

class AbortController {
  signal = new AbortSignal();

  abort(reason) {
    abortSignal(this.signal, reason);
  }
}

function queueMicrotask(callback) {
  if (typeof callback !== "function") throw new TypeError("queueMicrotask takes a function");
  Promise.resolve().then(() => void callback());
}

Object.assign(globals, { DOMException, Event, CustomEvent, MessageEvent, CloseEvent, EventTarget });
Object.assign(globals, { AbortSignal, AbortController, queueMicrotask });
