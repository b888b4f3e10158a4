// Strokes that the other modules share.

/** @typedef {CanvasRenderingContext2D} Pen */

export const TURN = 2 * Math.PI;
export const INK = "#0b1020";
export const GOLD = "#ffd447";
export const FONT = "ui-rounded, system-ui, sans-serif";

/**
 * Returns the pen of a new canvas.
 * @param {number} width In device pixels.
 * @param {number} height
 * @param {CanvasRenderingContext2DSettings} [settings]
 */
export function sheet(width, height, settings) {
  const canvas = Object.assign(document.createElement("canvas"), { width: Math.ceil(width), height: Math.ceil(height) });
  return /** @type {Pen} */ (canvas.getContext("2d", settings));
}

/** @type {(pen: Pen, x: number, y: number, radius: number, colour: string | CanvasGradient) => void} */
export const disc = (pen, x, y, radius, colour) => oval(pen, x, y, radius, radius, colour);

/** @type {(pen: Pen, x: number, y: number, across: number, down: number, colour: string | CanvasGradient) => void} */
export const oval = (pen, x, y, across, down, colour) => {
  pen.beginPath();
  pen.ellipse(x, y, across, down, 0, 0, TURN);
  pen.fillStyle = colour;
  pen.fill();
};

/**
 * Strokes a path, or the current one.
 * @type {(pen: Pen, width: number, colour: string | CanvasGradient, path?: Path2D) => void}
 */
export const stroke = (pen, width, colour, path) => {
  pen.lineWidth = width;
  pen.strokeStyle = colour;
  if (path) pen.stroke(path);
  else pen.stroke();
};

/** @type {(pen: Pen, x: number, y: number, radius: number, width: number, colour: string) => void} */
export const ring = (pen, x, y, radius, width, colour) => {
  pen.beginPath();
  pen.arc(x, y, radius, 0, TURN);
  stroke(pen, width, colour);
};

/**
 * Gives a gradient evenly spaced colours.
 * @param {CanvasGradient} gradient
 * @param {string[]} colours
 */
export function blend(gradient, ...colours) {
  colours.forEach((colour, i) => gradient.addColorStop(i / (colours.length - 1), colour));
  return gradient;
}
