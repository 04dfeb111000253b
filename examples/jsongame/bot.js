// A bot for the JSON-over-WebSocket game in this folder.

async function onStart(bot) {
  const login = await bot.fetch(`http://${bot.addr}/login`, {
    method: "POST",
    body: JSON.stringify({ name: `bot-${bot.index}` }),
  });
  if (login.status !== 200) return bot.refused(`login answered HTTP ${login.status}`);

  const { ticket } = JSON.parse(login.body);
  await bot.connect(`ws://${bot.addr}/play`, { headers: { Authorization: `Bearer ${ticket}` } });
}

function onMessage(bot, text) {
  const message = JSON.parse(text);
  if (message.type === "welcome") {
    bot.joined(message.room);
  } else if (message.type === "state") {
    bot.ticked({ tick: message.tick, ack: message.ack, tickMs: message.tickMs });
  }
}

function onInput(bot, seq) {
  bot.send(JSON.stringify({ seq, dx: bot.random() < 0.5 ? -1 : 1 }));
}
