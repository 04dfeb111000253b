// @ts-check
// Turns the keyboard, and a drag of a finger or mouse, into the protocol's keys.

import { Key } from "./wire.js";

const DEAD_ZONE_PX = 10;
const AXIS_SHARE = Math.sin(Math.PI / 8); // gives each of the eight directions an equal slice

/** @type {Record<string, number>} by position, so that WASD lies the same on any layout */
const BINDINGS = {
  ArrowUp: Key.up, ArrowDown: Key.down, ArrowLeft: Key.left, ArrowRight: Key.right,
  KeyW: Key.up, KeyS: Key.down, KeyA: Key.left, KeyD: Key.right,
};

/**
 * Returns the direction that a key press means, if it is not a shortcut or typing.
 * @param {KeyboardEvent} event
 */
export function directionOf(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLInputElement) return 0;
  return BINDINGS[event.code] ?? 0;
}

/**
 * Calls changed whenever other keys are held, until signal aborts.
 * @param {HTMLElement} surface
 * @param {AbortSignal} signal
 * @param {(keys: number) => void} changed
 */
export function watchControls(surface, signal, changed) {
  /** @type {Set<string>} */
  const held = new Set();
  /** @type {Map<number, {origin: PointerEvent, keys: number}>} one for each finger that is down, by its pointer's id */
  const drags = new Map();
  let reported = 0;

  /** @type {<Type extends keyof WindowEventMap>(type: Type, handle: (event: WindowEventMap[Type]) => void) => void} */
  const on = (type, handle) => addEventListener(type, (event) => {
    handle(event);
    const dragged = [...drags.values()].findLast((drag) => drag.keys)?.keys ?? 0; // the newest finger that has moved
    const keys = [...held].reduce((all, code) => all | BINDINGS[code], dragged);
    if (keys === reported) return;
    reported = keys;
    changed(keys);
  }, { signal });

  on("keydown", (event) => {
    if (!directionOf(event) || !surface.checkVisibility()) return;
    event.preventDefault();
    held.add(event.code);
  });
  on("keyup", (event) => held.delete(event.code));
  on("blur", () => { held.clear(); drags.clear(); }); // the keyup goes to another window
  on("pointerdown", (event) => {
    if (event.target === surface && event.button === 0) drags.set(event.pointerId, { origin: event, keys: 0 });
  });
  on("pointermove", (event) => {
    const drag = drags.get(event.pointerId);
    if (drag) drag.keys = keysToward(event.clientX - drag.origin.clientX, event.clientY - drag.origin.clientY);
  });
  on("pointerup", (event) => drags.delete(event.pointerId));
  on("pointercancel", (event) => drags.delete(event.pointerId));
}

/** @param {number} dx @param {number} dy */
function keysToward(dx, dy) {
  const length = Math.hypot(dx, dy);
  if (length < DEAD_ZONE_PX) return 0;
  const least = length * AXIS_SHARE;
  return (dy < -least ? Key.up : 0) | (dy > least ? Key.down : 0) | (dx < -least ? Key.left : 0) | (dx > least ? Key.right : 0);
}
