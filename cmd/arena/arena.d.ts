// What an arena script can use. Keep this file beside the script, and an editor or tsc completes and checks it:
//
//   /// <reference path="arena.d.ts" />
//   export function onInput(bot: Bot, seq: number) {}
//
// In JavaScript, put /** @type {Hooks["onInput"]} */ before the function.

// A script can use the browser globals in this list, and no others. SDKs' types need TypeScript's whole "dom" library,
// so tsc also accepts names such as document, which fail when arena runs the script.
//
//   AbortController AbortSignal Blob CloseEvent CryptoKey CustomEvent DOMException Event EventTarget File FinalizationRegistry
//   FormData Headers MessageEvent Request Response TextDecoder TextEncoder URL URLSearchParams WeakRef WebSocket XMLHttpRequest
//   atob btoa clearInterval clearTimeout console crypto fetch performance queueMicrotask self setInterval setTimeout structuredClone

/// <reference lib="es2022" />
/// <reference lib="dom" />
/// <reference lib="dom.iterable" />

/** The functions that arena calls, if the script exports or declares them. Message is the type of what onMessage gets. */
interface Hooks<Message = string | Uint8Array> {
  /** Runs when a session begins: log in and connect here. Without it, arena connects and speaks its own protocol. */
  onStart(bot: Bot): void | Promise<void>;
  /** Send one input here. Runs at the input rate while the bot plays, with seq counting from 1 in each session. */
  onInput(bot: Bot, seq: number): void;
  /** Gets each state of arena's protocol, in a script without onStart. */
  onState(bot: Bot, state: State): void;
  /** Gets each whole message of the connections from bot.connect. */
  onMessage(bot: Bot, data: Message, connection: Connection): void;
  /** Runs when the server closes a connection. That is a drop, unless the bot calls finished or connects again within the join timeout. */
  onClose(bot: Bot, status: CloseStatus, connection: Connection): void;
  /** Runs when the session ends, for any reason. The bot can still send, record and count. */
  onStop(bot: Bot): void;
}

/** One bot during one session, from connecting to leaving. A bot that rejoins gets a new object. */
interface Bot {
  /** Its number in the run, from 0. */
  readonly index: number;
  /** The value of --addr, as typed. */
  readonly addr: string;
  /** The value of --room, or the room of its group in a scenario, or "". */
  readonly room: string;
  /** The environment variable ARENA_TOKEN, or "". */
  readonly token: string;
  /** The values of --env. */
  readonly env: Readonly<Record<string, string>>;
  /** Keep the bot's own state here, because top-level variables are shared with other bots. */
  data: Record<string, any>;

  /** Returns a random number from 0 up to 1. The same --seed and index give the same numbers. */
  random(): number;
  /** Sets the keys that the bot holds. Only for arena's own protocol, in a script without onStart. */
  press(keys?: { up?: boolean; down?: boolean; left?: boolean; right?: boolean }): void;
  /** Makes an HTTP request. It resolves for any status, even 500, and rejects only if no response comes. */
  fetch(url: string | URL, options?: FetchOptions): Promise<FetchAnswer>;
  /** Opens a connection: ws://, wss://, tcp://, tls://, udp://, enet:// or kcp2k://. A bot may hold several. */
  connect(url: string | URL, options?: ConnectOptions): Promise<Connection>;
  /** Sends one message on the newest open connection. */
  send(data: string | Bytes, options?: SendOptions): void;
  /** Closes the newest open connection. The session goes on. */
  close(): void;
  /** Calls fn after ms milliseconds, unless the session has ended by then. */
  after(ms: number, fn: () => void): void;

  /** Call this when play begins. arena starts to call onInput, and expects states from now on. The report names the room. */
  joined(room?: string | number | bigint): void;
  /** Call this on entering a queue, a lobby or a results screen. Until the next joined, no states are expected and onInput pauses. */
  waiting(): void;
  /** Ends the session as planned. The bot then begins a new one. */
  finished(): void;
  /** Call this for each state from the server, in the handler that receives it. arena measures the rate and the gaps. */
  ticked(state?: Ticked): void;
  /** Has arena measure states and repeat inputs while the bot plays, so that the script runs less often. A later call replaces the rules. */
  offload(rules: Offload): void;
  /** Call this when the server turns the bot away. It ends the session, as a failed join or, after joined or waiting, a drop. */
  refused(reason?: string): void;
  /** Adds a sample to the measure custom.NAME. */
  record(name: string, ms: number): void;
  /** Adds n, or 1, to the counter custom.NAME. */
  count(name: string, n?: number): void;
  /** Reports that the server broke a rule of your game, which fails the check "violations". The bot plays on. */
  fail(text: string): void;
}

