// @ts-check
// Small helpers for the page. Text gets in only as text nodes, never as markup.

/** @typedef {import("./names.js").Label} Label */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {(Node | string)[]} children
 */
export function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/**
 * Shows one part of main, from its top. Focus follows, since it would be lost with the part that held it.
 * @param {"entrance" | "lobby" | "coins" | "mud"} id
 * @param {HTMLElement} focus
 */
export function show(id, focus) {
  if (!byId(id).hidden) return;
  for (const part of document.querySelectorAll("main > *")) part.toggleAttribute("hidden", part.id !== id);
  focus.focus({ preventScroll: true });
  scrollTo(0, 0);
}

// Turning a phone lays the page out anew, and the old scroll position then means nothing.
matchMedia("(orientation: landscape)").addEventListener("change", () => {
  if (document.activeElement instanceof HTMLInputElement) document.activeElement.scrollIntoView({ block: "nearest" });
  else scrollTo(0, 0);
});

/**
 * Steps by the golden angle, which keeps near ids far apart.
 * @param {number} id
 */
export const colourOf = (id) => `oklch(0.66 0.15 ${(id * 137.5 + 120) % 360})`;

/**
 * A player's name and tag. bdi keeps a right-to-left name from reordering its neighbours.
 * @param {Label} label
 */
export function nameOf({ name, tag }) {
  const suffix = Object.assign(element("span", ` ${tag}`), { className: "tag" });
  return tag ? [element("bdi", name), suffix] : [element("bdi", name)];
}

/**
 * A player's colour and name.
 * @param {number} id
 * @param {Label} label
 */
export function badge(id, label) {
  const dot = element("i");
  dot.className = "dot";
  dot.style.background = colourOf(id);
  return [dot, ...nameOf(label)];
}

/**
 * One line in a list of people.
 * @param {{id: number, score?: number, rank?: number}} player
 * @param {Label} label
 * @param {number} me
 * @param {(string | false)[]} remarks
 */
export function personRow(player, label, me, ...remarks) {
  const said = [player.id === me && "you", ...remarks].filter(Boolean).join(" · ");
  const row = element("li", ...badge(player.id, label), element("small", said));
  row.classList.toggle("me", player.id === me);
  if (player.rank) row.value = player.rank;
  if (player.score !== undefined) row.append(element("b", String(player.score)));
  return row;
}

/**
 * Sorts the best first. Equal scores share a rank.
 * @template {{score: number}} T
 * @param {T[]} players
 */
export function ranked(players) {
  let rank = 0;
  return players.toSorted((a, b) => b.score - a.score).map((player, i, all) => {
    if (player.score !== all[i - 1]?.score) rank = i + 1;
    return { ...player, rank };
  });
}
