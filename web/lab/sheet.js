// What the lab's canvases share.

/** @typedef {CanvasRenderingContext2D} Pen */

/**
 * Returns a colour of lab.css, so that the legends and the pictures agree.
 * @param {string} name
 */
export function colour(name) {
  return (colours[name] ||= getComputedStyle(document.documentElement).getPropertyValue(`--${name}`));
}

/** @type {Record<string, string>} */
const colours = {};

/** A canvas that follows the size that CSS gives it, and is drawn on in CSS pixels. */
export class Sheet {
  width = 0;
  height = 0;

  #pen;

  /**
   * @param {HTMLElement} canvas
   * @param {() => void} [resized]
   */
  constructor(canvas, resized) {
    this.#pen = /** @type {Pen} */ (/** @type {HTMLCanvasElement} */ (canvas).getContext("2d"));
    new ResizeObserver(([{ contentRect }]) => {
      [this.width, this.height] = [contentRect.width, contentRect.height];
      resized?.();
    }).observe(canvas);
  }

  /** Wipes it, and returns its pen. */
  clear() {
    const pen = this.#pen;
    const density = Math.min(devicePixelRatio, 2);
    const [width, height] = [Math.round(this.width * density), Math.round(this.height * density)];
    if (pen.canvas.width !== width || pen.canvas.height !== height) Object.assign(pen.canvas, { width, height });
    pen.setTransform(density, 0, 0, density, 0, 0);
    pen.clearRect(0, 0, this.width, this.height);
    return Object.assign(pen, { font: "11px system-ui, sans-serif", textBaseline: "middle", lineCap: "round", lineJoin: "round" });
  }
}

/**
 * Strokes the current path.
 * @type {(pen: Pen, name: string, width: number, dashes?: number[]) => void}
 */
export function stroke(pen, name, width, dashes = []) {
  Object.assign(pen, { strokeStyle: colour(name), lineWidth: width });
  pen.setLineDash(dashes);
  pen.stroke();
}

/**
 * Fills the current path.
 * @type {(pen: Pen, name: string) => void}
 */
export function fill(pen, name) {
  pen.fillStyle = colour(name);
  pen.fill();
}

/**
 * Begins a path through some points.
 * @type {(pen: Pen, ...points: [number, number][]) => void}
 */
export function line(pen, ...points) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
}

/** @type {(pen: Pen, x: number, y: number, reach: number, name: string) => void} */
export function cross(pen, x, y, reach, name) {
  line(pen, [x - reach, y - reach], [x + reach, y + reach]);
  pen.moveTo(x - reach, y + reach);
  pen.lineTo(x + reach, y - reach);
  stroke(pen, name, 2);
}

/** @type {(pen: Pen, text: string, x: number, y: number, name: string, align?: CanvasTextAlign) => void} */
export function label(pen, text, x, y, name, align = "center") {
  Object.assign(pen, { fillStyle: colour(name), textAlign: align });
  pen.fillText(text, x, y);
}
