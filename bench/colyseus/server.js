// The coin game on Colyseus: rooms of 20, with a step and a patch every 50 ms.
//
//   node server.js PORT
//
// It listens on loopback and prints its address. Port 0 takes a free one.
"use strict";

const { Room, Server } = require("@colyseus/core");
const { schema } = require("@colyseus/schema");
const { WebSocketTransport } = require("@colyseus/ws-transport");

const TICK_MS = 50;
const EDGE = 1000;
const STRIDE = (200 * TICK_MS) / 1000;
const PICKUP_RADIUS = 20;
const COIN_COUNT = 10;
const KEY = { up: 1, down: 2, left: 4, right: 8, all: 15 };

const CoinView = schema({ x: "uint16", y: "uint16" });
const PlayerView = schema({ x: "uint16", y: "uint16", score: "uint16" });
// A patch lists changes in the order they were made, and the built-in colyseus
// script finds the tick at its start. So only a step changes this, tick first.
const RoomView = schema({ tick: "uint32", players: { map: PlayerView }, coins: [CoinView] });

const anywhere = () => Math.round(Math.random() * EDGE);
const inside = (position) => Math.min(Math.max(position, 0), EDGE);
const axis = (keys, less, more) => (keys & more ? 1 : 0) - (keys & less ? 1 : 0);

// Coin and Seat keep plain numbers beside the synchronised view, so that a
// step does not pay for the schema's accessors on each read.
class Coin {
  view = new CoinView();

  constructor() {
    this.respawn();
  }

  respawn() {
    this.view.x = this.x = anywhere();
    this.view.y = this.y = anywhere();
  }
}

class Seat {
  x = anywhere();
  y = anywhere();
  seq = 0;
  keys = 0;
  view = new PlayerView({ x: this.x, y: this.y, score: 0 });

  accept(input) {
    const { seq, keys } = input ?? {};
    if (Number.isInteger(seq) && seq > this.seq && (keys & KEY.all) === keys) {
      this.seq = seq;
      this.keys = keys;
    }
  }

  move() {
    const across = axis(this.keys, KEY.left, KEY.right);
    const down = axis(this.keys, KEY.up, KEY.down);
    const stride = across !== 0 && down !== 0 ? STRIDE * Math.SQRT1_2 : STRIDE;
    this.x = inside(this.x + across * stride);
    this.y = inside(this.y + down * stride);
    this.view.x = Math.round(this.x);
    this.view.y = Math.round(this.y);
  }

  collect(coin) {
    const dx = coin.x - this.x;
    const dy = coin.y - this.y;
    if (dx * dx + dy * dy <= PICKUP_RADIUS * PICKUP_RADIUS) {
      this.view.score += 1;
      coin.respawn();
    }
  }
}

class CoinRoom extends Room {
  maxClients = 20;
  #seats = new Map();
  #rosterChanges = [];
  #coins = Array.from({ length: COIN_COUNT }, () => new Coin());

  onCreate() {
    this.state = new RoomView({ tick: 0 });
    this.state.coins.push(...this.#coins.map((coin) => coin.view));
    this.broadcastPatch(); // to nobody, which keeps the setup out of the first real patch
    this.onMessage("input", (client, input) => this.#seats.get(client)?.accept(input));
    this.setSimulationInterval(() => this.#step(), TICK_MS);
    this.patchRate = TICK_MS;
  }

  onJoin(client) {
    const seat = new Seat();
    this.#seats.set(client, seat);
    this.#rosterChanges.push((players) => players.set(client.sessionId, seat.view));
  }

  onLeave(client) {
    this.#seats.delete(client);
    this.#rosterChanges.push((players) => players.delete(client.sessionId));
  }

  #step() {
    this.state.tick += 1;
    while (this.#rosterChanges.length > 0) this.#rosterChanges.shift()(this.state.players);
    for (const seat of this.#seats.values()) {
      seat.move();
      for (const coin of this.#coins) seat.collect(coin);
    }
  }
}

if (!/^\d+$/.test(process.argv[2])) {
  console.error("usage: node server.js PORT");
  process.exit(2);
}
const transport = new WebSocketTransport();
const server = new Server({ transport, greet: false });
server.define("arena", CoinRoom);
server.listen(Number(process.argv[2]), "127.0.0.1").then(() => {
  console.log(`listening on 127.0.0.1:${transport.server.address().port}`);
});
