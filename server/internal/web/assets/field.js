// @ts-check
// Paints the playing field.

import { colourOf } from "./dom.js";
import { clamp } from "./motion.js";
import { SHORT_NAME } from "./names.js";

// In the game's units. A player and a coin touch at about the distance at which the coin is taken.
const PLAYER_RADIUS = 13;
const COIN_RADIUS = 8;
const MARGIN = 24;
const GRID = 100;

const LABEL_PX = 12;

/** @typedef {import("./motion.js").Point} Point */
/** @typedef {Point & import("./names.js").Label & {id: number, isMe: boolean, away: boolean}} Figure */

/**
 * @param {HTMLCanvasElement} canvas
 * @param {{width: number, height: number}} size
 * @param {Point[]} coins
 * @param {Figure[]} figures the last is on top
 */
export function paint(canvas, size, coins, figures) {
  const pixels = Math.round(canvas.clientWidth * devicePixelRatio);
  if (canvas.width !== pixels) canvas.width = canvas.height = pixels;
  const span = Math.max(size.width, size.height) + 2 * MARGIN;
  const px = span / canvas.clientWidth; // one CSS pixel, in units
  const { color: ink, backgroundColor: paper } = getComputedStyle(canvas);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.reset();
  pen.scale(pixels / span, pixels / span);
  pen.translate(MARGIN, MARGIN);

  pen.lineWidth = px;
  pen.strokeStyle = "#8892a226";
  for (let x = 0; x <= size.width; x += GRID) pen.rect(x, 0, 0, size.height);
  for (let y = 0; y <= size.height; y += GRID) pen.rect(0, y, size.width, 0);
  pen.stroke();

  pen.lineWidth = 1.5 * px;
  for (const coin of coins) disc(pen, coin, Math.max(COIN_RADIUS, 4 * px), "#ffc83d", "#c98a00");
  const radius = Math.max(PLAYER_RADIUS, 6 * px);
  for (const figure of figures) {
    pen.globalAlpha = figure.away ? 0.35 : 1;
    pen.lineWidth = 2 * px;
    if (figure.isMe) disc(pen, figure, radius + 4 * px, paper, ink);
    disc(pen, figure, radius, colourOf(figure.id), paper);

    const label = `\u2068${shorten(figure.name)}\u2069 ${figure.tag}`.trim(); // these marks do what bdi does
    pen.font = `${figure.isMe ? 700 : 400} ${LABEL_PX * px}px system-ui, sans-serif`;
    const width = pen.measureText(label).width;
    const x = clamp(figure.x - width / 2, -MARGIN / 2, size.width + MARGIN / 2 - width);
    const above = figure.y - radius - (figure.isMe ? 9 : 5) * px;
    pen.globalAlpha *= figure.isMe ? 1 : 0.7;
    pen.fillStyle = ink;
    pen.fillText(label, x, above > LABEL_PX * px - MARGIN ? above : figure.y + radius + (LABEL_PX + 5) * px);
  }
}

/** @param {CanvasRenderingContext2D} pen @param {Point} centre @param {number} radius @param {string} fill @param {string} rim */
function disc(pen, { x, y }, radius, fill, rim) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = fill;
  pen.strokeStyle = rim;
  pen.fill();
  pen.stroke();
}

/** @param {string} name */
function shorten(name) {
  const characters = [...name];
  return characters.length > SHORT_NAME + 1 ? `${characters.slice(0, SHORT_NAME).join("")}…` : name;
}
