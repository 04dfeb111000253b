// What each of arena's bots does with a snapshot: report it, and walk toward the middle.
export function see(bot, snapshot) {
  bot.joined(snapshot.room);
  bot.ticked({ tick: snapshot.tick, ack: snapshot.ack });
  bot.data.step = snapshot.players[snapshot.seat].x > 450 ? -1 : 1;
}

export const connect = (bot) => bot.connect(`ws://${bot.addr}`);
