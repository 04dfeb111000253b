// @ts-check
// Keeps a seat. A session is in one of these states, and status.js shows which:
//
//   joining       it has not been welcomed yet
//   playing       it has a seat
//   reconnecting  it had one, and is getting back in
//   refused       the server gave a reason that another try would not mend
//   left          the player chose to go
//
// There is one retry policy: any other end of a connection, silence too, leads to a new one, until the player leaves.

import { anyRoomLike, fullName, splitRoom } from "./rooms.js";
import { abandonSeat, abandonedSeat, dropTicket, forgetSeat, saveTicket } from "./tickets.js";
import * as wire from "./wire.js";

// Time is counted in the worker's beats of a quarter second, so a tab that was asleep does not blame the server.
const RETRY_BEATS = [1, 2, 4, 8]; // the last repeats
const KEEP_ALIVE_BEATS = 4;
const SILENT_BEATS = 24; // the server answers each KeepAlive
const STEADY_BEATS = 20; // a connection that lasts this long starts the retries afresh

/** The reasons for a Close after which another try may succeed. */
const PASSING = [wire.Reason.idle, wire.Reason.slow, wire.Reason.shutdown, wire.Reason.roomFailed];

// It loads with the page, since the server may be out of reach by the time that it is needed.
const heartbeat = new Worker("heartbeat.js");

/** @typedef {import("./tickets.js").Ticket} Ticket */

/**
 * @typedef {object} Status
 * @property {"joining" | "playing" | "reconnecting" | "refused" | "left"} state
 * @property {wire.Of<"close"> | "unreachable" | "tokenNeeded" | "seatLost" | "roomFilled"} [cause] what went wrong, if anything did
 */

export class Session {
  /** @type {Status["state"]} */
  #state = "joining";
  #ticket;
  #receive;
  #report;
  #lifetime = new AbortController();

  /** @type {WebSocket | undefined} unset while it waits to retry */
  #socket;
  #beats = 0; // since the connection or the wait began
  #heardAt = 0;
  #failures = 0;
  /** @type {"seatLost" | "roomFilled" | undefined} what to tell the player once it is back in */
  #setback;

  /**
   * @param {Ticket} ticket
   * @param {(message: wire.Message) => void} receive
   * @param {(status: Status) => void} report
   */
  constructor(ticket, receive, report) {
    this.#ticket = ticket;
    this.#receive = receive;
    this.#report = report;
    // A browser may freeze a page that is left, and thaw it for the Back button.
    const { signal } = this.#lifetime;
    addEventListener("pagehide", () => this.#suspend(), { signal });
    addEventListener("pageshow", ({ persisted }) => persisted && this.#start(), { signal });
    this.#start();
  }

  /** The room that it is in or asks for, as GAME/NAME. */
  get room() { return this.#ticket.room; }

  /** @param {wire.Frame} frame is dropped while there is no connection */
  send(frame) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(frame);
  }

  /** In an outage the server never gets the Leave. So a match's seat counts as abandoned until the connection has closed cleanly. */
  leave() {
    const [socket, { resumeToken }] = [this.#socket, this.#ticket];
    this.send(wire.leave());
    this.#end("left");
    if (!resumeToken) return;
    abandonSeat(resumeToken);
    socket?.addEventListener("close", ({ wasClean }) => wasClean && forgetSeat(resumeToken));
  }

  /** @param {Status["state"]} state @param {Status["cause"]} [cause] */
  #become(state, cause) {
    this.#state = state;
    this.#report({ state, cause });
  }

  #start() {
    heartbeat.onmessage = () => this.#beat();
    this.#become("joining");
    this.#connect();
  }

  #suspend() {
    heartbeat.onmessage = null;
    this.#hangUp();
    saveTicket(this.#ticket, false);
  }

  #connect() {
    this.#hangUp();
    saveTicket(this.#ticket, true);
    const url = new URL("ws", location.href);
    url.protocol = url.protocol.replace("http", "ws");
    const socket = new WebSocket(url);
    const abandoned = abandonedSeat();
    this.#socket = socket;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => abandoned ? this.#giveUp(abandoned) : this.#askForSeat();
    socket.onclose = () => this.#retry("unreachable");
    socket.onmessage = ({ data }) => {
      this.#heardAt = this.#beats;
      for (const message of wire.decode(data)) {
        if (this.#socket !== socket) return;
        if (!abandoned) this.#handle(message);
        else if (message.type === "close") this.#gaveUp(abandoned);
      }
    };
  }

  #askForSeat() {
    const { name, room, token, resumeToken } = this.#ticket;
    this.send(resumeToken ? wire.resume(resumeToken) : wire.join(name, room, token));
  }

  /**
   * Spends a connection on freeing an abandoned seat, which would otherwise list the player twice.
   * @param {string} resumeToken
   */
  #giveUp(resumeToken) { this.send(Uint8Array.of(...wire.resume(resumeToken), ...wire.leave())); }

  /** @param {string} resumeToken */
  #gaveUp(resumeToken) {
    forgetSeat(resumeToken);
    this.#connect();
  }

