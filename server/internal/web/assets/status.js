// @ts-check
// The one place that shows the state of the connection, and any passing notice.

import { byId } from "./dom.js";

const FLASH_MS = 6000;

/** Indexed by Close's reason. */
const REASONS = [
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

/** @typedef {import("./session.js").Status} Status */

let flashTimer = 0;

/** @param {Status} status */
export function showStatus(status) {
  const { state, cause } = status;
  document.body.dataset.state = state;
  byId("seat").hidden = state === "refused" || state === "left";
  byId("leave").textContent = state === "joining" ? "Cancel" : "Leave";
  if (byId("seat").hidden) showRoom("");
  clearTimeout(flashTimer);
  byId("notice").textContent = describe(status);
  if (cause === "seatLost") flash("Your seat was no longer held, so you have joined as a new player.");
  if (cause === "roomFilled") flash("Your room was full, so the server has chosen a room for you again.");
}

/** @param {Status} status */
function describe({ state, cause }) {
  const close = typeof cause === "object" ? cause : undefined;
  const reason = close && (REASONS[close.reason] ?? "The server closed the connection");
  switch (state) {
    case "joining":
      return cause ? `${reason ?? "The server cannot be reached"}. Trying again…` : "Joining…";
    case "reconnecting":
      return `${reason ?? "The connection was lost"}. Getting you back in…`;
    case "refused":
      if (cause === "tokenNeeded") return "Enter this server’s token to get back in.";
      return close?.text ? `${reason}. The server says: ${close.text}.` : `${reason}.`;
    default:
      return "";
  }
}

/** @param {string} text is shown for a few seconds, during play */
export function flash(text) {
  clearTimeout(flashTimer);
  byId("notice").textContent = text;
  flashTimer = setTimeout(() => byId("notice").replaceChildren(), FLASH_MS);
}

/** @param {string} room goes into the address, which makes that an invitation; empty outside a room */
export function showRoom(room) {
  byId("room-name").textContent = room;
  document.title = room ? `${room} · arena` : "arena";
  if (room) history.replaceState(null, "", `?room=${encodeURIComponent(room).replaceAll("%2F", "/")}`);
}
