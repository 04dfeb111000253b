// A bot on socket.io's own client. It logs in, waits in a queue, and plays one match after another.
import { io } from "socket.io-client";
import accounts from "./accounts.csv";

export async function onStart(bot: Bot) {
  const login = await fetch(`http://${bot.addr}/login`, {
    method: "POST",
    body: JSON.stringify(accounts[bot.index % accounts.length]),
  });
  if (!login.ok) return bot.refused(`login answered HTTP ${login.status}`);
  const { token } = await login.json();

  // Optional: arena measures the states and repeats the inputs, so that the SDK runs only twice a second.
  bot.offload({
    state: { prefix: '42["state",', tick: "tick", ack: "ack" },
    input: { prefix: '42["input",', seq: "seq" },
  });

  // Without forceNew, bots could share one connection.
  const socket = io(`http://${bot.addr}`, { auth: { token }, transports: ["websocket"], forceNew: true });
  socket.on("connect", () => socket.emit("queue"));
  socket.on("queued", () => bot.waiting());
  socket.on("match", (match) => bot.joined(match.id));
  socket.on("state", (state) => bot.ticked({ tick: state.tick, ack: state.ack }));
  socket.on("over", () => {
    bot.waiting();
    socket.emit("queue");
  });
  bot.data.socket = socket;
}

export function onInput(bot: Bot, seq: number) {
  bot.data.socket.emit("input", { seq, dx: bot.random() < 0.5 ? -1 : 1 });
}
