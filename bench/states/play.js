// What each of arena's bots does with a snapshot: walk toward the middle.
export function steer(bot, snapshot) {
  bot.joined(snapshot.room);
  bot.data.step = snapshot.players[snapshot.seat].x > 450 ? -1 : 1;
}

// Without bot.offload, it also reports the snapshot.
export function see(bot, snapshot) {
  steer(bot, snapshot);
  bot.ticked({ tick: snapshot.tick, ack: snapshot.ack });
}

export const connect = (bot) => bot.connect(`ws://${bot.addr}`);
