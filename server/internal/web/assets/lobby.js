// @ts-check
// A match's lobby: who is there, the host's settings, the invitation and the last results.

import { byId, element, inputById, personRow, ranked, show } from "./dom.js";
import * as wire from "./wire.js";

const seconds = inputById("seconds");
const coins = inputById("coin-count");
const invite = inputById("invite");

/** @type {import("./main.js").View} */
export function lobbyView(welcome, send, signal) {
  function configure() {
    if (seconds.validity.valid && coins.validity.valid) send(wire.configure(seconds.valueAsNumber, coins.valueAsNumber));
  }
  byId("settings").addEventListener("change", configure, { signal });
  byId("settings").addEventListener("submit", (event) => {
    event.preventDefault();
    configure();
    send(wire.start());
  }, { signal });
  byId("copy").addEventListener("click", copyInvitation, { signal });
  byId("copy").textContent = "Copy";
  byId("results").hidden = true;
  invite.value = location.href;

  return (message) => {
    if (message.type === "lobby") showLobby(message, welcome.id);
    if (message.type === "results") showResults(message, welcome.id);
  };
}

async function copyInvitation() {
  invite.select();
  try {
    await navigator.clipboard.writeText(invite.value);
    byId("copy").textContent = "Copied";
  } catch {
    invite.focus(); // a page on plain HTTP has no clipboard, so the link is left selected
  }
}

/** @param {wire.Of<"lobby">} lobby @param {number} me */
function showLobby(lobby, me) {
  if (lobby.playing) {
    byId("results").hidden = true;
    return;
  }
  const hosting = lobby.host === me;
  const host = lobby.members.find((member) => member.id === lobby.host);
  byId("members").replaceChildren(...lobby.members.map((member) => personRow(member, me, member === host && "host", !member.connected && "away")));
  byId("host-only").toggleAttribute("disabled", !hosting);
  byId("host-hint").replaceChildren(...hosting
    ? ["You are the host. Start when everyone is here."]
    : ["Waiting for ", element("bdi", host?.name ?? "a host"), " to start."]);
  // Someone's arrival must not undo what the host is typing.
  if (document.activeElement !== seconds) seconds.valueAsNumber = lobby.seconds;
  if (document.activeElement !== coins) coins.valueAsNumber = lobby.coins;
  show("lobby", byId(hosting ? "start" : "copy"));
}

/** @param {wire.Of<"results">} results @param {number} me */
function showResults({ match, standings }, me) {
  const rows = ranked(standings);
  const [first, ...tied] = rows.filter((row) => row.rank === 1);
  const headline = !first || tied.length ? ["A draw"] : first.id === me ? ["You win"] : [element("bdi", first.name), " wins"];
  byId("winner").replaceChildren(element("span", ...headline));
  byId("standings").replaceChildren(...rows.map((row) => personRow(row, me)));
  byId("stored").textContent = match ? `Saved as match ${match}.` : "";
  byId("results").hidden = false;
}
