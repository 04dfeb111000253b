// @ts-check
// The form that asks for a name and a room.

import { byId, element, inputById, show } from "./dom.js";
import { isBlank } from "./names.js";
import { findInvitation, fullName, splitRoom } from "./rooms.js";
import { games, needsToken } from "./server.js";
import { fitsStr } from "./wire.js";

const NAME_CHARACTERS = 32;

/** @type {Map<string, string[]>} the title and the summary of each built-in game */
const DESCRIPTIONS = new Map([
  ["coins", ["Coins", "Drop in and race for coins."]],
  ["match", ["Match", "Meet in a lobby, then play against the clock."]],
  ["mud", ["MUD", "Walk a small world and see who is where."]],
]);

/** @typedef {import("./tickets.js").Ticket} Ticket */

const form = /** @type {HTMLFormElement} */ (byId("entrance"));
const [name, room, token] = ["name", "room", "token"].map(inputById);
const choices = games.map(addChoice);
byId("secret").hidden = !needsToken;

/** @param {string} game */
function addChoice(game) {
  const [title, summary] = DESCRIPTIONS.get(game) ?? [game, ""];
  const radio = Object.assign(element("input"), { type: "radio", name: "game", value: game });
  const label = element("label", radio, element("b", title), element("span", summary));
  label.className = "choice";
  byId("games").append(label);
  return radio;
}

/** @param {{name: string, room: string, token?: string}} ticket */
export function fillEntrance(ticket) {
  fillRoom(ticket.room);
  name.value = ticket.name;
  token.value = ticket.token ?? "";
}

/** @param {string} asked NAME or GAME/NAME */
function fillRoom(asked) {
  const parts = splitRoom(asked);
  for (const choice of choices) choice.checked = choice.value === parts.game;
  // A name such as mud/1 would be taken for a room of another game, so it keeps its own game before it.
  const ambiguous = splitRoom(parts.name).name !== parts.name;
  room.value = room.defaultValue = ambiguous ? asked : parts.name;
}

/** Returns the room that the form asks for, as GAME/NAME. It tidies what the player typed, but not a name that fillRoom put in. */
function readRoom() {
  if (room.value !== room.defaultValue) {
    const invitation = findInvitation(room.value);
    if (!invitation) room.value = room.value.trim();
    else if (invitation.host === location.host) fillRoom(invitation.room);
    else room.setCustomValidity(`This invitation is for ${invitation.host}. Open it in the address bar.`);
  }
  return fullName(room.value, choices.find((choice) => choice.checked)?.value);
}

/** @param {boolean} askForToken */
export function showEntrance(askForToken) {
  byId("join").toggleAttribute("disabled", false);
  if (askForToken) byId("secret").hidden = false;
  show("entrance", name);
  (askForToken ? token : name).focus();
}

/** @param {(ticket: Ticket) => void} enter */
export function onEnter(enter) {
  form.oninput = () => [name, room, token].forEach((input) => input.setCustomValidity(""));
  form.onsubmit = (event) => {
    event.preventDefault();
    const asked = readRoom();
    const anyRoom = !splitRoom(asked).name;
    const ticket = { name: name.value.trim(), room: asked, token: token.value, resumeToken: "", anyRoom, admitted: false };
    const characters = [...ticket.name].length;
    if (characters < 1 || characters > NAME_CHARACTERS) name.setCustomValidity(`A name has 1 to ${NAME_CHARACTERS} characters.`);
    else if (isBlank(ticket.name)) name.setCustomValidity("A name needs a character that others can see.");
    if (!fitsStr(ticket.room)) room.setCustomValidity("This name is too long for a room.");
    if (!fitsStr(ticket.token)) token.setCustomValidity("A token has at most 255 bytes.");
    if (!form.reportValidity()) return;
    byId("join").toggleAttribute("disabled", true);
    enter(ticket);
  };
}
