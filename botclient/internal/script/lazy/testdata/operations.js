// What a script can do to a parsed value. Each operation gets the value and a key.
const symbol = Symbol("s");
var keys = ["a", "b", 0, 1, 2, "1", "01", "-1", -1, 1.5, 24, 25, 26, 40, "", "__proto__", "length", "constructor", "toJSON", "é", "\ud800", "\ufffd", symbol];
const numeric = (a, b) => (typeof a === "number" ? a : 0) - (typeof b === "number" ? b : 0);
const method = (name, ...args) => (o) => Array.prototype[name].apply(o, args);

var operations = {
  get: (o, k) => o[k],
  same: (o, k) => o[k] === o[k],
  getAll: (o) => [...keys, ...keys].map((k) => typeof o[k]),
  has: (o, k) => k in o,
  hasOwn: (o, k) => Object.hasOwn(o, k),
  descriptor: (o, k) => Object.getOwnPropertyDescriptor(o, k),
  enumerable: (o, k) => Object.prototype.propertyIsEnumerable.call(o, k),
  destructure: (o, k) => { const { [k]: one, ...rest } = o; return [one, rest]; },
  within: (o) => { with (o) return [typeof a, typeof length]; },

  set: (o, k) => (o[k] = 3),
  setObject: (o, k) => (o[k] = { b: 1 }),
  setStrictly: (o, k) => { "use strict"; o[k] = 4; },
  setWithin: (o, k) => { if (Object.hasOwn(o, k) && typeof o[k] === "object" && o[k]) o[k].added = 1; },
  increment: (o, k) => o[k]++,
  remove: (o, k) => delete o[k],
  removeStrictly: (o, k) => { "use strict"; return delete o[k]; },
  getter: (o, k) => Object.defineProperty(o, k, { get() { return this === o ? 1 : 0; }, enumerable: true, configurable: true }) === o,
  setter: (o, k) => { let seen; Object.defineProperty(o, k, { set() { seen = this === o; } }); o[k] = 1; return seen; },
  hide: (o, k) => Reflect.defineProperty(o, k, { enumerable: false, writable: false }),
  assignTo: (o) => Object.assign(o, { a: 9, 3: 9, [symbol]: 9 }) === o,

  freeze: (o) => [Object.isFrozen(o), Object.freeze(o) === o, Object.isFrozen(o)],
  seal: (o) => [Object.isSealed(o), Object.seal(o) === o, Object.isSealed(o)],
  preventExtensions: (o) => [Object.isExtensible(o), Reflect.preventExtensions(o), Object.isExtensible(o)],

  keys: (o) => Object.keys(o),
  values: (o) => Object.values(o),
  entries: (o) => Object.entries(o),
  ownKeys: (o) => Reflect.ownKeys(o),
  forIn: (o) => { const seen = []; for (const k in o) seen.push(k); return seen; },
  forInDeleting: (o) => { const seen = []; for (const k in o) { seen.push(k); delete o.a; delete o[5]; } return seen; },
  spread: (o) => ({ ...o }),
  assignFrom: (o) => Object.assign({}, o),
  iterate: (o) => [...o],
  iterateGrowing: (o) => { let n = 0; for (const _ of o) if (n++ === 2) o.push(1); return n; },
  apply: (o) => ((...all) => all).apply(null, o),
  collect: (o) => [Array.from(o), new Set(o).size, new Map([[o, 1]]).get(o), new WeakSet([o]).has(o)],
  typedArray: (o) => Array.from(new Uint8Array(o)),

  kind: (o) => [typeof o, Array.isArray(o), o instanceof Array, o instanceof Object, Object.prototype.toString.call(o)],
  prototype: (o) => [Object.getPrototypeOf(o) === Object.prototype, Object.getPrototypeOf(o) === Array.prototype],
  adopt: (o) => Object.setPrototypeOf(o, { get inherited() { return this === o; } }).inherited,
  orphan: (o) => Reflect.setPrototypeOf(o, null),
  inherit: (o, k) => { const child = Object.create(o); const before = child[k]; child[k] = 5; return [before, Reflect.ownKeys(child)]; },
  wrap: (o, k) => new Proxy(o, {})[k],
  text: (o) => `${o}`,
  number: (o) => +o,
  stringify: (o) => JSON.stringify(o),
  stringifyIndented: (o) => JSON.stringify({ o }, (_, v) => (v === 7 ? undefined : v), 1),
  stringifyList: (o) => JSON.stringify({ a: 1, b: 2 }, o),

  map: method("map", (v, i) => [v, i]),
  filter: method("filter", (v) => typeof v === "object"),
  find: method("findLast", (v) => typeof v === "string"),
  reduce: method("reduce", (n, v) => n + typeof v, ""),
  indexOf: (o, k) => [Array.prototype.indexOf.call(o, o[k]), Array.prototype.includes.call(o, o[k])],
  at: method("at", -1),
  slice: method("slice", 1, -1),
  concat: (o) => [0].concat(o),
  flat: method("flat", 2),
  join: method("join", "|"),
  push: method("push", 1, {}),
  pop: method("pop"),
  shift: method("shift"),
  unshift: method("unshift", 1),
  splice: method("splice", 1, 2, "new"),
  reverse: method("reverse"),
  fill: method("fill", 0, 2, 4),
  copyWithin: method("copyWithin", 0, 3, 6),
  sort: method("sort", numeric),
  sortAsText: method("sort"),
  toSorted: method("toSorted", numeric),
};

// describe shows all that can be seen of a value, and which of its parts are the same object.
function describe(value, seen = new Map()) {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "function") return "function";
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
  if (seen.has(value)) return `#${seen.get(value)}`;
  if (seen.size > 900) return "…";
  seen.set(value, seen.size);
  const parts = Reflect.ownKeys(value).map((key) => {
    const d = Object.getOwnPropertyDescriptor(value, key);
    return `${describe(key)}/${+d.writable}${+d.enumerable}${+d.configurable}:${describe(d.get ?? d.value, seen)}`;
  });
  return `${Array.isArray(value) ? "array" : "object"}${Object.isExtensible(value) ? "" : "!"}{${parts}}`;
}

// The words of a TypeError name the built-in path that was taken, so only those of a SyntaxError are compared.
function attempt(action) {
  try {
    return action();
  } catch (error) {
    return error instanceof SyntaxError ? `${error}` : error.name;
  }
}

function exercise(text, revive, steps) {
  const reviver = revive ? (key, value) => (key === "b" ? undefined : value === 7 ? [key] : value) : undefined;
  const root = attempt(() => JSON.parse(text, reviver));
  const results = (eval(steps) ?? []).map(({ operation, path, key }) => {
    let value = root;
    for (const turn of path ?? []) {
      const name = keys[turn % keys.length];
      const next = name === "__proto__" ? null : value?.[name];
      if (typeof next === "object" && next !== null) value = next;
    }
    if (typeof value !== "object" || value === null) return "scalar";
    return attempt(() => operations[operation](value, keys[key % keys.length]));
  });
  // Describing a value reads all of it, so that comes last.
  const seen = new Map();
  return [...results, root].map((result) => describe(result, seen)).join("\n");
}
