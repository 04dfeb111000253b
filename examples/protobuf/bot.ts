// A bot with two sockets that both carry protobuf: a WebSocket to the gateway, and TCP to its match.
import schema from "./game.proto";

const GameRequest = schema.type("game.Request");
const GameEvent = schema.type("game.Event");

export async function onStart(bot: Bot) {
  bot.offload({
    state: { codec: GameEvent, tick: "state.tick", ack: "state.ack" },
    input: { codec: GameRequest, seq: "input.seq" },
  });
  const gateway = await bot.connect(`ws://${bot.addr}`);
  gateway.send(GameRequest.encode({ findMatch: `bot-${bot.index}` }));
  bot.waiting();
}

export async function onMessage(bot: Bot, bytes: Uint8Array) {
  const { matchFound } = GameEvent.decode(bytes);
  if (matchFound) {
    bot.data.match = await bot.connect(`tcp://${matchFound.address}`, { framing: "varint" });
    bot.data.match.send(GameRequest.encode({ join: matchFound.ticket }));
    bot.joined(matchFound.matchId);
  }
}

export function onInput(bot: Bot, seq: number) {
  bot.data.match.send(GameRequest.encode({ input: { seq, dx: bot.random() < 0.5 ? -1 : 1 } }));
}
