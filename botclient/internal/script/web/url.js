// URL and URLSearchParams. The host parses.

// pairsOf reads the argument of URLSearchParams or Headers: a sequence of pairs, or an object.
function pairsOf(init) {
  if (!init[Symbol.iterator]) return Object.entries(init);
  return Array.from(init, (item) => {
    const pair = [...item];
    if (pair.length !== 2) throw new TypeError("each item must be a pair of a name and a value");
    return pair;
  });
}

// Pairs gives a class that has entries() the other ways to iterate.
class Pairs {
  [Symbol.iterator]() {
    return this.entries();
  }

  *keys() {
    for (const [name] of this) yield name;
  }

  *values() {
    for (const [, value] of this) yield value;
  }

  forEach(callback, thisArg) {
    for (const [name, value] of this) callback.call(thisArg, value, name, this);
  }
}

const pairs = Symbol("pairs");
const onChange = Symbol("onChange"); // tells the URL that the parameters belong to

function parseQuery(query) {
  const fields = query.replace(/^\?/, "").split("&");
  return fields.filter(Boolean).map((field) => {
    const [name, ...value] = field.split("=");
    return [host.unescapeQuery(name), host.unescapeQuery(value.join("="))];
  });
}

const matching = (name, value) => (pair) => pair[0] === String(name) && (value === undefined || pair[1] === String(value));

class URLSearchParams extends Pairs {
  constructor(init = "") {
    super();
    const isObject = typeof init === "object" && init !== null;
    this[pairs] = isObject ? pairsOf(init).map((pair) => pair.map(String)) : parseQuery(String(init ?? ""));
  }

  #replace(list) {
    this[pairs] = list;
    this[onChange]?.();
  }

  get size() {
    return this[pairs].length;
  }

  get(name) {
    return this[pairs].find(matching(name))?.[1] ?? null;
  }

  getAll(name) {
    return this[pairs].filter(matching(name)).map((pair) => pair[1]);
  }

  has(name, value) {
    return this[pairs].some(matching(name, value));
  }

  append(name, value) {
    this[pairs].push([String(name), String(value)]);
    this[onChange]?.();
  }

  set(name, value) {
    const first = this[pairs].find(matching(name));
    if (!first) return this.append(name, value);
    first[1] = String(value);
    this.#replace(this[pairs].filter((pair) => pair === first || pair[0] !== first[0]));
  }

  delete(name, value) {
    const matches = matching(name, value);
    this.#replace(this[pairs].filter((pair) => !matches(pair)));
  }

  sort() {
    this.#replace(this[pairs].sort(([a], [b]) => (a > b) - (a < b)));
  }

  *entries() {
    for (let i = 0; i < this[pairs].length; i++) yield [...this[pairs][i]];
  }

  toString() {
    return this[pairs].map(([name, value]) => host.escapeQuery(name) + "=" + host.escapeQuery(value)).join("&");
  }

  get [Symbol.toStringTag]() {
    return "URLSearchParams";
  }
}

const parseURL = (url, base) => host.parseURL(String(url), base === undefined ? undefined : String(base));

class URL {
  #parts;
  #params;

  constructor(url, base) {
    this.#parts = parseURL(url, base) ?? host.throwBadURL(String(url));
  }

  static canParse(url, base) {
    return parseURL(url, base) !== null;
  }

  static parse(url, base) {
    return URL.canParse(url, base) ? new URL(url, base) : null;
  }

  static {
    for (const name of ["href", "protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash"]) {
      Object.defineProperty(this.prototype, name, {
        enumerable: true,
        configurable: true,
        get() {
          return this.#parts[name];
        },
        set(value) {
          this.#parts = name === "href" ? new URL(value).#parts : host.changeURL(this.href, name, String(value));
          if (this.#params) this.#params[pairs] = parseQuery(this.search);
        },
      });
    }
  }

  get origin() {
    return /^(https?|wss?|ftp):$/.test(this.protocol) ? `${this.protocol}//${this.host}` : "null";
  }

  get searchParams() {
    if (!this.#params) {
      this.#params = new URLSearchParams(this.search);
      this.#params[onChange] = () => (this.#parts = host.changeURL(this.href, "search", this.#params.toString()));
    }
    return this.#params;
  }

  toString() {
    return this.href;
  }

  toJSON() {
    return this.href;
  }
}

Object.assign(globals, { URL, URLSearchParams });
