function onState(bot) { bot.count("states"); }
