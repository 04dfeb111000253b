// A bot for arena's own protocol: it heads for the nearest coin, and counts those that it gets.
//
//   arena bots --serve --script chaser.js --require 'custom.coins>=1'

function onState(bot, { me, coins }) {
  bot.count("coins", me.score - (bot.data.score ?? me.score));
  bot.data.score = me.score;
  if (coins.length === 0) return;

  const distance = (coin) => Math.hypot(coin.x - me.x, coin.y - me.y);
  const goal = coins.reduce((best, coin) => (distance(coin) < distance(best) ? coin : best));
  const near = 5; // half a step, or the bot would swing to and fro
  bot.press({
    up: goal.y < me.y - near,
    down: goal.y > me.y + near,
    left: goal.x < me.x - near,
    right: goal.x > me.x + near,
  });
}
