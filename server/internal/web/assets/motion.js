// @ts-check
// Turns a few states a second into smooth movement. Times are milliseconds, and the caller passes them in.

import { Key } from "./wire.js";

const UNITS_PER_MS = 0.2;
const DELAY_TICKS = 2; // one state may be late without a stutter
const KEPT_STATES = 32;
const CLOCK_PULL = 0.05; // how far one late state moves the estimate of the server's clock
const MAX_GUESS_MS = 400;
const MAX_PENDING = 256;
const CORRECTION_MS = 90;

/** @typedef {import("./wire.js").Of<"state">} State */
/** @typedef {{x: number, y: number}} Point */

/** Shows other players a little in the past, between two states that have both arrived. */
export class Interpolator {
  #period;
  /** @type {State[]} */
  #states = [];
  #tickZeroAt = Infinity;

  /** @param {number} period of a tick */
  constructor(period) { this.#period = period; }

  /** @param {State} state @param {number} now */
  add(state, now) {
    const estimate = now - state.tick * this.#period;
    // A state can be late but never early, so an earlier estimate is the better one.
    this.#tickZeroAt = estimate < this.#tickZeroAt ? estimate : this.#tickZeroAt + (estimate - this.#tickZeroAt) * CLOCK_PULL;
    if (this.#states.push(state) > KEPT_STATES) this.#states.shift();
  }

  /** @param {number} now @returns {State["players"]} */
  at(now) {
    const tick = (now - this.#tickZeroAt) / this.#period - DELAY_TICKS;
    const before = this.#states.findLast((state) => state.tick <= tick);
    const after = this.#states.find((state) => state.tick > tick);
    if (!before || !after) return (before ?? after)?.players ?? [];
    const share = (tick - before.tick) / (after.tick - before.tick);
    const earlier = new Map(before.players.map((player) => [player.id, player]));
    return after.players.map((to) => {
      const from = earlier.get(to.id) ?? to;
      return { ...to, x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
    });
  }
}

/** Shows the own player ahead of the server: its last known place, plus the keys held since. */
export class Predictor {
  #period;
  #size;
  /** @type {{seq: number, keys: number, at: number}[]} the acknowledged input, and those after it */
  #inputs = [];
  /** @type {Point & {tick: number, ack: number, at: number} | undefined} at is the moment, among the inputs, that the place reflects */
  #known;
  #error = { x: 0, y: 0, at: 0 };

  /** @param {number} period of a tick @param {{width: number, height: number}} size */
  constructor(period, size) {
    this.#period = period;
    this.#size = size;
  }

  /** @param {number} seq @param {number} keys @param {number} now */
  press(seq, keys, now) {
    if (this.#inputs.push({ seq, keys, at: now }) > MAX_PENDING) this.#inputs.shift();
  }

  /** @param {Point} place @param {{tick: number, ack: number}} state @param {number} now */
  confirm({ x, y }, { tick, ack }, now) {
    const shown = this.at(now);
    this.#inputs = this.#inputs.filter((input) => input.seq >= ack);
    let at = now;
    if (this.#known?.ack === ack) at = this.#known.at + (tick - this.#known.tick) * this.#period;
    else if (this.#inputs[0]?.seq === ack) at = this.#inputs[0].at + this.#period;
    this.#known = { x, y, tick, ack, at: clamp(at, now - MAX_GUESS_MS, now) };
    // What was guessed wrong fades away, so that the player never jumps.
    const guess = this.#guess(this.#known, now);
    if (shown) this.#error = { x: shown.x - guess.x, y: shown.y - guess.y, at: now };
  }

  /** @param {number} now @returns {Point | undefined} */
  at(now) {
    if (!this.#known) return undefined;
    const guess = this.#guess(this.#known, now);
    const left = Math.exp((this.#error.at - now) / CORRECTION_MS);
    return { x: guess.x + this.#error.x * left, y: guess.y + this.#error.y * left };
  }

  /** @param {Point & {at: number}} known @param {number} now */
  #guess({ x, y, at: from }, now) {
    const until = Math.min(now, from + MAX_GUESS_MS + this.#period);
    this.#inputs.forEach(({ keys, at }, i) => {
      const held = Math.min(this.#inputs[i + 1]?.at ?? until, until) - Math.max(at, from);
      const dx = Math.sign(keys & Key.right) - Math.sign(keys & Key.left);
      const dy = Math.sign(keys & Key.down) - Math.sign(keys & Key.up);
      const step = Math.max(held, 0) * UNITS_PER_MS / (Math.hypot(dx, dy) || 1);
      x = clamp(x + dx * step, 0, this.#size.width);
      y = clamp(y + dy * step, 0, this.#size.height);
    });
    return { x, y };
  }
}

/** @param {number} value @param {number} least @param {number} most */
export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
