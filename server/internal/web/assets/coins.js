// @ts-check
// The coin game, in a drop-in room or a match: the field, the scores and the clock.

import { watchControls } from "./controls.js";
import { byId, personRow, ranked, show } from "./dom.js";
import { paint } from "./field.js";
import { Interpolator, Predictor } from "./motion.js";
import { Names } from "./names.js";
import * as wire from "./wire.js";

const LISTED_SCORES = 15;
const canvas = /** @type {HTMLCanvasElement} */ (byId("field"));

/** @type {import("./main.js").View} */
export function coinsView(welcome, send, signal) {
  const period = 1000 / welcome.tickRate;
  const scores = new Scoreboard(welcome.id);
  /** @type {{others: Interpolator, own: Predictor, coins: wire.Of<"state">["coins"]} | undefined} unset between matches */
  let play;
  let [seq, keys, lastTick] = [0, 0, 0];

  function press() {
    send(wire.input(++seq, keys));
    play?.own.press(seq, keys, performance.now());
  }

  /** @param {wire.Of<"state">} state */
  function advance(state) {
    if (!play) {
      play = { others: new Interpolator(period), own: new Predictor(period, welcome), coins: [] };
      press(); // the predictor has to learn what is held already
      show("coins", canvas);
    }
    const me = state.players.find((player) => player.id === welcome.id);
    if (me) play.own.confirm(me, state, performance.now());
    play.others.add(state, performance.now());
    play.coins = state.coins;
    scores.update(state.players);
    byId("clock").textContent = lastTick ? minutes(Math.ceil((lastTick - state.tick) / welcome.tickRate)) : "";
  }

  function draw() {
    if (signal.aborted) return;
    requestAnimationFrame(draw);
    if (!play) return;
    const own = play.own.at(performance.now());
    const others = play.others.at(performance.now()).filter((player) => player.id !== welcome.id);
    paint(canvas, welcome, play.coins, [...others, ...own ? [{ id: welcome.id, ...own }] : []].map((player) => (
      { ...player, ...scores.names.label(player.id), isMe: player.id === welcome.id, away: scores.away.has(player.id) }
    )));
  }

  send(wire.subscribeToNames());
  watchControls(canvas, signal, (held) => { keys = held; press(); });
  draw();
  return (message) => {
    switch (message.type) {
      case "state": return advance(message);
      case "named": return scores.names.add(message);
      case "playerLeft": return scores.names.delete(message.id);
      case "lobby":
        lastTick = message.lastTick;
        scores.away = new Set(message.members.filter((member) => !member.connected).map((member) => member.id));
        if (!message.playing) play = undefined;
    }
  };
}

/** @param {number} seconds */
const minutes = (seconds) => `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;

/** A server with a view radius tells only of those who are near, so the others' scores are unknown. */
class Scoreboard {
  /** @type {Set<number>} those whose seat is held */
  away = new Set();
  names = new Names();
  #me;
  #shown = "";

  /** @param {number} me */
  constructor(me) { this.#me = me; }

  /** @param {{id: number, score: number}[]} seen */
  update(seen) {
    const seenIds = new Set(seen.map(({ id }) => id));
    const unseen = this.names.ids.filter((id) => !seenIds.has(id)).map((id) => ({ id }));
    const known = ranked(seen.map(({ id, score }) => ({ id, score })));
    // A rank holds only if every score is known.
    const all = unseen.length ? [...known.map((player) => ({ ...player, rank: undefined })), ...unseen] : known;
    const listed = all.filter((player, i) => i < LISTED_SCORES || player.id === this.#me);
    const content = JSON.stringify([listed, listed.map(({ id }) => this.names.label(id)), ...this.away]);
    if (content === this.#shown) return;
    this.#shown = content;
    byId("scores").replaceChildren(...listed.map((player) => {
      const remarks = [this.away.has(player.id) && "away", !seenIds.has(player.id) && "score unknown"];
      return personRow(player, this.names.label(player.id), this.#me, ...remarks);
    }));
  }
}
