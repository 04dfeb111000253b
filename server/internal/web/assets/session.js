// @ts-check
// Keeps a seat: joins, stays alive, and gets back in after a reload or a lost connection.

import * as wire from "./wire.js";

const STORAGE_KEY = "arena.ticket";
const RETRY_DELAYS_MS = [250, 1000, 2000, ...Array(24).fill(5000)];
const SILENT_BEATS = 6; // counting beats, not time, forgives a tab that was asleep

/** Indexed by Close's reason. */
const FAREWELLS = [
  "You have left the game",
  "The server could not accept what this page sent",
  "The server speaks another version of the protocol, so reload the page",
  "There is no free seat",
  "The server heard nothing from this page for too long",
  "The connection was too slow",
  "This page sent too much at once",
  "The server has shut down",
  "The server did not let you in",
  "The server has no such game",
  "You are now playing in another tab or window",
  "The room has crashed",
];

/** @typedef {{name: string, room: string, token: string, resumeToken: string}} Ticket what it takes to get in, or back in */

/**
 * @typedef {object} Listener
 * @property {(message: wire.Message) => void} receive
 * @property {() => void} reconnecting
 * @property {() => void} seatLost the seat was not held long enough, so a new one is being taken
 * @property {(text: string, reason?: number) => void} ended
 */

/** @returns {Ticket | null} the ticket that this tab had before a reload */
export const savedTicket = () => JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "null");

export class Session {
  #ticket;
  #listener;
  /** @type {WebSocket | undefined} */
  #socket;
  #heartbeat = new Worker("heartbeat.js");
  #silence = 0;
  #awaiting = false; // whether a Welcome or State is due; a lobby or the MUD may be silent for good
  #retries = RETRY_DELAYS_MS.length; // none until the first Welcome
  #retryTimer = 0;
  #lifetime = new AbortController();

  /** @param {Ticket} ticket @param {Listener} listener */
  constructor(ticket, listener) {
    this.#ticket = ticket;
    this.#listener = listener;
    this.#heartbeat.onmessage = () => this.#beat();
    // A browser may freeze a page that is left, and thaw it for the Back button.
    const { signal } = this.#lifetime;
    addEventListener("pagehide", () => this.#hangUp(), { signal });
    addEventListener("pageshow", ({ persisted }) => persisted && this.#connect(), { signal });
    this.#connect();
  }

  /** @param {wire.Frame} frame is dropped while there is no connection */
  send(frame) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(frame);
  }

  leave() {
    this.send(wire.leave());
    this.#end("");
  }

  #connect() {
    const url = new URL("ws", location.href);
    url.protocol = url.protocol.replace("http", "ws");
    const socket = this.#socket = new WebSocket(url);
    const { name, room, token, resumeToken } = this.#ticket;
    this.#silence = 0;
    this.#awaiting = true;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => this.send(resumeToken ? wire.resume(resumeToken) : wire.join(name, room, token));
    socket.onclose = () => this.#retry();
    socket.onmessage = ({ data }) => {
      this.#silence = 0;
      for (const message of wire.decode(data)) this.#receive(message);
    };
  }

  /** @param {wire.Message} message */
  #receive(message) {
    if (message.type === "close") return this.#closed(message);
    if (message.type === "state") this.#awaiting = true;
    if (message.type === "lobby") this.#awaiting = message.playing;
    if (message.type === "welcome") {
      this.#awaiting = false;
      this.#retries = 0;
      this.#ticket = { ...this.#ticket, room: message.room, resumeToken: message.resumeToken };
      sessionStorage.setItem(STORAGE_KEY, JSON.stringify(this.#ticket));
    }
    this.#listener.receive(message);
  }

  /** @param {wire.Of<"close">} close */
  #closed({ reason, text }) {
    if (reason === wire.Reason.idle || reason === wire.Reason.slow) {
      this.#retry();
    } else if (reason === wire.Reason.denied && this.#ticket.resumeToken) {
      this.#hangUp();
      this.#ticket.resumeToken = "";
      this.#listener.seatLost();
      this.#connect();
    } else {
      this.#end(`${FAREWELLS[reason] ?? "The server closed the connection"}.${text && ` The server says: ${text}.`}`, reason);
    }
  }

  #beat() {
    this.send(wire.keepAlive());
    if (this.#socket && this.#awaiting && ++this.#silence > SILENT_BEATS) this.#retry();
  }

  #retry() {
    this.#hangUp();
    const delay = RETRY_DELAYS_MS[this.#retries++];
    if (delay === undefined) return this.#end("The server cannot be reached. Check that it is running, and join again.");
    this.#listener.reconnecting();
    this.#retryTimer = setTimeout(() => this.#connect(), delay);
  }

  #hangUp() {
    clearTimeout(this.#retryTimer);
    if (!this.#socket) return;
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = undefined;
  }

  /** @param {string} text @param {number} [reason] */
  #end(text, reason) {
    this.#hangUp();
    this.#heartbeat.terminate();
    this.#lifetime.abort();
    sessionStorage.removeItem(STORAGE_KEY);
    this.#listener.ended(text, reason);
  }
}
