// arena.cjs tells arena, the load tester, what this client sees. Unless arena started the client, it does nothing.
// Load it with require or import. It reports frames by itself, and no call blocks or throws.
"use strict";

const { ARENA_EVENTS, ARENA_ADDR, ARENA_INDEX = 0, ARENA_COUNT = 1, ARENA_INPUT_RATE = 20 } = process.env;
const FRAME_MS = 5;
const MAX_CHARS = 2000; // in a datagram, and so under the 9,216 bytes that macOS allows

let socket;
let pending = ""; // the lines of this turn of the event loop, which share a datagram

function flush() {
  try {
    if (pending) socket.send(pending);
  } catch {} // arena has gone
  pending = "";
}

function report(index, what) {
  if (!socket) return;
  const line = `${index} ${what}`.replaceAll("\n", " ").slice(0, MAX_CHARS);
  if (pending.length + line.length > MAX_CHARS) flush();
  if (!pending) setImmediate(flush);
  pending += line + "\n";
}

const field = (name, value) => (value == null ? "" : ` ${name}=${String(value)}`);

const newBot = (index) => ({
  index, // the bot's number in the run
  joined: (room = "") => report(index, `joined ${String(room)}`),
  waiting: () => report(index, "waiting"),
  input: (seq) => report(index, `input ${String(seq)}`),
  // Call this for every state that arrives. ack is the seq of the newest input that the server has applied.
  ticked: (state) => report(index, "ticked" + field("tick", state?.tick) + field("ack", state?.ack) + field("tickMs", state?.tickMs)),
  finished: () => report(index, "finished"),
  refused: (reason = "") => report(index, `refused ${String(reason)}`),
  fail: (text = "") => report(index, `fail ${String(text)}`),
  record: (name, ms) => report(index, `record ${name} ${ms}`),
  count: (name, n = 1) => report(index, `count ${name} ${n}`),
});

const port = Number(ARENA_EVENTS?.split(":")[1]);
if (port > 0 && port < 65536) {
  // With no lookup to wait for, a send leaves at once, even just before process.exit.
  socket = require("node:dgram").createSocket({ type: "udp4", lookup: (host, _, found) => found(null, host, 4) });
  socket.on("error", () => {});
  socket.connect(port, "127.0.0.1");
  socket.unref();
  process.on("exit", flush);
  // Node has no frames, but a timer runs just before each turn's reads, and is late when the event loop is.
  setInterval(() => ((pending += "frame\n"), flush()), FRAME_MS).unref();
}

exports.active = Boolean(socket);
exports.addr = ARENA_ADDR; // the server to connect to
exports.inputRate = Number(ARENA_INPUT_RATE); // inputs a second from each bot
exports.bots = Array.from({ length: Number(ARENA_COUNT) }, (_, i) => newBot(Number(ARENA_INDEX) + i)); // one for each bot to play
