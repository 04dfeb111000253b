import { msgpack } from "arena";
import { connect, see } from "./play.js";

export const onStart = connect;
export const onMessage = (bot, bytes) => see(bot, msgpack.decode(bytes));
export const onInput = (bot, seq) => bot.send(msgpack.encode({ seq, step: bot.data.step }));
