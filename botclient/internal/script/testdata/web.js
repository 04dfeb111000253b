// Each case must give the same in arena as in Node. base is the test's HTTP server.

const parts = (u) => [u.href, u.origin, u.protocol, u.username, u.password, u.host, u.hostname, u.port, u.pathname, u.search, u.hash];
const bytes = (...values) => Uint8Array.from(values);
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
const changed = (url, change) => (change(url), parts(url));

function inPieces(label, options, ...pieces) {
  const decoder = new TextDecoder(label, options);
  return [...pieces.map((piece) => decoder.decode(bytes(...piece), { stream: true })), decoder.decode()];
}

// talk opens a WebSocket, and returns what happens to it until it closes.
const talk = (url, protocols, onopen) => new Promise((done) => {
  const socket = new WebSocket(url, protocols);
  const seen = [socket.readyState];
  socket.onopen = () => (seen.push(socket.readyState, socket.protocol), onopen(socket));
  socket.addEventListener("message", ({ data, target }) => {
    seen.push(target === socket, data instanceof ArrayBuffer ? [...new Uint8Array(data)] : (data.size ?? data));
    if (data === "bye") socket.close();
  });
  socket.onclose = (event) => done([...seen, socket.readyState, event.code, event.reason, event.wasClean]);
});

const hex = (buffer) => [...new Uint8Array(buffer)].map((n) => n.toString(16)).join();
const hmacKey = (hash, usages = ["sign"], key = bytes(1, 2)) => crypto.subtle.importKey("raw", key, { name: "hmac", hash }, false, usages);

function form() {
  const f = new FormData();
  f.append("a", 1);
  f.append('b"\n', "é\nz\r");
  f.append("a", 2);
  f.append("blob", new Blob([bytes(97)]));
  f.append("file", new File(["x"], "old"), 'n"é.txt');
  f.set("typed", new File(["y"], "y.json", { type: "application/json" }));
  return f;
}

