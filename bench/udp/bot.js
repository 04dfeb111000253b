// The benchmark's bot for udp://, enet:// and kcp2k://. It does little, so that the transport's cost shows.

let options;
const input = new Uint8Array(16), inputView = new DataView(input.buffer);

async function onStart(bot) {
  options = bot.env.DELIVERY === "unreliable" ? { reliable: false } : undefined;
  await bot.connect(`${bot.env.SCHEME}://${bot.addr}`);
  bot.send(new Uint8Array(16), options);
  bot.joined("game");
}

function onMessage(bot, bytes) {
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  bot.ticked({ tick: view.getUint32(0, true), ack: view.getUint32(4, true) });
}

function onInput(bot, seq) {
  inputView.setUint32(0, seq, true);
  bot.send(input, options);
}
