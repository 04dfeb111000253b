// A bot for the Godot 3 game in this folder. It speaks Godot's remote calls, with integer arguments.

const SERVER = 1, UNRELIABLE_CHANNEL = 2;
const REMOTE_CALL = 0, INT = 2, PATH_FOLLOWS = 0x80000000;

const u32 = (n) => [n & 255, (n >> 8) & 255, (n >> 16) & 255, n >>> 24];
const text = (s) => [...new TextEncoder().encode(s), 0];

async function onStart(bot) {
  // A client picks its own id, from 2 up. Godot ignores one whose id is taken, perhaps by an earlier run.
  bot.data.id = 2 + Math.floor((bot.random() * 2 ** 30 + Date.now()) % 2 ** 30);
  await bot.connect(`enet://${bot.addr}`, { channels: 3, data: bot.data.id });
}

// A message is: from, to, a command and, for a call, the node, the method and the typed arguments.
function onMessage(bot, bytes) {
  if (bytes[8] !== REMOTE_CALL) return;
  const nameEnd = bytes.indexOf(0, 13);
  if (new TextDecoder().decode(bytes.subarray(13, nameEnd)) !== "state") return;
  const view = new DataView(bytes.buffer, bytes.byteOffset + nameEnd + 2);
  const argument = (i) => view.getInt32(8 * i + 4, true);
  bot.joined("game");
  bot.ticked({ tick: argument(0), ack: argument(1), tickMs: argument(2) / 1000 });
}

function onInput(bot, seq) {
  rpcUnreliable(bot, "Game", "input", [seq, bot.random() < 0.5 ? -1 : 1]);
}

function rpcUnreliable(bot, path, method, args) {
  const call = [...text(method), args.length, ...args.flatMap((n) => [...u32(INT), ...u32(n)])];
  const node = u32(PATH_FOLLOWS | (5 + call.length)); // where the path begins, counted from the command
  const message = [...u32(bot.data.id), ...u32(SERVER), REMOTE_CALL, ...node, ...call, ...text(path)];
  bot.send(message, { channel: UNRELIABLE_CHANNEL, reliable: false });
}
