// Many bots in one Node process, on socket.io's own client. It plays the game of server.js, as bot.ts does. From this folder:
//
//   arena client --reporter node > arena.cjs
//   arena bots --addr 127.0.0.1:3000 --count 200 --exec 'node clients.js' --per-process 200
"use strict";

const { readFileSync } = require("node:fs");
const { io } = require("socket.io-client");
const { every } = require("../serve.js");
const arena = require("./arena.cjs");

const accounts = readFileSync(`${__dirname}/accounts.csv`, "utf8").trim().split(/\r?\n/).slice(1);

async function play(bot) {
  const [name, password] = accounts[bot.index % accounts.length].split(",");
  const login = await fetch(`http://${arena.addr}/login`, { method: "POST", body: JSON.stringify({ name, password }) });
  if (!login.ok) return bot.refused(`login answered HTTP ${login.status}`);
  const { token } = await login.json();

  const socket = io(`http://${arena.addr}`, { auth: { token }, transports: ["websocket"], forceNew: true, reconnection: false });
  let seq = 0;
  let stopInputs = () => {};
  socket.on("connect", () => socket.emit("queue"));
  socket.on("queued", () => bot.waiting());
  socket.on("match", (match) => {
    bot.joined(match.id);
    stopInputs = every(1000 / arena.inputRate, () => {
      socket.emit("input", { seq: ++seq, dx: Math.random() < 0.5 ? -1 : 1 });
      bot.input(seq);
    });
  });
  socket.on("state", (state) => bot.ticked({ tick: state.tick, ack: state.ack }));
  socket.on("over", () => {
    stopInputs();
    bot.waiting();
    socket.emit("queue");
  });
  socket.on("connect_error", (error) => bot.refused(error.message));
  socket.on("disconnect", (reason) => {
    stopInputs();
    bot.refused(reason);
  });
}

// Logging in 10 ms apart keeps the event loop free for the bots that already play.
arena.bots.forEach((bot, i) => setTimeout(() => play(bot).catch((error) => bot.refused(error.cause?.code ?? error.message)), 10 * i));
