// @ts-check
// Remembers how to get back in. A tab keeps its own ticket through a reload. A match's seat is also
// kept for the whole browser, so that a new tab can take it over once the old one has closed.

import { fullName } from "./rooms.js";

const TICKET_KEY = "arena.ticket";
const NAME_KEY = "arena.name";
const SEAT_PREFIX = "arena.seat.";
const ABANDONED_PREFIX = "arena.abandoned.";
const LEASE_MS = 3000; // a tab that crashes cannot say that it has gone
const LONGEST_GRACE_MS = 24 * 3600 * 1000;

/**
 * @typedef {object} Ticket
 * @property {string} name
 * @property {string} room as GAME/NAME; once the server has welcomed it, the room that it was given
 * @property {string} token
 * @property {string} resumeToken
 * @property {boolean} anyRoom whether the player left the choice of a room to the server
 * @property {boolean} admitted whether the server has ever welcomed it
 */

/**
 * A browser may refuse to store anything. The page still works then, but a reload loses the seat.
 * @template T
 * @param {() => T} access
 */
function attempt(access) {
  try {
    return access();
  } catch {
    return undefined;
  }
}

/** @returns {Ticket | undefined} the ticket that this tab had before a reload */
export const ownTicket = () => attempt(() => JSON.parse(sessionStorage[TICKET_KEY]));

/** @returns {string} the name that this tab last played under */
export const ownName = () => attempt(() => sessionStorage[NAME_KEY]) ?? "";

/**
 * Stores a ticket. While it is in use, this must be repeated within the lease.
 * @param {Ticket} ticket
 * @param {boolean} inUse
 */
export function saveTicket(ticket, inUse) {
  attempt(() => {
    sessionStorage[TICKET_KEY] = JSON.stringify(ticket);
    sessionStorage[NAME_KEY] = ticket.name;
    if (!ticket.resumeToken) return;
    const seat = { ticket: { ...ticket, token: "" }, inUseUntil: Date.now() + (inUse ? LEASE_MS : 0) }; // the secret stays with the tab
    localStorage[SEAT_PREFIX + ticket.resumeToken] = JSON.stringify(seat);
  });
}

/** @param {Ticket} ticket */
export function dropTicket(ticket) {
  attempt(() => {
    sessionStorage.removeItem(TICKET_KEY);
    localStorage.removeItem(SEAT_PREFIX + ticket.resumeToken);
  });
}

/**
 * Returns the tickets of a room's seats that no tab is using, the most recently used first.
 * @param {string} room
 * @returns {Ticket[]}
 */
export function unusedTickets(room) {
  const seats = attempt(() => {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(SEAT_PREFIX));
    return keys.map((key) => ({ key, ...JSON.parse(localStorage[key]) }));
  }) ?? [];
  const now = Date.now();
  const expired = seats.filter((seat) => now - seat.inUseUntil > LONGEST_GRACE_MS);
  for (const { key } of expired) localStorage.removeItem(key);
  return seats
    .filter((seat) => !expired.includes(seat) && seat.inUseUntil <= now && seat.ticket.room === fullName(room))
    .sort((a, b) => b.inUseUntil - a.inUseUntil)
    .map((seat) => seat.ticket);
}

/** @param {string} resumeToken is that of a seat which the player has left, and which the server may still hold */
export const abandonSeat = (resumeToken) => attempt(() => localStorage.setItem(ABANDONED_PREFIX + resumeToken, ""));

/** @param {string} resumeToken is that of an abandoned seat which the server no longer holds */
export const forgetSeat = (resumeToken) => attempt(() => localStorage.removeItem(ABANDONED_PREFIX + resumeToken));

/** @returns {string | undefined} the resume token of any abandoned seat */
export const abandonedSeat = () => attempt(() => (
  Object.keys(localStorage).find((key) => key.startsWith(ABANDONED_PREFIX))?.slice(ABANDONED_PREFIX.length)
));
