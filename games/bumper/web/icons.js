// The cheers are paths, since a machine may have no emoji font.

import { GOLD, INK, disc, oval, sheet, stroke } from "./paint.js";

/** @import { Pen } from "./paint.js" */

// Each is drawn about the origin, within 12 units of it.
const HEART = "M0 10C-15 0-11-10-5-10C-2-10 0-7 0-6C0-7 2-10 5-10C11-10 15 0 0 10Z";
const FLAME = "M0-12C2-6 9-3 9 4C9 9 5 12 0 12C-5 12-9 9-9 4C-9 1-7-2-5-4C-5-2-4-1-3-1C-4-5-3-9 0-12Z";
const EMBER = "M0 1C2 4 4 5 4 8C4 10 2 11.5 0 11.5C-2 11.5-4 10-4 8C-4 5-1 4 0 1Z";

/** @type {(pen: Pen, path: string, colour: string) => void} */
const shape = (pen, path, colour) => {
  pen.fillStyle = colour;
  pen.fill(new Path2D(path));
};

/** @type {{name: string, draw: (pen: Pen) => void}[]} By mood. */
export const MOODS = [
  { name: "Love", draw: (pen) => shape(pen, HEART, "#ff4d79") },
  {
    name: "Laugh",
    draw(pen) {
      disc(pen, 0, 0, 11.5, GOLD);
      stroke(pen, 1.6, INK, new Path2D("M-7-3Q-4.5-7-2-3M2-3Q4.5-7 7-3"));
      shape(pen, "M-7 1H7A7 7 0 0 1-7 1Z", INK);
      oval(pen, 0, 6, 3.2, 1.7, "#ff6b6b");
    },
  },
  {
    name: "Gasp",
    draw(pen) {
      disc(pen, 0, 0, 11.5, GOLD);
      for (const x of [-4.5, 4.5]) {
        disc(pen, x, -3.5, 3.2, "white");
        disc(pen, x, -3.5, 1.5, INK);
      }
      oval(pen, 0, 5, 2.8, 3.8, INK);
    },
  },
  {
    name: "On fire",
    draw(pen) {
      shape(pen, FLAME, "#ff7a2f");
      shape(pen, EMBER, GOLD);
    },
  },
];

/**
 * Returns a canvas with a mood's icon on it.
 * @param {number} mood
 */
export function iconOf(mood) {
  const pen = sheet(96, 96);
  pen.setTransform(4, 0, 0, 4, 48, 48);
  pen.lineCap = "round";
  MOODS[mood].draw(pen);
  return pen.canvas;
}
