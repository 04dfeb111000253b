import { connect, steer } from "./play.js";
import { Move, Snapshot } from "./protobuf.js";

export { onInput } from "./protobuf.js";

export function onStart(bot) {
  bot.offload({ state: { codec: Snapshot, tick: "tick", ack: "ack" }, input: { codec: Move, seq: "seq" } });
  return connect(bot);
}

export const onMessage = (bot, bytes) => steer(bot, Snapshot.decode(bytes));
