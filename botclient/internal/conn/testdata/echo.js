// Echoes each WebSocket message, compressed with the settings given as JSON. Prints its port, and ends with its input.
const { WebSocketServer } = require("ws");

const perMessageDeflate = { threshold: 0, ...JSON.parse(process.argv[2]) };
const server = new WebSocketServer({ host: "127.0.0.1", port: 0, perMessageDeflate }, () => console.log(server.address().port));
server.on("connection", (socket) => {
  socket.send(socket.extensions);
  socket.on("message", (data, binary) => {
    const half = data.length >> 1;
    socket.send(data.subarray(0, half), { binary, fin: false });
    socket.send(data.subarray(half), { binary });
  });
});
process.stdin.on("end", () => process.exit()).resume();
