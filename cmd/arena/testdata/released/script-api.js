// Uses the script API of the first release, and logs each name that it finds.
// Without its onStart, this is a script for arena's own protocol.

function logNames(label, object, names) {
  for (const name of names.split(" ")) console.log(`${label}.${name} ${typeof object[name]}`);
}

function logHook(bot, name) {
  if (!bot.data[name]) console.log(`${name} function`);
  bot.data[name] = true;
}

async function onStart(bot) {
  logHook(bot, "onStart");
  logNames("bot", bot, "index addr room token data");
  logNames("bot", bot, "random press fetch connect send close after joined ticked refused record count fail");
  logNames("console", console, "log info warn error debug");
  logNames("performance", performance, "now");
  logNames("encoder", new TextEncoder(), "encode");
  logNames("decoder", new TextDecoder("utf-8"), "decode");
  logNames("global", globalThis, "atob btoa");

  const [tcp, http, udp] = bot.addr.split(",");
  const answer = await bot.fetch(`http://${http}/healthz`, { method: "GET", headers: { accept: "*/*" } });
  logNames("answer", answer, "status headers body bytes");
  for (const framing of ["line", "u16be", "u16le", "u32be", "u32le"]) {
    await bot.connect(`tcp://${tcp}`, { framing });
    bot.close();
    console.log(`framing ${framing}`);
  }
  await bot.connect(`udp://${udp}`);
  bot.close();
  console.log("scheme udp");
  await bot.connect(`ws://${http}/ws`, { headers: { "x-bot": 1 }, protocols: [] });
  console.log("scheme ws");
  bot.send(JOIN);
}

function onMessage(bot) {
  logHook(bot, "onMessage");
  bot.joined("room");
  bot.data.tick = (bot.data.tick ?? 0) + 1;
  bot.ticked({ tick: bot.data.tick, ack: 0, tickMs: 1 });
}

function onState(bot, state) {
  if (!bot.data.onState) {
    logNames("state", state, "tick ack me players coins");
    logNames("player", state.me, "id x y score");
    logNames("coin", state.coins[0], "x y");
  }
  logHook(bot, "onState");
  bot.press({ up: true, down: false, left: true, right: false });
}

function onInput(bot) {
  logHook(bot, "onInput");
  if (bot.data.onState || bot.data.onMessage) bot.after(1, () => bot.refused("that was all"));
}

function onStop(bot) {
  logHook(bot, "onStop");
}
