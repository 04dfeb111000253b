import { connect, see } from "./play.js";
import schema from "./world.proto";

export const Snapshot = schema.type("world.Snapshot");
export const Move = schema.type("world.Move");

export const onStart = connect;
export const onMessage = (bot, bytes) => see(bot, Snapshot.decode(bytes));
export const onInput = (bot, seq) => bot.send(Move.encode({ seq, step: bot.data.step }));
