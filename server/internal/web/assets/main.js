// @ts-check
// Connects the entrance, the session and the views of whichever game the room plays.

import { coinsView } from "./coins.js";
import { byId } from "./dom.js";
import { fillEntrance, onEnter, showEntrance } from "./entrance.js";
import { lobbyView } from "./lobby.js";
import { mudView } from "./mud.js";
import { anyRoomLike, fullName, splitRoom } from "./rooms.js";
import { Session } from "./session.js";
import { flash, showRoom, showStatus } from "./status.js";
import { ownName, ownTicket, unusedTickets } from "./tickets.js";
import * as wire from "./wire.js";

/**
 * A view lasts for one connection, until signal aborts. It returns its handler of messages.
 * @callback View
 * @param {wire.Of<"welcome">} welcome
 * @param {(frame: wire.Frame) => void} send
 * @param {AbortSignal} signal
 * @returns {(message: wire.Message) => void}
 */

/**
 * Any game but the MUD is drawn like coins. Only a match has a resume token.
 * @param {wire.Of<"welcome">} welcome
 * @returns {View[]}
 */
function viewsFor(welcome) {
  if (splitRoom(welcome.room).game === "mud") return [mudView];
  return welcome.resumeToken ? [coinsView, lobbyView] : [coinsView];
}

/** @param {import("./tickets.js").Ticket} ticket */
function enter(ticket) {
  let views = new AbortController();
  /** @type {ReturnType<View>[]} */
  let handlers = [];

  /** @param {wire.Message} message */
  function receive(message) {
    if (message.type === "welcome") {
      views = new AbortController();
      showRoom(message.room);
      handlers = viewsFor(message).map((view) => view(message, (frame) => session.send(frame), views.signal));
    }
    if (message.type === "refused") flash(`The server refused: ${message.text}.`);
    for (const handle of handlers) handle(message);
  }

  const session = new Session(ticket, receive, (status) => {
    const { state, cause } = status;
    views.abort();
    showStatus(status);
    if (state !== "refused" && state !== "left") return;
    // A player who leaves the room that the server chose wants any room next time. One who is refused still wants this one.
    const forgetRoom = state === "left" && ticket.anyRoom;
    if (forgetRoom) history.replaceState(null, "", location.pathname);
    fillEntrance({ ...ticket, room: forgetRoom ? anyRoomLike(ticket.room) : session.room });
    showEntrance(cause === "tokenNeeded" || typeof cause === "object" && cause.reason === wire.Reason.denied);
  });
  byId("leave").onclick = () => session.leave();
}

/**
 * Returns the ticket with which the page gets in by itself, if there is one.
 * @param {string | null} invited the room in the address
 */
function ticketFor(invited) {
  const own = ownTicket();
  if (invited === null) return own;
  return own?.room === fullName(invited) ? own : unusedTickets(invited)[0];
}

const invited = new URLSearchParams(location.search).get("room");
const ticket = ticketFor(invited);
fillEntrance({ name: ownName(), room: invited ?? "", ...ticket });
onEnter((typed) => {
  const held = unusedTickets(typed.room).find(({ name }) => name === typed.name);
  enter({ ...typed, resumeToken: held?.resumeToken ?? "" });
});
if (ticket) enter(ticket);
else showEntrance(false);
