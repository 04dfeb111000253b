import { msgpack } from "arena";
import { connect, steer } from "./play.js";

export { onInput } from "./msgpack.js";

export function onStart(bot) {
  bot.offload({ state: { codec: msgpack, tick: "tick", ack: "ack" }, input: { codec: msgpack, seq: "seq" } });
  return connect(bot);
}

export const onMessage = (bot, bytes) => steer(bot, msgpack.decode(bytes));
