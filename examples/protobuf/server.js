// A gateway on WebSocket that seats players in matches for four, which run on a TCP port.
// A player whose gateway socket closes is thrown out of the match.
//
//   node server.js [--port 7000]
"use strict";

const { randomUUID } = require("node:crypto");
const http = require("node:http");
const net = require("node:net");
const { parseArgs } = require("node:util");
const protobuf = require("protobufjs");
const { WebSocketServer } = require("ws");
const { every, listen } = require("../serve.js");

const { values: flags } = parseArgs({ options: { port: { type: "string", default: "7000" } } });
const schema = protobuf.loadSync(`${__dirname}/game.proto`);
const Request = schema.lookupType("game.Request");
const Event = schema.lookupType("game.Event");

const players = new Map(); // by ticket
let filling = null;
let lastId = 2n ** 60n; // too large for a JavaScript number, as real ids often are

function startMatch() {
  const match = { id: ++lastId, seats: 4, players: new Set() };
  const stop = every(50, (tick) => {
    const positions = Array.from(match.players, (player) => player.x);
    for (const { socket, ack } of match.players) socket?.write(Event.encodeDelimited({ state: { tick, ack, positions } }).finish());
    if (match.seats === 0 && match.players.size === 0) stop();
  });
  return match;
}

function seat(gateway) {
  if (!filling?.seats) filling = startMatch();
  const [match, ticket, player] = [filling, randomUUID(), { x: 0, ack: 0 }];
  match.seats--;
  match.players.add(player);
  players.set(ticket, player);
  gateway.on("close", () => {
    player.socket?.end();
    match.players.delete(player);
    players.delete(ticket);
  });
  const address = `127.0.0.1:${matchServer.address().port}`;
  gateway.send(Event.encode({ matchFound: { matchId: String(match.id), address, ticket } }).finish());
}

const matchServer = net.createServer({ noDelay: true }, (socket) => {
  let player;
  let unread = Buffer.alloc(0);
  socket.on("error", () => socket.destroy());
  socket.on("data", (data) => {
    // A request is under 128 bytes, so its length is one byte.
    for (unread = Buffer.concat([unread, data]); unread.length > unread[0]; unread = unread.subarray(1 + unread[0])) {
      const { join, input } = Request.decodeDelimited(unread);
      player ??= players.get(join);
      if (!player) return socket.destroy();
      player.socket = socket;
      if (input) Object.assign(player, { x: player.x + input.dx, ack: input.seq });
    }
  });
});

const gateway = http.createServer();
new WebSocketServer({ server: gateway }).on("connection", (socket) => {
  socket.on("error", () => socket.terminate());
  socket.on("message", (data) => Request.decode(data).findMatch && seat(socket));
});
matchServer.listen(0, "127.0.0.1", () => listen(gateway, flags.port));
