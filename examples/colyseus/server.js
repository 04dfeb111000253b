// A Colyseus room for 20, with a step and a patch every 50 ms.
//
//   node server.js [--port 2567] [--public-address HOST:PORT]
"use strict";

const { parseArgs } = require("node:util");
const { Room, Server, ServerError } = require("@colyseus/core");
const { schema, t } = require("@colyseus/schema");
const { WebSocketTransport } = require("@colyseus/ws-transport");
const { every } = require("../serve.js");

const { values: flags } = parseArgs({ options: { port: { type: "string", default: "2567" }, "public-address": { type: "string" } } });

const Player = schema({ x: t.int32(), ack: t.uint32() }, "Player");
const State = schema({ tick: t.uint32(), players: t.map(Player) }, "State");

class GameRoom extends Room {
  maxClients = 20;
  #changes = [];

  onCreate() {
    this.state = new State({ tick: 0 });
    this.patchRate = null; // each step sends its own
    this.onMessage("input", (client, { seq, keys }) => this.#changes.push(() => this.#move(client, seq, keys)));
    this.onDispose = every(50, (tick) => {
      this.state.tick = tick;
      for (const change of this.#changes.splice(0)) change();
      this.broadcastPatch();
    });
  }

  onJoin(client) {
    this.#changes.push(() => this.state.players.set(client.sessionId, new Player({ x: 0, ack: 0 })));
  }

  onLeave(client) {
    this.#changes.push(() => this.state.players.delete(client.sessionId));
  }

  #move(client, seq, keys) {
    const player = this.state.players.get(client.sessionId);
    if (!player) return;
    player.x += keys % 2 ? 1 : -1;
    player.ack = seq;
  }
}

class ClosedRoom extends Room {
  onJoin() {
    throw new ServerError(4403, "this room is closed for repairs");
  }
}

const transport = new WebSocketTransport();
const server = new Server({ transport, greet: false, publicAddress: flags["public-address"] });
server.define("arena", GameRoom);
server.define("closed", ClosedRoom);
server.listen(Number(flags.port), "127.0.0.1").then(() => console.log(`listening on 127.0.0.1:${transport.server.address().port}`));
