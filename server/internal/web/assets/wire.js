// @ts-check
// The frames of PROTOCOL.md that this page uses.

const VERSION = 1;
const utf8 = new TextEncoder();
const text = new TextDecoder("utf-8", { ignoreBOM: true });

export const Key = { up: 1, down: 2, left: 4, right: 8 };
export const Reason = { capacity: 3, idle: 4, slow: 5, shutdown: 7, denied: 8, roomFailed: 11 };
/** The types that a Refused may name. */
export const Type = { start: 0x08, move: 0x09 };

/** @param {number} n */
const u16 = (n) => [n >>> 8, n];
/** @param {string} s */
const str = (s) => [utf8.encode(s).length, ...utf8.encode(s)];
/** @param {number[]} bytes the type and the body; each is cut to its low eight bits */
const frame = (...bytes) => Uint8Array.of(...u16(bytes.length), ...bytes);

/** @param {string} s */
export const fitsStr = (s) => utf8.encode(s).length <= 255;

/** @param {string} name @param {string} room @param {string} token */
export const join = (name, room, token) => frame(0x01, VERSION, ...str(name), ...str(room), ...str(token));
/** @param {number} seq @param {number} keys */
export const input = (seq, keys) => frame(0x02, ...u16(seq >>> 16), ...u16(seq), keys);
/** @param {string} token */
export const resume = (token) => frame(0x03, VERSION, ...str(token));
export const leave = () => frame(0x04);
export const keepAlive = () => frame(0x05);
export const subscribeToNames = () => frame(0x06, 0, 1);
/** @param {number} seconds @param {number} coins */
export const configure = (seconds, coins) => frame(0x07, ...u16(seconds), coins);
export const start = () => frame(Type.start);
/** @param {number} place */
export const move = (place) => frame(Type.move, place);

/** @typedef {ReturnType<typeof frame>} Frame */
/** @typedef {NonNullable<ReturnType<typeof read>>} Message */
/** @template {Message["type"]} T @typedef {Extract<Message, {type: T}>} Of */

class Reader {
  #at = 0;
  #view;

  /** @param {ArrayBuffer} buffer */
  constructor(buffer) { this.#view = new DataView(buffer); }

  get done() { return this.#at >= this.#view.byteLength; }
  u8() { return this.#view.getUint8(this.#at++); }
  u16() { return this.u8() * 0x100 + this.u8(); }
  u32() { return this.u16() * 0x10000 + this.u16(); }
  flag() { return this.u8() === 1; }
  str() { return text.decode(this.bytes(this.u8())); }
  /** @param {number} n */
  bytes(n) { return this.#view.buffer.slice(this.#at, this.#at += n); }
  /** @template T @param {() => T} record */
  list(record) { return Array.from({ length: this.u16() }, record); }
}

/** @param {Reader} r one frame, from its type on */
function read(r) {
  const walker = () => ({ id: r.u16(), place: r.u8(), name: r.str() });
  /** @type {<T extends string, Body>(type: T, body: Body) => {type: T} & Body} */
  const message = (type, body) => ({ type, ...body });
  switch (r.u8()) {
    case 0x81: return message("welcome", {
      id: r.u16(), tickRate: r.u8(), width: r.u16(), height: r.u16(), room: r.str(), resumeToken: r.str(),
    });
    case 0x82: return message("state", {
      tick: r.u32(), ack: r.u32(), tickMicros: r.u32(),
      players: r.list(() => ({ id: r.u16(), x: r.u16(), y: r.u16(), score: r.u16() })),
      coins: r.list(() => ({ x: r.u16(), y: r.u16() })),
    });
    case 0x83: return message("playerLeft", { id: r.u16(), reason: r.u8() });
    case 0x84: return message("close", { reason: r.u8(), text: r.str() });
    case 0x86: return message("refused", { refusedType: r.u8(), text: r.str() });
    case 0x88: return message("named", { id: r.u16(), name: r.str() });
    case 0x89: return message("lobby", {
      playing: r.flag(), lastTick: r.u32(), host: r.u16(), seconds: r.u16(), coins: r.u8(),
      members: r.list(() => ({ id: r.u16(), connected: r.flag(), name: r.str() })),
    });
    case 0x8a: return message("results", { match: r.u32(), standings: r.list(() => ({ id: r.u16(), score: r.u16(), name: r.str() })) });
    case 0x8b: return message("missed", { count: r.u32() });
    case 0x8c: return message("roster", { walkers: r.list(walker) });
    case 0x8d: return message("entered", walker());
    case 0x8e: return message("moved", { id: r.u16(), place: r.u8() });
    default: return undefined;
  }
}

/**
 * Yields the messages in one WebSocket message, and skips unknown types.
 * @param {ArrayBuffer} data
 */
export function* decode(data) {
  for (const frames = new Reader(data); !frames.done;) {
    const message = read(new Reader(frames.bytes(frames.u16())));
    if (message) yield message;
  }
}
