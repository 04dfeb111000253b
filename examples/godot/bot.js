// A bot for the Godot 3 game in this folder. It speaks Godot's remote calls, with integer arguments.

const SERVER = 1, UNRELIABLE_CHANNEL = 2;
const REMOTE_CALL = 0, INT = 2, PATH_FOLLOWS = 0x80000000;

const decoder = new TextDecoder();
const u32 = (n) => [n & 255, (n >> 8) & 255, (n >> 16) & 255, n >>> 24];
const text = (s) => [...new TextEncoder().encode(s), 0];

async function onStart(bot) {
  // A client picks its own id, from 2 up. Godot ignores one whose id is taken, perhaps by an earlier run.
  const id = 2 + Math.floor((bot.random() * 2 ** 30 + Date.now()) % 2 ** 30);
  bot.data.input = remoteCall(id, "Game", "input", 2);
  await bot.connect(`enet://${bot.addr}`, { channels: 3, data: id });
}

// A message is: from, to, a command and, for a call, the node, the method and the typed arguments.
function onMessage(bot, bytes) {
  if (bytes[8] !== REMOTE_CALL) return;
  const nameEnd = bytes.indexOf(0, 13);
  if (decoder.decode(bytes.subarray(13, nameEnd)) !== "state") return;
  const view = new DataView(bytes.buffer, bytes.byteOffset + nameEnd + 2);
  const argument = (i) => view.getInt32(8 * i + 4, true);
  bot.joined("game");
  bot.ticked({ tick: argument(0), ack: argument(1), tickMs: argument(2) / 1000 });
}

function onInput(bot, seq) {
  const message = bot.data.input(seq, bot.random() < 0.5 ? -1 : 1);
  bot.send(message, { channel: UNRELIABLE_CHANNEL, reliable: false });
}

// remoteCall builds a call's message once, which is the dear part. The function that it returns fills in the arguments.
function remoteCall(from, path, method, count) {
  const call = [...text(method), count, ...Array(count).fill([...u32(INT), ...u32(0)]).flat()];
  const node = u32(PATH_FOLLOWS | (5 + call.length)); // where the path begins, counted from the command
  const message = new Uint8Array([...u32(from), ...u32(SERVER), REMOTE_CALL, ...node, ...call, ...text(path)]);
  const view = new DataView(message.buffer, 13 + call.length - 8 * count);
  return (...values) => {
    values.forEach((value, i) => view.setInt32(8 * i + 4, value, true));
    return message;
  };
}
