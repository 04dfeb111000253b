import { onStart as connect } from "./socket.io.js";

export { onInput } from "./socket.io.js";

export function onStart(bot) {
  bot.offload({
    state: { prefix: '42["snapshot",', tick: "tick", ack: "ack" },
    input: { prefix: '42["move",', seq: "seq" },
    rate: 1,
  });
  connect(bot);
}
