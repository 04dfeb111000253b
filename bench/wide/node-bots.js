// The same bots as bot.js, as a team would write them on Node. They measure nothing.
// Usage: node node-bots.js --addr URL --count N [--rate 20] [--login] [--stay MS]
const { json } = require("node:stream/consumers");
const { createSecureContext } = require("node:tls");
const { parseArgs } = require("node:util");
const WebSocket = require("ws");
const every = require("./every");

const { values: flags } = parseArgs({
  options: {
    addr: { type: "string" },
    count: { type: "string" },
    rate: { type: "string", default: "20" },
    login: { type: "boolean" },
    stay: { type: "string" },
  },
});
const insecure = { rejectUnauthorized: false, secureContext: createSecureContext() };

// Each bot has its own connection and TLS session, as each player has.
function logIn(index) {
  const http = require(flags.addr.startsWith("wss") ? "node:https" : "node:http");
  return new Promise((resolve, reject) => {
    const request = http.request(`${flags.addr.replace("ws", "http")}/login`, { method: "POST", agent: false, ...insecure });
    request.on("response", (response) => resolve(json(response))).on("error", reject).end(`{"name":"bot${index}"}`);
  });
}

async function play(index) {
  const query = flags.login ? `?token=${(await logIn(index)).token}` : "";
  const socket = new WebSocket(`${flags.addr}/play${query}`, insecure);
  let step = 0;
  socket.on("message", (data) => (step = JSON.parse(data).players[0].x > 450 ? -1 : 1));
  socket.once("open", () => {
    socket.once("close", every(Number(flags.rate), (seq) => socket.send(JSON.stringify({ seq, step }))));
    if (flags.stay) setTimeout(() => (socket.close(), play(index)), flags.stay * (0.5 + Math.random()));
  });
}

for (let index = 0; index < flags.count; index++) play(index);
