// The low five bits of a Colyseus message's first byte are one of these. With TIMED set, eight bytes of clock follow.
const JOIN = 0x0a, ERROR = 0x0b, LEAVE = 0x0c, DATA = 0x0d, PATCH = 0x0f, TIMED = 0x80;

async function onStart(bot) {
  const host = bot.addr.replace(/^\w+:\/\/|\/$/g, "");
  const s = /^(wss|https):/.test(bot.addr) ? "s" : "";
  const reply = await bot.fetch(`http${s}://${host}/matchmake/joinOrCreate/${bot.room}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: "{}",
  });
  const seat = reply.body.startsWith("{") ? JSON.parse(reply.body) : {};
  const room = seat.room ?? seat; // since 0.17 the reservation is flat
  if (!room.roomId) return bot.refused(seat.error ?? `matchmaking answered HTTP ${reply.status}, and named no room`);
  bot.data.roomId = room.roomId;
  await bot.connect(`ws${s}://${room.publicAddress || host}/${room.processId}/${room.roomId}?sessionId=${seat.sessionId}`);
}

function onMessage(bot, m) {
  const code = m[0] & 0x1f;
  if (code === PATCH) {
    // The tick is the first field of this room's state, so it leads the patch: 0x80, then a u32le.
    const i = m[0] & TIMED ? 9 : 1;
    bot.ticked(m[i] === 0x80 ? { tick: (m[i + 1] | (m[i + 2] << 8) | (m[i + 3] << 16) | (m[i + 4] << 24)) >>> 0 } : {});
  } else if (code === JOIN) {
    bot.send([JOIN]);
    bot.joined(bot.data.roomId);
  } else if (code === ERROR) {
    // A number and the text's length come first. The first byte of each says how many more it has.
    const more = { 0xca: 4, 0xcb: 8, 0xcc: 1, 0xcd: 2, 0xce: 4, 0xd0: 1, 0xd1: 2, 0xd2: 4, 0xd9: 1, 0xda: 2, 0xdb: 4 };
    const skip = (i) => i + 1 + (more[m[i]] ?? 0);
    bot.refused(`the room sent an error: ${new TextDecoder().decode(m.subarray(skip(skip(1))))}`);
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
