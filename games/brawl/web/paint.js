// Strokes that the other modules share. Their y points down, as a canvas's does.

/** @typedef {CanvasRenderingContext2D} Pen */
/** @typedef {string | CanvasGradient} Colour */

export const TURN = 2 * Math.PI;
export const INK = "#231323";
export const CREAM = "#fff1d6";
export const GOLD = "#ffd166";
export const SPARK = "#7fe7ff";

/** @type {(pen: Pen, colour: Colour, outline: number) => void} */
function finish(pen, colour, outline) {
  pen.fillStyle = colour;
  pen.fill();
  if (!outline) return;
  pen.lineWidth = outline;
  pen.strokeStyle = INK;
  pen.stroke();
}

/** @type {(pen: Pen, x: number, y: number, across: number, down: number, colour: Colour, outline?: number) => void} */
export function oval(pen, x, y, across, down, colour, outline = 0) {
  pen.beginPath();
  pen.ellipse(x, y, across, down, 0, 0, TURN);
  finish(pen, colour, outline);
}

/** @type {(pen: Pen, x: number, y: number, radius: number, colour: Colour, outline?: number) => void} */
export function disc(pen, x, y, radius, colour, outline = 0) {
  oval(pen, x, y, radius, radius, colour, outline);
}

/**
 * Fills a rectangle, given as its left, top, width, height and the radius of its corners.
 * @type {(pen: Pen, shape: number[], colour: Colour, outline?: number) => void}
 */
export function slab(pen, [x, y, width, height, corner = 0], colour, outline = 0) {
  pen.beginPath();
  pen.roundRect(x, y, width, height, corner);
  finish(pen, colour, outline);
}

/** @type {(pen: Pen, points: number[]) => void} */
function trace(pen, points) {
  pen.beginPath();
  for (let i = 0; i < points.length; i += 2) pen.lineTo(points[i], points[i + 1]);
}

/**
 * Strokes a line through points, given as x, y, x, y.
 * @type {(pen: Pen, points: number[], width: number, colour: Colour) => void}
 */
export function line(pen, points, width, colour) {
  trace(pen, points);
  pen.lineWidth = width;
  pen.strokeStyle = colour;
  pen.stroke();
}

/** @type {(pen: Pen, points: number[], colour: Colour, outline?: number) => void} */
export function polygon(pen, points, colour, outline = 0) {
  trace(pen, points);
  pen.closePath();
  finish(pen, colour, outline);
}

/** @type {(pen: Pen, x: number, y: number, radius: number, width: number, colour: Colour) => void} */
export function ring(pen, x, y, radius, width, colour) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, TURN);
  pen.lineWidth = width;
  pen.strokeStyle = colour;
  pen.stroke();
}

/** @type {(pen: Pen, x: number, y: number, radius: number, colour: Colour, turn?: number) => void} */
export function star(pen, x, y, radius, colour, turn = 0) {
  const points = Array.from({ length: 10 }, (_, i) => {
    const [angle, reach] = [turn + (i * TURN) / 10, i % 2 ? radius * 0.45 : radius];
    return [x + Math.sin(angle) * reach, y - Math.cos(angle) * reach];
  });
  polygon(pen, points.flat(), colour);
}

/**
 * Gives a gradient evenly spaced colours.
 * @param {CanvasGradient} gradient
 * @param {string[]} colours
 */
export function blend(gradient, ...colours) {
  colours.forEach((colour, i) => gradient.addColorStop(i / (colours.length - 1), colour));
  return gradient;
}

/**
 * Returns a number from 0 to 1 that looks random and depends on n alone.
 * @param {number} n
 */
export function scatter(n) {
  return Math.abs(Math.sin(n * 91.7 + 0.3) * 9973) % 1;
}
