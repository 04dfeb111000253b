// A game of 20 players a room, each of whom gets the whole room on every tick: 1.3 KB as JSON.
// Usage: node server.js json|msgpack|protobuf|socket.io PORT
const everyTick = require("./clock");

const [format, port] = process.argv.slice(2);
const roomSize = 20;

class Room {
  static count = 0;
  name = `room-${++Room.count}`;
  tick = 0;
  clients = [];
  players = [];

  constructor() {
    for (let id = 0; id < roomSize; id++) {
      this.players.push({ id, name: `visitor${id}`, x: 400.25 + id, y: 100.5 + 12.75 * id, energy: 250 });
    }
    everyTick(() => this.advance());
  }

  advance() {
    this.tick++;
    for (const [seat, client] of this.clients.entries()) {
      this.players[seat].x += 1.5 * client.move.step;
      client.send({ room: this.name, tick: this.tick, ack: client.move.seq, seat, players: this.players });
    }
  }
}

let filling;

function admit(send) {
  if (!filling || filling.clients.length === roomSize) filling = new Room();
  const client = { send, move: { seq: 0, step: 0 } };
  filling.clients.push(client);
  return client;
}

const http = require("http").createServer().listen(Number(port), "127.0.0.1");
if (format === "socket.io") {
  new (require("socket.io").Server)(http).on("connection", (socket) => {
    const client = admit((snapshot) => socket.emit("snapshot", snapshot));
    socket.on("move", (move) => (client.move = move));
  });
} else {
  const { writeSnapshot, readMove } = require("./formats")[format];
  new (require("ws").WebSocketServer)({ server: http }).on("connection", (socket) => {
    const client = admit((snapshot) => socket.send(writeSnapshot(snapshot)));
    socket.on("message", (data) => (client.move = readMove(data)));
    socket.on("error", () => socket.terminate());
  });
}
