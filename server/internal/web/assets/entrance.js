// @ts-check
// The form that asks for a name and a room.

import { byId, inputById, show } from "./dom.js";
import { fitsStr } from "./wire.js";

const NAME_CHARACTERS = 32;
const form = /** @type {HTMLFormElement} */ (byId("entrance"));
const game = /** @type {RadioNodeList} */ (form.elements.namedItem("game"));
const [name, room, token] = ["name", "room", "token"].map(inputById);

/** @typedef {import("./session.js").Ticket} Ticket */

/** @param {Partial<Ticket>} ticket */
export function fillEntrance(ticket) {
  const [, prefix, rest] = /^(?:(coins|match|mud)\/)?(.*)$/s.exec(ticket.room ?? "") ?? [];
  [game.value, room.value, name.value, token.value] = [prefix ?? "coins", rest, ticket.name ?? "", ticket.token ?? ""];
}

/** @param {boolean} askForToken */
export function showEntrance(askForToken) {
  byId("join").toggleAttribute("disabled", false);
  if (askForToken) byId("secret").toggleAttribute("open", true);
  show("entrance", name);
  (askForToken ? token : name).focus();
}

/** @param {(ticket: Ticket) => void} enter */
export function onEnter(enter) {
  form.oninput = () => [name, room, token].forEach((input) => input.setCustomValidity(""));
  form.onsubmit = (event) => {
    event.preventDefault();
    const typed = room.value.trim();
    // A room typed as GAME/NAME is taken at its word.
    const ticket = { name: name.value.trim(), room: typed.includes("/") ? typed : `${game.value}/${typed}`, token: token.value, resumeToken: "" };
    const characters = [...ticket.name].length;
    if (characters < 1 || characters > NAME_CHARACTERS) name.setCustomValidity(`A name has 1 to ${NAME_CHARACTERS} characters.`);
    if (!fitsStr(ticket.room)) room.setCustomValidity("This name is too long for a room.");
    if (!fitsStr(ticket.token)) token.setCustomValidity("A token has at most 255 bytes.");
    if (!form.reportValidity()) return;
    byId("join").toggleAttribute("disabled", true);
    enter(ticket);
  };
}
