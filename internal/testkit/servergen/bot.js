// The bot of every generated game. Each message is one line of words.
async function dial(bot) {
  await bot.connect(bot.addr, bot.addr.startsWith("tcp") ? { framing: "line" } : {});
  bot.send("hello " + bot.index);
}

const onStart = dial;

function onMessage(bot, data) {
  const words = (typeof data === "string" ? data : new TextDecoder().decode(data)).split(" ");
  if (words[0] === "state") bot.ticked({ tick: +words[1], ack: +words[2], tickMs: +words[3] });
  else if (words[0] === "room") bot.joined(words[1] || undefined);
  else if (words[0] === "wait") bot.waiting();
  else if (words[0] === "bye") bot.data.over = true;
}

function onInput(bot, seq) {
  bot.send("" + seq);
}

function onClose(bot) {
  return bot.data.over ? bot.finished() : dial(bot);
}
