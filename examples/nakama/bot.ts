// A bot on Nakama's own SDK, for an authoritative match that broadcasts its tick as JSON.
import { Client } from "@heroiclabs/nakama-js";

const [INPUT, STATE] = [1, 2]; // the match handler's op codes
const decoder = new TextDecoder();
Object.assign(globalThis, { window: undefined }); // the SDK reads it when a heartbeat goes unanswered

export async function onStart(bot: Bot) {
  const [host, port] = bot.addr.split(":");
  const client = new Client(bot.env.SERVER_KEY ?? "defaultkey", host, port);
  const session = await client.authenticateDevice(`arena-device-${bot.index}`, true);
  const socket = client.createSocket();
  await socket.connect(session, false);

  socket.onmatchmakermatched = async (matched) => {
    const match = await socket.joinMatch(matched.match_id);
    bot.data = { socket, matchId: match.match_id };
    bot.joined(match.match_id);
  };
  socket.onmatchdata = (message) => {
    if (message.op_code !== STATE) return;
    const state = JSON.parse(decoder.decode(message.data));
    bot.ticked({ tick: state.tick, ack: state.acks[session.user_id!] });
  };
  await socket.addMatchmaker("*", 2, 2);
  bot.waiting();
}

export function onInput(bot: Bot, seq: number) {
  bot.data.socket.sendMatchState(bot.data.matchId, INPUT, JSON.stringify({ seq }));
}
