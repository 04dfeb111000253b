// A bot on the SDK of Colyseus 0.16.
import { Client } from "colyseus.js";

export async function onStart(bot: Bot) {
  const client = new Client(`ws://${bot.addr}`);
  const room = await client.joinOrCreate<{ tick: number }>("arena").catch((error) => bot.refused(error.message));
  if (!room) return;
  bot.data.room = room;
  bot.joined(room.roomId);
  room.onStateChange((state) => bot.ticked({ tick: state.tick }));
}

export function onInput(bot: Bot, seq: number) {
  bot.data.room.send("input", { seq, keys: Math.floor(bot.random() * 16) });
}

export function onStop(bot: Bot) {
  bot.data.room?.leave();
}
