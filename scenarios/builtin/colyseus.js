// Each Colyseus message starts with one of these bytes.
const JOIN = 0x0a, ERROR = 0x0b, LEAVE = 0x0c, DATA = 0x0d, PATCH = 0x0f;

async function onStart(bot) {
  const host = bot.addr.replace(/^\w+:\/\/|\/$/g, "");
  const s = /^(wss|https):/.test(bot.addr) ? "s" : "";
  const reply = await bot.fetch(`http${s}://${host}/matchmake/joinOrCreate/${bot.room}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: "{}",
  });
  if (reply.status !== 200) return bot.refused(`matchmaking answered HTTP ${reply.status}`);
  if (!reply.body.startsWith("{")) return bot.refused("matchmaking did not answer in JSON");
  const { error, room, sessionId } = JSON.parse(reply.body);
  if (!room) return bot.refused(error ?? "matchmaking named no room");
  bot.data.roomId = room.roomId;
  await bot.connect(`ws${s}://${host}/${room.processId}/${room.roomId}?sessionId=${sessionId}`);
}

function onMessage(bot, m) {
  if (m[0] === PATCH) {
    // The tick is the first field of this room's state, so it leads the patch: 0x80, then a u32le.
    bot.ticked(m[1] === 0x80 ? { tick: (m[2] | (m[3] << 8) | (m[4] << 16) | (m[5] << 24)) >>> 0 } : {});
  } else if (m[0] === JOIN) {
    bot.send([JOIN]);
    bot.joined(bot.data.roomId);
  } else if (m[0] === ERROR) {
    bot.refused("the room sent an error");
  }
}

// DATA, then in MessagePack "input" and {seq: u32, keys: u8}. bot.send copies, so all bots can share it.
const word = (text) => [0xa0 + text.length, ...new TextEncoder().encode(text)];
const input = Uint8Array.of(DATA, ...word("input"), 0x82, ...word("seq"), 0xce, 0, 0, 0, 0, ...word("keys"), 0);
const fields = new DataView(input.buffer), SEQ = 13, KEYS = 22;

function onInput(bot, seq) {
  if (seq % 10 === 1) bot.data.keys = Math.floor(bot.random() * 16);
  fields.setUint32(SEQ, seq);
  input[KEYS] = bot.data.keys;
  bot.send(input);
}

function onStop(bot) {
  bot.send([LEAVE]);
}
