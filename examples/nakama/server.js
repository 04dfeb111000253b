// A stand-in for Nakama, which is not packaged: the few calls that bot.ts makes, as Nakama's SDK sends and reads them.
//
//   node server.js [--port 7350]
"use strict";

const { randomUUID } = require("node:crypto");
const { createServer } = require("node:http");
const { parseArgs } = require("node:util");
const { WebSocketServer } = require("ws");
const { every, listen } = require("../serve.js");

const { values: flags } = parseArgs({ options: { port: { type: "string", default: "7350" } } });
const base64 = (text) => Buffer.from(text).toString("base64");
const users = new Map(); // by token
const matches = new Map(); // by id
const queue = new Set();

const http = createServer((request, response) => {
  response.setHeader("Content-Type", "application/json");
  if (request.headers.authorization !== `Basic ${base64("defaultkey:")}`) {
    return response.writeHead(401).end(JSON.stringify({ code: 16, message: "Server key invalid" }));
  }
  const uid = randomUUID();
  const token = `header.${base64(JSON.stringify({ uid, usn: uid, exp: Math.floor(Date.now() / 1000) + 3600 }))}.signature`;
  users.set(token, uid);
  response.end(JSON.stringify({ created: true, token, refresh_token: token }));
});

function startMatch(players) {
  const [id, match] = [`${randomUUID()}.node`, { members: new Set(), acks: {} }];
  matches.set(id, match);
  for (const player of players) player.send(JSON.stringify({ matchmaker_matched: { match_id: id } }));
  const stop = every(50, (tick) => {
    const data = base64(JSON.stringify({ tick, acks: match.acks }));
    for (const member of match.members) member.send(JSON.stringify({ match_data: { match_id: id, op_code: "2", data } }));
    if (players.every((player) => player.readyState === player.CLOSED)) stop();
  });
}

new WebSocketServer({ server: http }).on("connection", (socket, request) => {
  const uid = users.get(new URL(request.url, "ws://host").searchParams.get("token"));
  if (!uid) return socket.close();
  socket.on("error", () => socket.terminate());
  socket.on("close", () => queue.delete(socket));
  socket.on("message", (text) => {
    const message = JSON.parse(text);
    const reply = (fields) => socket.send(JSON.stringify({ cid: message.cid, ...fields }));
    if (message.ping) {
      reply({ pong: {} });
    } else if (message.matchmaker_add) {
      reply({ matchmaker_ticket: { ticket: randomUUID() } });
      if (queue.add(socket).size < 2) return;
      startMatch([...queue]);
      queue.clear();
    } else if (message.match_join) {
      matches.get(message.match_join.match_id).members.add(socket);
      reply({ match: { match_id: message.match_join.match_id, authoritative: true } });
    } else if (message.match_data_send) {
      const { match_id, data } = message.match_data_send;
      matches.get(match_id).acks[uid] = JSON.parse(Buffer.from(data, "base64")).seq;
    }
  });
});
listen(http, flags.port);
