import { connect, see } from "./play.js";

export const onStart = connect;
export const onMessage = (bot, text) => see(bot, JSON.parse(text));
export const onInput = (bot, seq) => bot.send(JSON.stringify({ seq, step: bot.data.step }));