interface Connection {
  /** Sends one message. A string goes as UTF-8, and as text on a WebSocket. */
  send(data: string | Bytes, options?: SendOptions): void;
  /** Closes the connection. onClose is not called. */
  close(): void;
}

/** For enet:// and kcp2k://. */
interface SendOptions {
  /** 0 by default. */
  channel?: number;
  /** true by default. */
  reliable?: boolean;
}

interface CloseStatus {
  /** A WebSocket's close code, or ENet's disconnect data. 1005 for an empty close frame, and 1006 if the connection just ended. */
  code: number;
  reason: string;
}

type Bytes = ArrayBuffer | ArrayBufferView | number[];

interface Ticked {
  /** The room's tick number. */
  tick?: number | bigint;
  /** The newest seq from onInput that the server has applied. */
  ack?: number | bigint;
  /** How many milliseconds the server worked on a tick. 0 means not measured. */
  tickMs?: number;
}

interface Offload {
  /** Which messages are states, and where their numbers are. Without it, the script gets every message. */
  state?: MessageFilter & { tick?: FieldPath; ack?: FieldPath; tickMs?: FieldPath };
  /** Which of the script's messages are inputs, and where their seq is. Without it, onInput makes every input. */
  input?: MessageFilter & { seq?: FieldPath };
  /** How many states, and calls of onInput, the script gets in a second: 2 by default. With 0, onInput runs once a round. */
  rate?: number;
}

interface MessageFilter {
  /** What the message starts with. The value follows it. */
  prefix?: string | Bytes;
  /** How the value is encoded. JSON by default. */
  codec?: typeof import("arena").msgpack | ProtobufType | "bytes";
  /** Paths, and the values that they must have. */
  where?: FieldValues;
}

/** As in "world.tick" or ["players", { id: 7 }, "ack"]. With the codec "bytes", a type and an offset, as in "u32le@4". */
type FieldPath = string | number | (string | number | bigint | FieldValues)[];

type FieldValues = Record<string, string | number | bigint | boolean | null>;

interface FetchOptions {
  method?: string;
  headers?: Record<string, string | number>;
  body?: string | Bytes;
}

interface FetchAnswer {
  status: number;
  /** Names are in lower case. */
  headers: Record<string, string>;
  /** The body as UTF-8. */
  body: string;
  bytes: Uint8Array;
}

interface ConnectOptions {
  /** For tcp:// and tls://: how a message ends. "line" is a newline, "raw" is no framing, and the rest are length prefixes. */
  framing?: "line" | "u16be" | "u16le" | "u32be" | "u32le" | "varint" | "raw";
  /** For a WebSocket's opening request. */
  headers?: Record<string, string | number>;
  /** Set this if a length prefix of 2 or 4 bytes counts those bytes too. */
  lengthIncludesItself?: boolean;
  /** The WebSocket subprotocols to offer. */
  protocols?: string | string[];
  /** Offers permessage-deflate on a WebSocket. */
  compress?: boolean;
  /** How many channels to ask an ENet server for. By default, all that it grants. */
  channels?: number;
  /** The 32-bit value that goes with ENet's connect. */
  data?: number;
}

/** A state of arena's own coin game, as onState gets it. */
interface State {
  tick: number;
  ack: number;
  me: Player;
  players: Player[];
  coins: Coin[];
}

interface Player {
  x: number;
  y: number;
  id: number;
  score: number;
}

interface Coin {
  x: number;
  y: number;
}

/** A message type of an imported .proto file. Fields are in camelCase, and an integer past 2^53 is a bigint. */
interface ProtobufType<Message = any> {
  decode(bytes: Bytes): Message;
  encode(message: Partial<Message>): Uint8Array<ArrayBuffer>;
}

declare module "*.proto" {
  const schema: {
    /** Finds a message type by its full name, such as "game.State". */
    type<Message = any>(name: string): ProtobufType<Message>;
  };
  export default schema;
}

declare module "*.csv" {
  /** The rows after the header, keyed by its names. */
  const rows: Record<string, string>[];
  export default rows;
}

declare module "arena" {
  /** Decompresses gzip, zlib or raw deflate, whichever the bytes are. */
  export function inflate(bytes: Bytes): Uint8Array<ArrayBuffer>;
  /** MessagePack. An integer past 2^53 is a bigint. */
  export const msgpack: {
    decode<Value = any>(bytes: Bytes): Value;
    encode(value: unknown): Uint8Array<ArrayBuffer>;
  };
}
