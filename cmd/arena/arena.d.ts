// What an arena script can use. Keep this file beside the script, and an editor completes and checks it:
//
//   /// <reference path="arena.d.ts" />
//   /** @type {Hooks<string>["onMessage"]} */
//   function onMessage(bot, data) {}

/** A script's top-level functions. Each is optional. Message is what the connection brings. */
interface Hooks<Message = string | Uint8Array> {
  /** Begins a stay, in place of arena's own dial and Join. */
  onStart(bot: Bot): void | Promise<void>;
  /** Runs at the input rate once the bot has joined. seq counts from 1. */
  onInput(bot: Bot, seq: number): void;
  /** Gets each state of arena's protocol, in a script without onStart. */
  onState(bot: Bot, state: State): void;
  /** Gets each whole message, in a script with onStart. */
  onMessage(bot: Bot, data: Message): void;
  /** Ends a stay, however that came about. The bot can still send, record and count. */
  onStop(bot: Bot): void;
}

/** One stay of one bot. A bot that rejoins gets a new one. */
interface Bot {
  /** Its number in the run, from 0. */
  readonly index: number;
  /** The run's address, as typed. */
  readonly addr: string;
  /** Its group's room, or "". */
  readonly room: string;
  /** ARENA_TOKEN, or "". */
  readonly token: string;
  /** The values of --env. */
  readonly env: Readonly<Record<string, string>>;
  /** For the bot's own state. Top-level variables are shared with other bots. */
  data: Record<string, any>;

  /** A number from 0 up to 1, which follows from --seed and index. */
  random(): number;
  /** Sets the keys that arena's protocol sends. */
  press(keys?: { up?: boolean; down?: boolean; left?: boolean; right?: boolean }): void;
  /** Makes an HTTP request. Any status is an answer; it rejects if none comes. */
  fetch(url: string, options?: FetchOptions): Promise<FetchAnswer>;
  /** Opens the bot's one connection: ws://, wss://, udp:// or tcp://. */
  connect(url: string, options?: ConnectOptions): Promise<void>;
  /** Sends one message. A string goes as UTF-8, and as text on a WebSocket. */
  send(data: string | Bytes): void;
  /** Closes the connection. The stay goes on, and states are still due. */
  close(): void;
  /** Calls fn once, unless the stay has ended. */
  after(ms: number, fn: () => void): void;

  /** Says that the bot is in, and where. Inputs start, and states are due. */
  joined(room?: string | number): void;
  /** Says that the message in hand is a state. */
  ticked(state?: Ticked): void;
  /** Ends the stay as the server's doing: a failure to join or, after joined, a drop. */
  refused(reason?: string): void;
  /** Adds a sample to the measure custom.NAME. */
  record(name: string, ms: number): void;
  /** Adds n, or 1, to the counter custom.NAME. */
  count(name: string, n?: number): void;
  /** Counts a violation. The bot plays on. */
  fail(text: string): void;
}

type Bytes = ArrayBuffer | ArrayBufferView | number[];

interface Ticked {
  /** The room's tick number. */
  tick?: number | bigint;
  /** The newest seq from onInput that the server has applied. */
  ack?: number | bigint;
  /** How long the server worked on a tick. 0 means not measured. */
  tickMs?: number;
}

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
  /** Offers permessage-deflate to a WebSocket server. */
  compress?: boolean;
  /** How tcp:// and tls:// mark messages. */
  framing?: "line" | "u16be" | "u16le" | "u32be" | "u32le" | "varint" | "raw";
  /** For a WebSocket's opening request. */
  headers?: Record<string, string | number>;
  /** The fixed-size length before each message counts its own bytes too. */
  lengthIncludesItself?: boolean;
  /** The WebSocket subprotocols to offer. */
  protocols?: string | string[];
}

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

interface Console {
  log(...values: unknown[]): void;
  info(...values: unknown[]): void;
  warn(...values: unknown[]): void;
  error(...values: unknown[]): void;
  debug(...values: unknown[]): void;
}

interface Performance {
  /** Milliseconds on a steady clock. */
  now(): number;
}

interface TextEncoder {
  encode(text?: string): Uint8Array;
}

interface TextDecoder {
  decode(bytes?: Bytes): string;
}

// These need "lib": ["esnext"] in jsconfig.json, which leaves out the browser's own.
declare var console: Console;
declare var performance: Performance;
declare var TextEncoder: new () => TextEncoder;
declare var TextDecoder: new (encoding?: "utf-8") => TextDecoder;
declare function btoa(text: string): string;
declare function atob(base64: string): string;
