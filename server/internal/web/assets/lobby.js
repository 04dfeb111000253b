// @ts-check
// A match's lobby: who is there, the host's settings, the invitation and the last results.

import { byId, element, inputById, nameOf, personRow, ranked, show } from "./dom.js";
import { Names } from "./names.js";
import { isOpenRoom } from "./rooms.js";
import * as wire from "./wire.js";

const seconds = inputById("seconds");
const coins = inputById("coin-count");
const invite = inputById("invite");
const form = /** @type {HTMLFormElement} */ (byId("settings"));

/** @type {import("./main.js").View} */
export function lobbyView(welcome, send, signal) {
  let hosting = false;
  /** @param {boolean} underWay from the press of Start until the results */
  const setUnderWay = (underWay) => byId("start").toggleAttribute("disabled", underWay);

  function configure() {
    if (form.checkValidity()) send(wire.configure(seconds.valueAsNumber, coins.valueAsNumber));
  }

  function start() {
    if (!form.reportValidity()) return;
    setUnderWay(true);
    configure();
    send(wire.start());
  }

  /** @param {wire.Of<"lobby">} lobby */
  function update(lobby) {
    // The host's own fields are ahead of the server's, which must not undo them.
    if (!hosting || lobby.host !== welcome.id) {
      seconds.valueAsNumber = lobby.seconds;
      coins.valueAsNumber = lobby.coins;
    }
    hosting = lobby.host === welcome.id;
    if (lobby.playing) {
      setUnderWay(true);
      byId("results").hidden = true;
    } else {
      showLobby(lobby, welcome.id);
    }
  }

  // While a match is under way the server takes no settings. Start sends them in any case.
  form.addEventListener("change", () => byId("start").hasAttribute("disabled") || configure(), { signal });
  byId("start").addEventListener("click", start, { signal });
  byId("copy").addEventListener("click", copyInvitation, { signal });
  byId("copy").textContent = "Copy";
  byId("results").hidden = true;
  byId("open-hint").hidden = !isOpenRoom(welcome.room);
  setUnderWay(false);
  invite.value = location.href;

  return (message) => {
    switch (message.type) {
      case "lobby":
        update(message);
        break;
      case "results":
        setUnderWay(false);
        showResults(message, welcome.id);
        break;
      case "refused":
        if (message.refusedType === wire.Type.start) setUnderWay(false);
    }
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
  const hosting = lobby.host === me;
  const names = new Names(lobby.members);
  const rows = lobby.members.map(({ id, connected }) => (
    personRow({ id }, names.label(id), me, id === lobby.host && "host", !connected && "away")
  ));
  byId("members").replaceChildren(...rows);
  byId("host-only").toggleAttribute("disabled", !hosting);
  byId("host-hint").replaceChildren(...hosting
    ? ["You are the host. Start when everyone is here."]
    : ["Waiting for ", ...nameOf(names.label(lobby.host)), " to start."]);
  show("lobby", byId("lobby")); // not Start, which a key that is still held from the match would press
}

/** @param {wire.Of<"results">} results @param {number} me */
function showResults({ match, standings }, me) {
  const rows = ranked(standings);
  const [first, ...tied] = rows.filter((row) => row.rank === 1);
  const names = new Names(standings);
  const headline = !first || tied.length ? ["A draw"] : first.id === me ? ["You win"] : [...nameOf(names.label(first.id)), " wins"];
  byId("winner").replaceChildren(element("span", ...headline));
  byId("standings").replaceChildren(...rows.map((row) => personRow(row, names.label(row.id), me)));
  byId("stored").textContent = match ? `Saved as match ${match}.` : "This match was not saved.";
  byId("results").hidden = false;
  scrollTo(0, 0);
}
