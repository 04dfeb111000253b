// @ts-check
// The server takes any name, so two players may share one, and a name may draw nothing at all.
// This file decides what the page calls each player, so that they can be told apart.

/** A label on the field has room for this many characters of a name. */
export const SHORT_NAME = 13;

const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\p{Separator}\p{Control}\p{Mark}\u2800]/gu; // U+2800 is the blank Braille cell

/**
 * @typedef {object} Label
 * @property {string} name
 * @property {string} tag the player's id, as in "#7", if the name alone could be someone else's; otherwise empty
 */

/** @param {string} name */
export const isBlank = (name) => !name.replace(INVISIBLE, "");

/**
 * Returns the same text for names that a reader could mix up: "Ann" and "ann ", or two long names that begin alike.
 * @param {string} name
 */
const likeness = (name) => [...name].slice(0, SHORT_NAME).join("").normalize("NFKD").replace(INVISIBLE, "").toLowerCase();

/** The names of one room's players. */
export class Names {
  /** @type {Map<number, {name: string, likeness: string}>} */
  #players = new Map();
  /** @type {Map<string, number>} how many players have each likeness; the page itself calls one player "you" */
  #counts = new Map([["you", 1]]);

  /** @param {{id: number, name: string}[]} players */
  constructor(players = []) {
    for (const player of players) this.add(player);
  }

  get ids() { return [...this.#players.keys()]; }

  /** @param {{id: number, name: string}} player */
  add({ id, name }) {
    this.delete(id);
    const player = { name, likeness: likeness(name) };
    this.#players.set(id, player);
    this.#counts.set(player.likeness, (this.#counts.get(player.likeness) ?? 0) + 1);
  }

  /** @param {number} id */
  delete(id) {
    const player = this.#players.get(id);
    if (!player) return;
    this.#players.delete(id);
    const others = (this.#counts.get(player.likeness) ?? 0) - 1;
    if (others > 0) this.#counts.set(player.likeness, others);
    else this.#counts.delete(player.likeness);
  }

  /**
   * @param {number} id
   * @returns {Label} is empty until the server has sent the name
   */
  label(id) {
    const player = this.#players.get(id);
    if (!player) return { name: "", tag: "" };
    if (isBlank(player.name)) return { name: "Player", tag: `#${id}` };
    const imitatesTag = player.name.includes("#");
    return { name: player.name, tag: imitatesTag || this.#counts.get(player.likeness) !== 1 ? `#${id}` : "" };
  }
}
