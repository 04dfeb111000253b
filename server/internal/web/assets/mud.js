// @ts-check
// The MUD: a map of who is where, and a log.

import { directionOf } from "./controls.js";
import { badge, byId, element, nameOf, show } from "./dom.js";
import { Names } from "./names.js";
import * as wire from "./wire.js";

const PLACES = [
  "Forest Path", "Hilltop", "Abandoned Tower",
  "Dark Forest", "Town Square", "Temple Courtyard",
  "Riverbank", "Old Bridge", "Graveyard",
];
const SIDE = 3;
const STEPS = { [wire.Key.up]: -SIDE, [wire.Key.down]: SIDE, [wire.Key.left]: -1, [wire.Key.right]: 1 };
const DIRECTIONS = { [wire.Key.up]: "north", [wire.Key.down]: "south", [wire.Key.left]: "west", [wire.Key.right]: "east" };
const LINES_IN_A_PLACE = 4;
const LOG_LINES = 200;

/** @typedef {wire.Of<"roster">["walkers"][number]} Walker */

/** @param {number} a @param {number} b */
const adjacent = (a, b) => b in PLACES && Math.abs(a % SIDE - b % SIDE) + Math.abs(Math.floor(a / SIDE) - Math.floor(b / SIDE)) === 1;

/** @type {import("./main.js").View} */
export function mudView(welcome, send, signal) {
  /** @type {Map<number, Walker>} */
  let walkers = new Map();
  let names = new Names();
  let drawing = 0;
  /** @type {number[]} where each Move that has no answer yet will leave the player */
  let pending = [];
  const nextPlace = () => pending.at(-1) ?? walkers.get(welcome.id)?.place;

  /** @param {number} place */
  function walkTo(place) {
    const from = nextPlace();
    if (from === undefined || from === place) return;
    pending.push(adjacent(from, place) ? place : from);
    send(wire.move(place));
  }

  const buttons = PLACES.map((_, place) => {
    const button = element("button");
    button.className = "place";
    button.addEventListener("click", () => walkTo(place), { signal });
    return button;
  });
  byId("map").replaceChildren(...buttons);
  byId("log").replaceChildren();

  addEventListener("keydown", (event) => {
    const direction = directionOf(event);
    const from = nextPlace();
    if (!direction || from === undefined) return;
    event.preventDefault();
    if (event.repeat) return;
    const to = from + STEPS[direction];
    if (adjacent(from, to)) walkTo(to);
    else log(`No exit leads ${DIRECTIONS[direction]} from ${PLACES[from]}.`);
  }, { signal });
  signal.addEventListener("abort", () => cancelAnimationFrame(drawing));

  /** @param {Walker | undefined} walker @param {string} deed */
  function tell(walker, deed) {
    if (walker) log(...nameOf(walker.id === welcome.id ? { name: "You", tag: "" } : names.label(walker.id)), ` ${deed}.`);
  }

  return (message) => {
    switch (message.type) {
      case "roster":
        walkers = new Map(message.walkers.map((walker) => [walker.id, walker]));
        names = new Names(message.walkers);
        pending = [];
        show("mud", byId("map"));
        break;
      case "entered":
        walkers.set(message.id, message);
        names.add(message);
        tell(message, `arrived in ${PLACES[message.place]}`);
        break;
      case "moved": {
        const walker = walkers.get(message.id);
        if (walker) walker.place = message.place;
        if (message.id === welcome.id) pending.shift();
        tell(walker, `walked to ${PLACES[message.place]}`);
        break;
      }
      case "refused":
        if (message.refusedType === wire.Type.move) pending.shift();
        break;
      case "playerLeft":
        tell(walkers.get(message.id), "left");
        walkers.delete(message.id);
        names.delete(message.id);
        break;
      case "missed":
        log(`The connection fell behind, and ${message.count} events were missed.`);
    }
    // A crowd makes more news than the screen has frames.
    cancelAnimationFrame(drawing);
    drawing = requestAnimationFrame(() => drawMap(buttons, [...walkers.values()], names, welcome.id));
  };
}

/** @param {HTMLButtonElement[]} buttons @param {Walker[]} walkers @param {Names} names @param {number} me */
function drawMap(buttons, walkers, names, me) {
  const self = walkers.find((walker) => walker.id === me);
  if (!self) return;
  byId("whereabouts").textContent = PLACES[self.place];
  const meFirst = [self, ...walkers.filter((walker) => walker !== self)];
  buttons.forEach((button, place) => {
    const present = meFirst.filter((walker) => walker.place === place);
    const named = present.length > LINES_IN_A_PLACE ? present.slice(0, LINES_IN_A_PLACE - 1) : present;
    button.replaceChildren(element("b", PLACES[place]), ...named.map(({ id }) => element("span", ...badge(id, names.label(id)))));
    if (named !== present) button.append(element("span", `and ${present.length - named.length} more`));
    button.classList.toggle("exit", adjacent(self.place, place));
    button.setAttribute("aria-current", String(place === self.place));
  });
}

/** @param {(Node | string)[]} parts become the top line */
function log(...parts) {
  byId("log").prepend(element("p", ...parts));
  byId("log").children[LOG_LINES]?.remove();
}
