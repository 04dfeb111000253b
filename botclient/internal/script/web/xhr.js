// XMLHttpRequest, asynchronous only.

class XMLHttpRequest extends EventTarget {
  readyState = 0;
  responseType = "";
  timeout = 0;
  upload = new EventTarget();

  #request;
  #cancel; // set while a request is under way
  #timer;
  #answer;
  #response;

  open(method, url, async = true, user, password) {
    if (!async) throw new DOMException("a synchronous XMLHttpRequest would hold up every bot: use await fetch()", "InvalidAccessError");
    const target = new URL(url);
    target.username = user ?? target.username;
    target.password = password ?? target.password;
    this.#reset();
    this.#request = { method: String(method).toUpperCase(), url: target.href, headers: new Headers() };
    if (this.readyState !== this.OPENED) this.#enter(this.OPENED);
  }

  setRequestHeader(name, value) {
    this.#mustBeOpened();
    this.#request.headers.append(name, value);
  }

  overrideMimeType() {} // text is always read as UTF-8

  send(body) {
    this.#mustBeOpened();
    const request = this.#request;
    request.body = hasNoBody(request.method) ? null : encodeBody(body, request.headers);
    const succeed = (answer) => this.#load(answer);
    this.#cancel = sendRequest(request, succeed, (error) => this.#fail("error", error));
    if (this.timeout > 0) this.#timer = host.setTimeout(() => this.#fail("timeout"), this.timeout);
    this.#progress("loadstart");
  }

  abort() {
    if (this.#cancel) this.#fail("abort");
    if (this.readyState === this.DONE) {
      this.#reset();
      this.readyState = this.UNSENT;
    }
  }

  get status() {
    return this.#answer?.status ?? 0;
  }

  get statusText() {
    return this.#answer?.statusText ?? "";
  }

  get responseURL() {
    return this.#answer?.url ?? "";
  }

  get responseText() {
    return this.#answer ? host.decode(this.#answer.body) : "";
  }

  get response() {
    if (this.responseType === "" || this.responseType === "text") return this.responseText;
    if (!this.#answer || this.readyState !== this.DONE) return null;
    this.#response ??= this.#convert(this.#answer.body);
    return this.#response;
  }

  getResponseHeader(name) {
    return this.#answer?.headers.get(name) ?? null;
  }

  getAllResponseHeaders() {
    return Array.from(this.#answer?.headers ?? [], ([name, value]) => `${name}: ${value}\r\n`).join("");
  }

  #convert(body) {
    if (this.responseType === "arraybuffer") return body;
    if (this.responseType === "blob") return new Blob([body], { type: this.getResponseHeader("content-type") ?? "" });
    try {
      return this.responseType === "json" ? JSON.parse(this.responseText) : null;
    } catch {
      return null;
    }
  }

  #mustBeOpened() {
    if (this.readyState !== this.OPENED || this.#cancel) throw new DOMException("call open() first", "InvalidStateError");
  }

  #stop() {
    this.#cancel?.();
    host.clearTimeout(this.#timer);
    this.#cancel = undefined;
  }

  #reset() {
    this.#stop();
    this.#answer = this.#response = undefined;
  }

  #enter(state) {
    this.readyState = state;
    fire(this, new Event("readystatechange"));
  }

  #progress(type, fields) {
    const size = this.#answer?.body.byteLength ?? 0;
    fire(this, Object.assign(new Event(type), { loaded: size, total: size, lengthComputable: size > 0 }, fields));
  }

  #load(answer) {
    answer.headers = new Headers(answer.headers);
    this.#answer = answer;
    for (const state of [this.HEADERS_RECEIVED, this.LOADING]) {
      this.#enter(state);
      if (this.#answer !== answer) return; // a handler called abort or open
    }
    this.#stop();
    this.#progress("progress");
    this.#finish("load");
  }

  #fail(type, error) {
    this.#reset();
    this.#finish(type, error && { message: error.message });
  }

  #finish(type, fields) {
    this.#enter(this.DONE);
    this.#progress(type, fields);
    this.#progress("loadend");
  }
}

defineConstants(XMLHttpRequest, ["UNSENT", "OPENED", "HEADERS_RECEIVED", "LOADING", "DONE"]);

// Libraries look for these on the prototype.
XMLHttpRequest.prototype.withCredentials = false;
for (const type of ["readystatechange", "loadstart", "progress", "load", "error", "abort", "timeout", "loadend"]) {
  XMLHttpRequest.prototype["on" + type] = null;
}

globals.XMLHttpRequest = XMLHttpRequest;
