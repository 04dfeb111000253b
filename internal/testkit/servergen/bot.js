// The bot of every generated game. script.go puts the settings, `game`, before it. Each message is one line of words.
//
//   from the bot      hello BOT SESSION, side BOT SESSION, and each input's seq
//   from the server   room NAME, wait, bye   a round begins or ends. Plain UDP repeats these, after the word "again".
//                     state TICK ACK MS      ACK is "-" if there is none. A JSON game sends state [TICK,ACK,MS], with null.
//                     ack ACK
//                     go, zone               connect to the game, or to its next zone
//                     chat
const stream = game.scheme === "";
const inputOptions = { reliable: game.reliable };
const sessions = [];

if (game.pauseAt) setTimeout(() => console.log("pause"), game.pauseAt);

async function open(bot, url, word) {
  const connection = await bot.connect(url, url.startsWith("tcp") ? { framing: "line" } : {});
  const greet = () => {
    if (bot.data.answered.has(connection)) return;
    connection.send(`${word} ${bot.index} ${bot.data.session}`);
    if (url.startsWith("udp")) bot.after(250, greet);
  };
  greet();
  return connection;
}

// offload is off during a handover, since the bot must see the next zone's first state.
function offload(bot, on) {
  const state = { prefix: "state ", tick: game.ticks ? 0 : undefined, ack: game.acks === "" ? 1 : undefined, tickMs: 2 };
  if (game.offload) bot.offload(on ? { state, input: { seq: [] } } : {});
}

async function dial(bot) {
  bot.data.game = await open(bot, bot.addr, "hello");
}

async function onStart(bot) {
  sessions[bot.index] = (sessions[bot.index] ?? 0) + 1;
  Object.assign(bot.data, { session: sessions[bot.index], heard: 0, answered: new Set() });
  offload(bot, true);
  if (game.side !== "lobby") await dial(bot);
  if (game.side) bot.data.side = await open(bot, (game.side === "voice" ? "udp://" : "tcp://") + game.sideAddr, "side");
}

function onMessage(bot, data, from = bot.data.game) {
  const words = (typeof data === "string" ? data : String.fromCharCode.apply(null, data)).split(" ");
  if (from !== bot.data.latest) noteSender(bot, from);
  if (words[0] === "state") bot.ticked(readState(words));
  else if (words[0] === "ack") bot.ticked({ ack: readAck(words[1]) });
  else if (words[0] === "go") return dial(bot);
  else if (words[0] === "zone") return beginHandover(bot);
  else if (words[0] === "again") follow(bot, words[1], words[2]);
  else if (words[0] !== "chat") {
    if (from !== bot.data.side) bot.data.heard++;
    follow(bot, words[0], words[1]);
  }
}

async function beginHandover(bot) {
  offload(bot, false);
  bot.data.nextZone = await open(bot, bot.addr, "hello");
}

// The first message from the next zone completes the handover. The old zone then hangs up, unless plain UDP gives it no way to.
function noteSender(bot, from) {
  bot.data.latest = from;
  bot.data.answered.add(from);
  if (from !== bot.data.nextZone || from === bot.data.game) return;
  if (game.scheme === "udp") bot.data.game.close();
  bot.data.game = from;
  offload(bot, true);
}

function readAck(word) {
  return word === "-" ? undefined : +word;
}

function readState(words) {
  if (game.json) words = ["state", ...JSON.parse(words[1]).map((n) => n ?? "-")];
  const state = { tickMs: +words[3] };
  if (game.ticks) state.tick = +words[1];
  if (game.acks === "") state.ack = readAck(words[2]);
  return state;
}

function follow(bot, status, room) {
  if (status === "room") bot.joined(room || undefined);
  else if (status === "wait") bot.waiting();
  else if (stream) bot.data.over = true;
  else bot.finished();
}

function onInput(bot, seq) {
  bot.data.game?.send("" + seq, inputOptions);
}

function onClose(bot, _status, closed) {
  if (closed !== bot.data.game) return;
  bot.data.game = undefined;
  if (bot.data.over) bot.finished();
  else if (game.redials) return dial(bot);
}

function onStop(bot) {
  console.log("left", bot.data.session, bot.data.heard);
}
