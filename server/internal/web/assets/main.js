// @ts-check
// Connects the entrance, the session and the view of whichever game the room plays.

import { coinsView } from "./coins.js";
import { byId } from "./dom.js";
import { fillEntrance, onEnter, showEntrance } from "./entrance.js";
import { lobbyView } from "./lobby.js";
import { mudView } from "./mud.js";
import { savedTicket, Session } from "./session.js";
import * as wire from "./wire.js";

const FLASH_MS = 6000;

/**
 * A view lasts for one connection, until signal aborts. It returns its handler of messages.
 * @callback View
 * @param {wire.Of<"welcome">} welcome
 * @param {(frame: wire.Frame) => void} send
 * @param {AbortSignal} signal
 * @returns {(message: wire.Message) => void}
 */

/** @type {Map<string, View[]>} by game; any other game's states are drawn like those of coins */
const VIEWS = new Map([["match", [coinsView, lobbyView]], ["mud", [mudView]]]);

let noticeTimer = 0;

/** @param {string} text @param {number} [lifetime] in milliseconds */
function notify(text, lifetime) {
  clearTimeout(noticeTimer);
  byId("notice").textContent = text;
  if (lifetime) noticeTimer = setTimeout(() => notify(""), lifetime);
}

/** @param {string} room goes into the address, which makes that an invitation; empty outside a room */
function showRoom(room) {
  byId("seat").hidden = !room;
  byId("room-name").textContent = room;
  document.title = room ? `${room} · arena` : "arena";
  if (room) history.replaceState(null, "", `?room=${encodeURIComponent(room).replace("%2F", "/")}`);
}

/** @param {import("./session.js").Ticket} ticket */
function enter(ticket) {
  let connection = new AbortController();
  /** @type {ReturnType<View>[]} */
  let handlers = [];
  let news = "";
  const session = new Session(ticket, {
    receive(message) {
      if (message.type === "welcome") {
        connection.abort();
        connection = new AbortController();
        showRoom(message.room);
        notify(news, FLASH_MS);
        news = "";
        const views = VIEWS.get(message.room.split("/")[0]) ?? [coinsView];
        handlers = views.map((view) => view(message, (frame) => session.send(frame), connection.signal));
      }
      if (message.type === "refused") notify(`The server refused: ${message.text}.`, FLASH_MS);
      for (const handle of handlers) handle(message);
    },
    reconnecting() { notify("The connection was lost. Getting you back in…"); },
    seatLost() { news = "Your seat was no longer held, so you have joined as a new player."; },
    ended(text, reason) {
      connection.abort();
      showRoom("");
      notify(text);
      showEntrance(reason === wire.Reason.denied);
    },
  });
  byId("leave").onclick = () => session.leave();
}

const invited = new URLSearchParams(location.search).get("room") ?? undefined;
const saved = savedTicket();
fillEntrance({ ...saved, room: invited ?? saved?.room });
onEnter(enter);
if (saved && saved.room === (invited ?? saved.room)) enter(saved);
else showEntrance(false);