const cases = (base) => [
  () => parts(new URL("WSS://me:p w@Bücher.test:443/a/../b c?x=é y#f")),
  () => parts(new URL("../x?y", "http://[::1]:8080/a/b/c")),
  () => parts(new URL("tcp://host:1")),
  () => new URL("/login"),
  () => [URL.canParse("http://a b"), URL.canParse("a", "http://b"), JSON.stringify(new URL("http://a"))],
  () => changed(new URL("http://a:81/?x=1"), (u) => Object.assign(u, { protocol: "wss", port: 443, pathname: "é", hash: "h", host: "b" })),
  () => changed(new URL("http://a/?x=1&x=2#h"), (u) => (u.searchParams.set("x", "a b~*"), u.searchParams.append("&", "é"))),
  () => changed(new URL("http://a/?x=1"), (u) => u.searchParams.delete("x")),
  () => ((u) => ((u.searchParams, (u.search = "b=2")), [...u.searchParams]))(new URL("http://a/?x=1")),
  () => [...new URLSearchParams("?a=1=2&&b&c=%zz+%41%ff&a=%C3%A9")],
  () => [new URLSearchParams({ a: 1, b: null }), new URLSearchParams(new Map([["k", "\ud800"]])), new URLSearchParams()].map(String),
  () => ((p) => (p.sort(), p.delete("b", "2"), [p.size, p.getAll("b"), p.get("z"), p.has("a"), [...p.keys()]]))(new URLSearchParams("b=2&a=1&b=1")),
  () => new URLSearchParams([["a"]]),

  () => inPieces("utf-8", {}, [0xe2], [0x82], [0xac, 0xe2]),
  () => inPieces("utf-8", {}, [0xef], [0xbb, 0xbf], [0xef, 0xbb, 0xbf, 97]),
  () => inPieces("utf-8", { ignoreBOM: true }, [0xef, 0xbb, 0xbf, 97]),
  () => inPieces("utf-8", { fatal: true }, [0xef, 0xbf], [0xbd]),
  () => inPieces("utf-8", { fatal: true }, [97, 0xe2]),
  () => inPieces(" UTF-16 ", {}, [0xff, 0xfe, 0x3d], [0xd8, 0x00], [0xde, 97]),
  () => inPieces("utf-16be", { fatal: true }, [0xd8, 0x3d]),
  () => inPieces("shift_jis", {}, [0x82], [0xa0]),
  () => ((d) => [d.decode(bytes(0xe2, 0x82), { stream: true }), d.decode(bytes(0xac)), d.decode(bytes(0xac))])(new TextDecoder()),
  () => new TextDecoder().decode(bytes(0xf0, 0x9f, 0x98, 97, 0xed, 0xa0, 0x80, 0xc0)),
  () => new TextDecoder("latin1").decode(new DataView(bytes(1, 0xe9).buffer, 1)),
  () => [new TextDecoder(), new TextDecoder("ascii", { fatal: 1 })].map((d) => [d.encoding, d.fatal, d.ignoreBOM]),
  () => new TextDecoder("utf-9"),
  () => ((into) => [Object.values(new TextEncoder().encodeInto("a\ud800😀é", into.subarray(1))), [...into]])(new Uint8Array(10)),

  () => ((h) => (h.append("A", " 2 "), h.append("set-cookie", "y"), [...h, h.get("z"), h.has("a")]))(new Headers({ "Set-Cookie": "x", a: 1 })),
  () => new Headers({ "a b": 1 }),
  async () => ((b) => Promise.all([b.size, b.type, b.slice(1, -1).text()]))(new Blob(["é", bytes(97, 98), new Blob(["c"])], { type: "A/b" })),
  async () => ((r) => Promise.all([r.clone().json(), r.text(), r.ok, r.bodyUsed, [...r.headers]]))(Response.json([1], { status: 404 })),
  async () => ((r) => r.text().then(() => r.text()))(new Response("a")),
  () => new Request(base, { body: "a" }),
  async () => ((r) => Promise.all([r.status, r.statusText, r.ok, r.redirected, r.url, r.text()]))(await fetch(base + "/moved")),
  async () => ((r) => [r.status, r.headers.get("location")])(await fetch(base + "/moved", { redirect: "manual" })),
  () => fetch(base + "/moved", { redirect: "error" }),
  async () => (await fetch(new URL("/echo", base), { method: "post", body: new URLSearchParams({ a: "b c" }) })).text(),
  async () => (await fetch(new Request(base + "/echo", { method: "PUT", body: bytes(0, 97, 0).subarray(1, 2) }))).text(),
  async () => (await fetch(base + "/echo", { method: "POST", body: "é", headers: [["Content-Type", "a/b"]] })).text(),
  () => fetch(base + "/never", { signal: AbortSignal.timeout(5) }),
  () => fetch(base + "/never", { signal: AbortSignal.abort() }),
  () => ((c) => (setTimeout(() => c.abort(new RangeError())), fetch(base + "/never", { signal: AbortSignal.any([c.signal]) })))(new AbortController()),

  () => talk(base.replace("http", "ws") + "/ws", ["v1", "v2"], (s) => (s.send(new Blob(["ab"])), s.send(7), s.send("bye"))).then((seen) => seen.slice(0, -3)),
  () => talk(base + "/ws", "v2", (s) => ((s.binaryType = "arraybuffer"), s.send(bytes(1, 2).buffer), s.send("bye"))).then((seen) => seen.slice(0, -3)),
  () => talk(base + "/kick", [], () => {}),
  () => new WebSocket(base + "/ws").send("early"),
  () => new WebSocket(base + "/ws").close(1001),
  () => new WebSocket("tcp://host"),

  async () => {
    const seen = [];
    const interval = setInterval((word) => seen.push(word) > 4 && clearInterval(interval), 1, "interval");
    clearTimeout(setTimeout(() => seen.push("cleared")));
    queueMicrotask(() => seen.push("microtask"));
    Promise.resolve().then(() => seen.push("promise"));
    while (seen.length < 5) await sleep(1);
    await sleep(10);
    return seen;
  },
  () => {
    const [target, seen, controller] = [new EventTarget(), [], new AbortController()];
    const twice = () => seen.push("twice");
    target.addEventListener("a", twice);
    target.addEventListener("a", twice);
    target.addEventListener("a", { handleEvent: (event) => (seen.push(event.detail), event.preventDefault()) }, { once: true });
    target.addEventListener("a", (event) => event.stopImmediatePropagation(), { signal: controller.signal });
    target.addEventListener("a", () => seen.push("last"));
    seen.push(target.dispatchEvent(new CustomEvent("a", { detail: 7, cancelable: true })));
    controller.abort();
    seen.push(target.dispatchEvent(new Event("a")));
    return seen;
  },
  () => ((a) => [a instanceof Uint16Array, a.subarray(1).constructor.name, [...a]])(new (class Own extends Uint16Array {})([1, 2])),
  () => [bytes().constructor === Uint8Array, Uint8Array.name, Int32Array.BYTES_PER_ELEMENT, Object.getPrototypeOf(Int8Array).name],
  () => [new ArrayBuffer(4).slice(1).byteLength, "ab".repeat(2), "a".padStart(3), "a".padEnd(3, "b"), Object.keys(String.prototype)],
  () => Uint8Array(1),
  () => ((a) => [crypto.getRandomValues(a.subarray(1)).some(Boolean), a[0]])(new Uint32Array(9)),
  () => crypto.getRandomValues(new Float32Array(1)),
  () => crypto.getRandomValues(new Uint8Array(65537)),
  () => /^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/.test(crypto.randomUUID()),

  async () => (await Promise.all(["sha-1", "SHA-256", { name: "SHA-384" }, "SHA-512"].map((h) => crypto.subtle.digest(h, bytes(0, 97).subarray(1))))).map(hex),
  async () => hex(await crypto.subtle.digest("SHA-256", new ArrayBuffer(0))),
  () => crypto.subtle.digest("MD5", bytes()),
  () => crypto.subtle.digest("SHA-256", "text"),
  () => Promise.all(["SHA-256", "SHA-384", "SHA-512"].map(async (h) => hex(await crypto.subtle.sign("HMAC", await hmacKey(h), bytes(3))))),
  async () => ((k) => [k instanceof CryptoKey, k.type, k.extractable, k.usages, k.algorithm.name, k.algorithm.hash, k.algorithm.length])(await hmacKey("sha-256")),
  async () => {
    const key = await crypto.subtle.importKey("jwk", { kty: "oct", k: "-_8" }, { name: "HMAC", hash: "SHA-256" }, true, ["sign", "verify"]);
    const mac = await crypto.subtle.sign({ name: "HMAC" }, key, new DataView(bytes(1).buffer));
    return [hex(mac), await crypto.subtle.verify("HMAC", key, mac, bytes(1)), await crypto.subtle.verify("HMAC", key, mac, bytes(2))];
  },
  async () => crypto.subtle.sign("HMAC", await hmacKey("SHA-256", ["verify"]), bytes()),
  () => crypto.subtle.sign("HMAC", bytes(1), bytes()),
  () => hmacKey(undefined),
  () => hmacKey("SHA-256", []),
  () => hmacKey("SHA-256", ["sign"], bytes()),

  () => ((f) => (f.set("a", 3), f.delete("file"), [[...f].map(([k, v]) => [k, v.name ?? v]), f.getAll("a"), f.get("z"), f.has("blob")]))(form()),
  async () => {
    const text = await (await fetch(base + "/echo", { method: "POST", body: form() })).text();
    return text.replaceAll(/boundary=(.*?) /.exec(text)[1], "B").trim();
  },

  () => {
    const value = { list: [1, , { n: -0 }], map: new Map(), set: new Set([7n]), when: new Date(5), re: /a/gi, own: new (class { x = 1; get y() { return 2; } })() };
    value.map.set(value, value.list);
    const copy = structuredClone(value);
    const same = [copy === value, copy.list === value.list, copy.map.get(copy) === copy.list, 1 in copy.list, Object.is(copy.list[2].n, -0)];
    return [same, copy.set.has(7n), copy.when.getTime(), String(copy.re), copy.own, copy.own.y];
  },
  () => {
    const all = new Uint16Array([1, 2, 3]), [a, b, view] = structuredClone([all, all.subarray(1), new DataView(all.buffer, 2, 2)]);
    b[0] = 9;
    return [[...all], [...a], b instanceof Uint16Array, b.length, view.getUint8(0), view.byteLength];
  },
  () => ((e) => [e instanceof RangeError, e.message, e.cause, Object.keys(e)])(structuredClone(new RangeError("m", { cause: [1] }))),
  () => structuredClone(JSON.parse(JSON.stringify({ players: Array(40).fill({ name: "long enough to be built lazily", at: [1, 2] }) }))),
  () => Object.keys(structuredClone(JSON.parse('{"__proto__": {"a": 1}}'))),
  () => [structuredClone(new String("a")) instanceof String, structuredClone(null), structuredClone({ [Symbol.toStringTag]: "Own", a: 1 })],
  ...[() => {}, Symbol(), Promise.resolve(), new WeakMap()].map((value) => () => structuredClone({ value })),
];

async function runCases(base) {
  for (const [i, run] of cases(base).entries()) {
    const result = await (async () => run())().then(JSON.stringify, (error) => "throws " + error.name);
    console.log(i, encodeURI(result));
  }
  console.log("done");
}
