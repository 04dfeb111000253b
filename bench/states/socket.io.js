import { io } from "socket.io-client";
import { see } from "./play.js";

export function onStart(bot) {
  bot.data.socket = io(`ws://${bot.addr}`, { transports: ["websocket"], forceNew: true });
  bot.data.socket.on("snapshot", (snapshot) => see(bot, snapshot));
}

export const onInput = (bot, seq) => bot.data.socket.emit("move", { seq, step: bot.data.step });
