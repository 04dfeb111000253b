// WeakRef and FinalizationRegistry, which the interpreter lacks. The standard lets an engine keep
// every target alive and never run a cleanup, and these do so.

class WeakRef {
  #target;

  constructor(target) {
    this.#target = target;
  }

  deref() {
    return this.#target;
  }
}

class FinalizationRegistry {
  #tokens = new WeakSet();

  register(target, heldValue, token) {
    if (token !== undefined) this.#tokens.add(token);
  }

  unregister(token) {
    return this.#tokens.delete(token);
  }
}

Object.assign(globals, { WeakRef, FinalizationRegistry });
