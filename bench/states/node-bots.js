// The same bots as arena's scripts here, as a team would write them on Node. They measure nothing.
// Usage: node node-bots.js json|msgpack|protobuf|socket.io PORT COUNT
const everyTick = require("./clock");

const [format, port, count] = process.argv.slice(2);
const url = `ws://127.0.0.1:${port}`;

// play sends moves, and returns the handler of snapshots.
function play(send) {
  const move = { seq: 0, step: 0 };
  everyTick(() => send({ seq: ++move.seq, step: move.step }));
  return (snapshot) => (move.step = snapshot.players[snapshot.seat].x > 450 ? -1 : 1);
}

function socketIOBot() {
  const socket = require("socket.io-client").io(url, { transports: ["websocket"], forceNew: true });
  socket.once("connect", () => socket.on("snapshot", play((move) => socket.emit("move", move))));
}

function webSocketBot() {
  const { readSnapshot, writeMove } = require("./formats")[format];
  const socket = new (require("ws"))(url);
  socket.once("open", () => {
    const see = play((move) => socket.send(writeMove(move)));
    socket.on("message", (data) => see(readSnapshot(data)));
  });
}

for (let n = Number(count); n > 0; n--) (format === "socket.io" ? socketIOBot : webSocketBot)();
