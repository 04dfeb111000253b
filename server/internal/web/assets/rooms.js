// @ts-check
// Room names, as PROTOCOL.md has them: NAME or GAME/NAME, where NAME may have slashes of its own.

import { games } from "./server.js";

/**
 * Splits a room's name. Without a game of this server's before its first slash, it is all NAME.
 * @param {string} room
 * @param {string} game the one for such a name
 */
export function splitRoom(room, game = games[0]) {
  const named = games.find((candidate) => room.startsWith(`${candidate}/`));
  return named ? { game: named, name: room.slice(named.length + 1) } : { game, name: room };
}

/**
 * Returns GAME/NAME, which is the same for every way to write one room.
 * @param {string} room
 * @param {string} [game]
 */
export function fullName(room, game) {
  const parts = splitRoom(room, game);
  return `${parts.game}/${parts.name}`;
}

/**
 * Returns what a Join sends to ask for any open room of the same game.
 * @param {string} room
 */
export const anyRoomLike = (room) => `${splitRoom(room).game}/`;

/**
 * Reports whether the server sends players who name no room to this one.
 * @param {string} room
 */
export const isOpenRoom = (room) => /^open-\d+$/.test(splitRoom(room).name);

/**
 * Finds an invitation in pasted text, with or without its "http://". One that names no room is for any open room.
 * @param {string} text
 * @returns {{host: string, room: string} | undefined}
 */
export function findInvitation(text) {
  const link = text.match(/https?:\/\/\S+/i)?.[0] ?? text.match(/\S*[?&]room=\S*/)?.[0].replace(/^(?![/?])/, "//");
  if (!link || !URL.canParse(link, location.href)) return undefined;
  const url = new URL(link, location.href);
  return { host: url.host, room: url.searchParams.get("room") ?? "" };
}
