// Bots on the Colyseus SDK, each sending 20 inputs a second to server.js.
//
//   node bots.js HOST:PORT COUNT SECONDS
//
// They measure nothing, so their cost is the least that a generator on the SDK has.
"use strict";

const { Client } = require("colyseus.js");

const TICK_MS = 50;
const TICKS_PER_TURN = 10;
const JOINS_AT_ONCE = 16;

const [address, count, seconds] = process.argv.slice(2);
if (!(count > 0 && seconds > 0)) {
  console.error("usage: node bots.js HOST:PORT COUNT SECONDS");
  process.exit(2);
}

let started = 0;
let states = 0;

function quit(problem) {
  console.error(problem);
  process.exit(1);
}

function play(room) {
  room.onStateChange(() => states++);
  room.onLeave((code) => quit(`a bot was dropped with code ${code}`));
  const input = { seq: 0, keys: 0 };
  const send = () => {
    if (input.seq++ % TICKS_PER_TURN === 0) input.keys = Math.trunc(Math.random() * 16);
    room.send("input", input);
  };
  // Real players do not press in unison.
  setTimeout(setInterval, Math.random() * TICK_MS, send, TICK_MS);
}

async function joinInTurn() {
  while (started < count) {
    started++;
    play(await new Client(`ws://${address}`).joinOrCreate("arena"));
  }
}

function finish() {
  console.log(`${count} bots received ${states} states`);
  process.exit(0);
}

Promise.all(Array.from({ length: JOINS_AT_ONCE }, joinInTurn)).then(
  () => setTimeout(finish, seconds * 1000),
  (error) => quit(`a bot did not join: ${error.message || error.code}`),
);
