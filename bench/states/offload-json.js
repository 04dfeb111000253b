import { connect, steer } from "./play.js";

export { onInput } from "./json.js";

export function onStart(bot) {
  bot.offload({ state: { tick: "tick", ack: "ack" }, input: { seq: "seq" } });
  return connect(bot);
}

export const onMessage = (bot, text) => steer(bot, JSON.parse(text));
