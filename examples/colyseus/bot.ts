// A bot on Colyseus' own SDK, for 0.17 and later. bot-0.16.ts is for the older one.
import { Client } from "@colyseus/sdk";

export async function onStart(bot: Bot) {
  const client = new Client(`ws://${bot.addr}`);
  const room = await client.joinOrCreate("arena").catch((error) => bot.refused(error.message));
  if (!room) return;
  bot.data.room = room;
  bot.joined(room.roomId);
  room.onStateChange((state) => bot.ticked({ tick: state.tick, ack: state.players?.get(room.sessionId)?.ack }));
}

export function onInput(bot: Bot, seq: number) {
  bot.data.room.send("input", { seq, keys: Math.floor(bot.random() * 16) });
}

export function onStop(bot: Bot) {
  bot.data.room?.leave();
}
