// Small helpers for drawing on a canvas.

/** @import { Vec } from "../game.js" */

/** @typedef {CanvasRenderingContext2D} Pen */

export const INK = "#26233a";

/** @type {(pen: Pen, colour: string, x: number, y: number, radius: number) => void} */
export function disc(pen, colour, x, y, radius) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

/** @type {(pen: Pen, points: number[][]) => void} */
function trace(pen, points) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
}

/** @type {(pen: Pen, colour: string, width: number, ...points: number[][]) => void} */
export function line(pen, colour, width, ...points) {
  trace(pen, points);
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.stroke();
}

/** @type {(pen: Pen, colour: string, ...points: number[][]) => void} */
export function polygon(pen, colour, ...points) {
  trace(pen, points);
  pen.fillStyle = colour;
  pen.fill();
}

/**
 * Calls draw with the pen in the frame of a body or an object.
 * @type {(pen: Pen, pose: {pos: Vec, angle: number}, draw: () => void) => void}
 */
export function inFrameOf(pen, { pos, angle }, draw) {
  pen.save();
  pen.translate(pos.x, pos.y);
  pen.rotate(angle);
  draw();
  pen.restore();
}

/**
 * Draws outlined text whose height is in units.
 * @type {(pen: Pen, colour: string, text: string, x: number, y: number, height: number) => void}
 */
export function label(pen, colour, text, x, y, height) {
  const size = 20; // Browsers draw a font of under a pixel badly, however it is scaled.
  pen.save();
  pen.transform(height / size, 0, 0, height / size, x, y);
  Object.assign(pen, { font: `800 ${size}px system-ui`, textAlign: "center", fillStyle: colour, strokeStyle: INK, lineWidth: 4 });
  pen.strokeText(text, 0, 0, 10 * size);
  pen.fillText(text, 0, 0, 10 * size);
  pen.restore();
}
