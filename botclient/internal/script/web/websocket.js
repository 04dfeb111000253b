// WebSocket.

const [CONNECTING, OPEN, CLOSING, CLOSED] = [0, 1, 2, 3];
const NORMAL_CLOSURE = 1000;
const ABNORMAL_CLOSURE = 1006;
const MAX_REASON_BYTES = 123;

class WebSocket extends EventTarget {
  readyState = CONNECTING;
  binaryType = "blob";
  bufferedAmount = 0;
  protocol = "";
  extensions = "";

  #connection;

  // As in Node, the second argument may also be {protocols, headers}.
  constructor(url, protocols) {
    super();
    const target = URL.parse(url);
    if (!/^(ws|http)s?:$/.test(target?.protocol)) throw new DOMException("a WebSocket's URL starts with ws:// or wss://", "SyntaxError");
    this.url = target.href.replace(/^http/, "ws");
    const options = typeof protocols === "object" && !protocols?.[Symbol.iterator] ? protocols : { protocols };
    const headers = Object.fromEntries(new Headers(options?.headers));
    this.#connection = host.connect(this.url, { protocols: options?.protocols, headers, compress: true }, {
      opened: (protocol, extensions) => {
        Object.assign(this, { readyState: OPEN, protocol, extensions });
        fire(this, new Event("open"));
      },
      received: (data, timeStamp) => this.#receive(data, timeStamp),
      handlesClose: () => handles(this, "close") || (this.readyState === CONNECTING && handles(this, "error")),
      closed: (code, reason, error) => this.#closed(code, reason, error),
    });
  }

  send(data) {
    if (this.readyState === CONNECTING) throw new DOMException("the WebSocket is not open yet: send in onopen", "InvalidStateError");
    const sendable = typeof data === "string" || ArrayBuffer.isView(data) ? data : (asBytes(data) ?? String(data));
    this.#connection.send(sendable);
  }

  close(code = NORMAL_CLOSURE, reason = "") {
    code = Number(code);
    reason = String(reason);
    if (code !== NORMAL_CLOSURE && !(code >= 3000 && code <= 4999)) {
      throw new DOMException(`a close code is 1000, or from 3000 to 4999, and not ${code}`, "InvalidAccessError");
    }
    if (host.encode(reason).length > MAX_REASON_BYTES) {
      throw new DOMException(`a close reason has at most ${MAX_REASON_BYTES} bytes`, "SyntaxError");
    }
    if (this.readyState >= CLOSING) return;
    const early = new Error("the WebSocket was closed before it was open");
    const status = this.readyState === OPEN ? [code, reason] : [ABNORMAL_CLOSURE, "", early];
    this.readyState = CLOSING;
    this.#connection.close(code, reason);
    host.setTimeout(() => this.#closed(...status));
  }

  // Every message comes through here, so this does without fire and MessageEvent's constructor.
  #receive(data, timeStamp) {
    if (typeof data !== "string" && this.binaryType === "blob") data = new Blob([data]);
    const event = { __proto__: MessageEvent.prototype, type: "message", data, timeStamp, target: this, currentTarget: this };
    if (this.onmessage) this.onmessage(event);
    const list = this[listeners].message;
    if (list) callListeners(this, event, list);
  }

  #closed(code, reason, error) {
    this.readyState = CLOSED;
    const wasClean = code !== ABNORMAL_CLOSURE;
    if (!wasClean) fire(this, Object.assign(new Event("error"), { error, message: error?.message }));
    fire(this, new CloseEvent("close", { code, reason, wasClean }));
  }
}

defineConstants(WebSocket, ["CONNECTING", "OPEN", "CLOSING", "CLOSED"]);
Object.assign(WebSocket.prototype, { onopen: null, onmessage: null, onerror: null, onclose: null });

globals.WebSocket = WebSocket;
