// Uses the released script API, and logs each name that it finds.
// Without its onStart, this is a script for arena's own protocol.

import { msgpack } from "arena";

function logNames(label, object, names) {
  for (const name of names.split(" ")) console.log(`${label}.${name} ${typeof object[name]}`);
}

function logHook(bot, name) {
  if (!bot.data[name]) console.log(`${name} function`);
  bot.data[name] = true;
}

export async function onStart(bot) {
  logHook(bot, "onStart");
  logNames("bot", bot, "index addr room token data");
  logNames("bot", bot, "random press fetch connect send close after joined ticked refused record count fail");
  logNames("bot", bot, "env waiting finished");
  logNames("msgpack", msgpack, "decode encode");
  logNames("console", console, "log info warn error debug");
  logNames("performance", performance, "now");
  logNames("encoder", new TextEncoder(), "encode");
  logNames("decoder", new TextDecoder("utf-8"), "decode");
  logNames("global", globalThis, "atob btoa");
  logNames("global", globalThis, "AbortController AbortSignal Blob CloseEvent CustomEvent DOMException Event EventTarget");
  logNames("global", globalThis, "FinalizationRegistry Headers MessageEvent Request Response URL URLSearchParams WeakRef WebSocket");
  logNames("global", globalThis, "XMLHttpRequest clearInterval clearTimeout crypto fetch queueMicrotask self setInterval setTimeout");

  const [tcp, http, udp] = bot.addr.split(",");
  const answer = await bot.fetch(`http://${http}/healthz`, { method: "GET", headers: { accept: "*/*" } });
  logNames("answer", answer, "status headers body bytes");
  for (const framing of ["line", "u16be", "u16le", "u32be", "u32le", "varint", "raw"]) {
    await bot.connect(`tcp://${tcp}`, { framing });
    bot.close();
    console.log(`framing ${framing}`);
  }
  // The server closes a connection that brings no message of its protocol.
  const refused = await bot.connect(`tcp://${tcp}`, { framing: "u16be", lengthIncludesItself: true });
  logNames("connection", refused, "send close");
  await new Promise((resolve) => {
    bot.data.closed = resolve;
    refused.send("not the protocol");
    refused.send("nor is this");
  });
  await bot.connect(`udp://${udp}`);
  bot.close();
  console.log("scheme udp");
  await bot.connect(`ws://${http}/ws`, { headers: { "x-bot": 1 }, protocols: [], compress: true });
  console.log("scheme ws");
  bot.send(JOIN);
}

export function onClose(bot, status) {
  logHook(bot, "onClose");
  logNames("status", status, "code reason");
  bot.data.closed();
  bot.data.closed = undefined;
}

export function onMessage(bot) {
  if (bot.data.closed) return;
  logHook(bot, "onMessage");
  bot.joined("room");
  bot.data.tick = (bot.data.tick ?? 0) + 1;
  bot.ticked({ tick: bot.data.tick, ack: 0, tickMs: 1 });
}

export function onState(bot, state) {
  if (!bot.data.onState) {
    logNames("state", state, "tick ack me players coins");
    logNames("player", state.me, "id x y score");
    logNames("coin", state.coins[0], "x y");
  }
  logHook(bot, "onState");
  bot.press({ up: true, down: false, left: true, right: false });
}

export function onInput(bot) {
  logHook(bot, "onInput");
  if (bot.data.onState || bot.data.onMessage) bot.after(1, () => bot.refused("that was all"));
}

export function onStop(bot) {
  logHook(bot, "onStop");
}
