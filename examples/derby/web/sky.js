// The sky, the clouds and the distant hills, which slide by more slowly than the course.

import { disc, polygon } from "./pen.js";

/** @import { Camera } from "./camera.js" */
/** @import { Pen } from "./pen.js" */

/** From the back. Heights are shares of the screen, and parallax is how fast a range follows the camera. */
const RANGES = [
  { colour: "#a9cbe8", top: 0.5, height: 0.15, parallax: 0.12 },
  { colour: "#93c7bd", top: 0.64, height: 0.09, parallax: 0.25 },
  { colour: "#7fbb97", top: 0.77, height: 0.06, parallax: 0.45 },
];
const CLOUDS = 5;

/**
 * @param {Pen} pen It draws in CSS pixels.
 * @param {Camera} camera
 */
export function drawSky(pen, { width, height, centre }) {
  const sky = pen.createLinearGradient(0, 0, 0, height * 0.7);
  sky.addColorStop(0, "#4aa8ec");
  sky.addColorStop(1, "#e4f5fb");
  pen.fillStyle = sky;
  pen.fillRect(0, 0, width, height);

  const unit = Math.sqrt(width * height) / 24;
  disc(pen, "#ffffff40", width * 0.68, height * 0.24, 2.2 * unit);
  disc(pen, "#fff7cf", width * 0.68, height * 0.24, 1.5 * unit);
  for (let i = 0; i < CLOUDS; i++) {
    const lap = width + 8 * unit;
    const x = lap - ((i * lap * 0.618 + centre.x * unit * (0.05 + 0.012 * i)) % lap) - 4 * unit;
    drawCloud(pen, x, height * (0.13 + 0.05 * ((3 * i) % CLOUDS)), unit * (0.55 + 0.08 * i));
  }

  for (const range of RANGES) {
    const ridge = [[width + 12, height], [0, height]];
    const top = height * range.top + (18 - centre.y) * unit * range.parallax;
    for (let x = 0; x < width + 12; x += 12) {
      const along = ((x - width / 2) / unit + centre.x * range.parallax) / 4 + 40 * range.top;
      ridge.push([x, top + height * range.height * (0.65 * Math.sin(along) + 0.35 * Math.sin(2.3 * along))]);
    }
    polygon(pen, range.colour, ...ridge);
  }
}

/** @type {(pen: Pen, x: number, y: number, size: number) => void} */
function drawCloud(pen, x, y, size) {
  disc(pen, "#fff", x - 1.5 * size, y + 0.3 * size, 0.8 * size);
  disc(pen, "#fff", x - 0.4 * size, y - 0.1 * size, 1.2 * size);
  disc(pen, "#fff", x + 0.9 * size, y + 0.15 * size, 0.95 * size);
  disc(pen, "#fff", x + 1.9 * size, y + 0.5 * size, 0.6 * size);
}
