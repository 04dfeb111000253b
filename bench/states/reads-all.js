// A bot that reads every field of every player.
import { see } from "./play.js";

export { onStart, onInput } from "./json.js";

export function onMessage(bot, text) {
  const snapshot = JSON.parse(text);
  see(bot, snapshot);
  let sum = 0;
  for (const { id, name, x, y, energy } of snapshot.players) sum += id + name.length + x + y + energy;
  bot.data.sum = sum;
}
