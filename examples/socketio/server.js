// A socket.io game with a login, a queue, and matches for two that tick 20 times a second.
//
//   node server.js [--port 3000] [--ticks 200] [--slow-match NUMBER]
"use strict";

const { randomUUID } = require("node:crypto");
const { readFileSync } = require("node:fs");
const { createServer } = require("node:http");
const { json } = require("node:stream/consumers");
const { parseArgs } = require("node:util");
const { Server } = require("socket.io");
const { every, listen } = require("../serve.js");

const { values: flags } = parseArgs({
  options: {
    port: { type: "string", default: "3000" },
    ticks: { type: "string", default: "200" }, // in a match
    "slow-match": { type: "string" }, // this one runs at half the rate
  },
});
const accounts = readFileSync(`${__dirname}/accounts.csv`, "utf8").trim().split(/\r?\n/).slice(1);
const tokens = new Set();
const queue = new Set();
let matches = 0;

const http = createServer(async (request, response) => {
  const account = await json(request).catch(() => null);
  if (request.url !== "/login" || !accounts.includes(`${account?.name},${account?.password}`)) return response.writeHead(401).end();
  const token = randomUUID();
  tokens.add(token);
  response.setHeader("Content-Type", "application/json").end(JSON.stringify({ token }));
});

function play(players) {
  const id = ++matches;
  for (const player of players) player.emit("match", { id });
  const stop = every(String(id) === flags["slow-match"] ? 100 : 50, (tick) => {
    const positions = players.map((player) => player.data.x);
    for (const player of players) player.emit("state", { tick, ack: player.data.ack, positions });
    if (tick < Number(flags.ticks)) return;
    stop();
    for (const player of players) player.emit("over");
  });
}

const io = new Server(http);
io.use((socket, next) => next(tokens.has(socket.handshake.auth.token) ? undefined : new Error("unknown token")));
io.on("connection", (socket) => {
  socket.data = { x: 0, ack: 0 };
  socket.on("input", (input) => {
    socket.data.x += Math.sign(input?.dx);
    socket.data.ack = input?.seq;
  });
  socket.on("disconnect", () => queue.delete(socket));
  socket.on("queue", () => {
    queue.add(socket);
    socket.emit("queued");
    if (queue.size < 2) return;
    play([...queue]);
    queue.clear();
  });
});
listen(http, flags.port);
