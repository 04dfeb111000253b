// fetch, with Headers, Request and Response. A body arrives whole, so it is no stream.

function headerName(name) {
  name = String(name);
  if (!host.isToken(name)) throw new TypeError(`${JSON.stringify(name.slice(0, 40))} is no name for a header`);
  return name.toLowerCase();
}

class Headers extends Pairs {
  #values = new Map();

  constructor(init) {
    super();
    for (const [name, value] of pairsOf(init ?? [])) this.append(name, value);
  }

  append(name, value) {
    name = headerName(name);
    this.#values.set(name, [...(this.#values.get(name) ?? []), String(value).trim()]);
  }

  set(name, value) {
    this.#values.set(headerName(name), [String(value).trim()]);
  }

  delete(name) {
    this.#values.delete(headerName(name));
  }

  has(name) {
    return this.#values.has(headerName(name));
  }

  get(name) {
    return this.#values.get(headerName(name))?.join(", ") ?? null;
  }

  getSetCookie() {
    return [...(this.#values.get("set-cookie") ?? [])];
  }

  *entries() {
    for (const name of [...this.#values.keys()].sort()) {
      const values = name === "set-cookie" ? this.getSetCookie() : [this.get(name)];
      for (const value of values) yield [name, value];
    }
  }
}

// encodeBody returns a body's bytes, or null for none. It gives the headers the body's content type, unless they have one.
function encodeBody(body, headers) {
  if (body === undefined || body === null) return null;
  if (body instanceof FormData) body = multipart(body);
  const bytes = asBytes(body);
  let type = "text/plain;charset=UTF-8";
  if (bytes) type = body.type;
  if (body instanceof URLSearchParams) type = "application/x-www-form-urlencoded;charset=UTF-8";
  if (type && !headers.has("content-type")) headers.set("content-type", type);
  return bytes?.slice() ?? host.encode(String(body));
}

const bodyBytes = Symbol("body");

function unreadBody(message) {
  if (message.bodyUsed) throw new TypeError("the body has been read already");
  return message[bodyBytes];
}

function readBody(message) {
  const bytes = unreadBody(message);
  message.bodyUsed = bytes !== null;
  return bytes ?? new Uint8Array();
}

class Body {
  bodyUsed = false;

  constructor(body, headers) {
    this.headers = new Headers(headers);
    this[bodyBytes] = encodeBody(body, this.headers);
  }

  async bytes() {
    return readBody(this);
  }

  async arrayBuffer() {
    return readBody(this).buffer;
  }

  async blob() {
    return new Blob([readBody(this)], { type: this.headers.get("content-type") ?? "" });
  }

  async text() {
    return host.decode(readBody(this));
  }

  async json() {
    return JSON.parse(host.decode(readBody(this)));
  }
}

const hasNoBody = (method) => method === "GET" || method === "HEAD";

class Request extends Body {
  constructor(input, init) {
    const base = input instanceof Request ? input : null;
    super(init?.body ?? (base && unreadBody(base)), init?.headers ?? base?.headers);
    this.url = base?.url ?? new URL(input).href;
    this.method = String(init?.method ?? base?.method ?? "GET").toUpperCase();
    this.redirect = init?.redirect ?? base?.redirect ?? "follow";
    this.signal = init?.signal ?? base?.signal ?? new AbortSignal();
    if (hasNoBody(this.method) && this[bodyBytes]) throw new TypeError(`a ${this.method} request has no body: give method: "POST"`);
  }

  clone() {
    return new Request(this);
  }
}

class Response extends Body {
  type = "default";
  url = "";
  redirected = false;

  constructor(body, { status = 200, statusText = "", headers } = {}) {
    super(body, headers);
    this.status = status;
    this.statusText = statusText;
    this.ok = status >= 200 && status < 300;
  }

  static json(value, init) {
    return new Response(new Blob([JSON.stringify(value)], { type: "application/json" }), init);
  }

  clone() {
    return Object.assign(new Response(unreadBody(this), this), { type: this.type, url: this.url, redirected: this.redirected });
  }
}

// sendRequest returns a function that cancels the request. Until then, it ends in one call of succeed or fail.
function sendRequest({ method, url, headers, body, redirect = "follow" }, succeed, fail) {
  const options = { method, body, headers: { accept: "*/*", ...Object.fromEntries(headers) } };
  return host.request(url, options, redirect !== "follow", succeed, fail);
}

function fetch(input, init) {
  return new Promise((resolve, reject) => {
    const request = new Request(input, init);
    const { signal } = request;
    if (signal.aborted) return reject(signal.reason);

    const fail = (error) => {
      signal.removeEventListener("abort", abort);
      reject(error);
    };
    const abort = () => {
      cancel();
      fail(signal.reason);
    };
    const succeed = (answer) => {
      const response = Object.assign(new Response(answer.body, answer), { type: "basic", url: answer.url, redirected: answer.redirected });
      if (request.redirect === "error" && [301, 302, 303, 307, 308].includes(response.status)) {
        return fail(new TypeError('the server answered with a redirect, and the request has redirect: "error"'));
      }
      signal.removeEventListener("abort", abort);
      resolve(response);
    };
    const cancel = sendRequest({ ...request, body: request[bodyBytes] }, succeed, fail);
    signal.addEventListener("abort", abort);
  });
}

Object.assign(globals, { fetch, Headers, Request, Response });