  /** @param {wire.Message} message */
  #handle(message) {
    if (message.type === "close") this.#closed(message);
    else if (message.type === "welcome") this.#welcomed(message);
    else this.#receive(message);
  }

  /** @param {wire.Of<"welcome">} welcome */
  #welcomed(welcome) {
    this.#ticket = { ...this.#ticket, room: fullName(welcome.room), resumeToken: welcome.resumeToken, admitted: true };
    saveTicket(this.#ticket, true);
    this.#become("playing", this.#setback);
    this.#setback = undefined;
    this.#receive(welcome);
  }

  /** @param {wire.Of<"close">} close */
  #closed(close) {
    const { room, token, resumeToken, anyRoom, admitted } = this.#ticket;
    if (close.reason === wire.Reason.denied && resumeToken) {
      dropTicket(this.#ticket);
      this.#ticket.resumeToken = "";
      this.#setback = "seatLost";
      this.#connect();
    } else if (close.reason === wire.Reason.denied && admitted && !token) {
      this.#end("refused", "tokenNeeded"); // a token is kept only in the tab where it was typed
    } else if (close.reason === wire.Reason.capacity && anyRoom && splitRoom(room).name) {
      this.#ticket.room = anyRoomLike(room);
      this.#setback = "roomFilled";
      this.#connect();
    } else if (PASSING.includes(close.reason) || (close.reason === wire.Reason.capacity && admitted)) {
      this.#retry(close);
    } else {
      this.#end("refused", close);
    }
  }

  #beat() {
    this.#beats++;
    if (this.#beats % KEEP_ALIVE_BEATS === 0) {
      this.send(wire.keepAlive());
      saveTicket(this.#ticket, true);
    }
    if (!this.#socket) {
      if (this.#beats >= RETRY_BEATS[Math.min(this.#failures, RETRY_BEATS.length) - 1]) this.#connect();
    } else if (this.#beats - this.#heardAt > SILENT_BEATS) {
      this.#retry("unreachable");
    } else if (this.#state === "playing" && this.#beats === STEADY_BEATS) {
      this.#failures = 0;
    }
  }

  /** @param {Status["cause"]} cause */
  #retry(cause) {
    this.#hangUp();
    this.#failures++;
    // The first cause says the most, so it stays until the server gives another.
    if (this.#state === "reconnecting" && cause === "unreachable") return;
    this.#become(this.#ticket.admitted ? "reconnecting" : "joining", cause);
  }

  #hangUp() {
    this.#beats = this.#heardAt = 0;
    if (!this.#socket) return;
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = undefined;
  }

  /** @param {"refused" | "left"} state @param {Status["cause"]} [cause] */
  #end(state, cause) {
    heartbeat.onmessage = null;
    this.#hangUp();
    this.#lifetime.abort();
    dropTicket(this.#ticket);
    this.#become(state, cause);
  }
}
