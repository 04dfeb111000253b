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
