// The backdrop: a toymaker's bench by night. It is painted once for each size of window.
// The pen's units are the world's, with y pointing down from the bench's top.

import { CREAM, GOLD, INK, blend, disc, line, oval, polygon, ring, scatter, slab, star } from "./paint.js";

/** @import { Camera } from "./camera.js" */
/** @import { Pen } from "./paint.js" */
/** @import { Ledge } from "../brawl.js" */

const FLAGS = ["#c2566b", "#d9a441", "#4f9d96", "#7d6bc4"];
const SHADE = "#1c1230";

/**
 * Returns a picture of all that the camera can come to see, with the world's origin in the middle of its width.
 * @param {Ledge[]} ledges
 * @param {Camera} camera
 */
export function paintWorkshop([bench, ...shelves], { width, height, scale, density, floor, travel }) {
  const canvas = document.createElement("canvas");
  canvas.width = Math.ceil((width + 2 * travel * scale) * density) + 2;
  canvas.height = Math.ceil(height * density);
  const pen = /** @type {Pen} */ (canvas.getContext("2d", { alpha: false }));
  pen.setTransform(scale * density, 0, 0, scale * density, canvas.width / 2, floor * density);
  pen.lineJoin = pen.lineCap = "round";
  const [half, top, bottom] = [canvas.width / density / scale / 2, -floor / scale, (height - floor) / scale];
  const everything = [-half, top, 2 * half, bottom - top];

  wallpaper(pen, half, top, bottom);
  moonlitWindow(pen, 0, -9.1);
  for (const side of [-1, 1]) bunting(pen, side * 2.6, side * Math.max(half, 15), -12.1);
  for (const side of [-1, 1]) lamp(pen, side * 10, top, -10.2);
  pegboard(pen);
  shelves.forEach((ledge, i) => clutter(pen, ledge, i));
  slab(pen, everything, blend(pen.createRadialGradient(0, -5, 7, 0, -5, 21), `${SHADE}00`, `${SHADE}d0`));
  for (const ledge of shelves) shelf(pen, ledge);
  workbench(pen, bench, bottom);
  slab(pen, [-half, 1, 2 * half, bottom], blend(pen.createLinearGradient(0, 1, 0, 7), "#0d081800", "#0d0818f0"));
  return canvas;
}

/** @type {(pen: Pen, half: number, top: number, bottom: number) => void} */
function wallpaper(pen, half, top, bottom) {
  slab(pen, [-half, top, 2 * half, bottom - top], blend(pen.createLinearGradient(0, -13, 0, 1), "#2c2552", "#3f2f5e", "#56365c"));
  for (let column = -Math.ceil(half / 2); column <= half / 2 + 1; column++) {
    slab(pen, [2 * column - 0.5, top, 1, bottom - top], "#ffffff07");
    for (let y = column % 2 ? -1 : -2; y > top; y -= 2) star(pen, 2 * column, y, 0.13, "#ffffff12");
  }
  slab(pen, [-half, 0.6, 2 * half, bottom], "#241833");
}

/** @type {(pen: Pen, x: number, y: number) => void} */
function moonlitWindow(pen, x, y) {
  const radius = 2.2;
  disc(pen, x, y, 6, blend(pen.createRadialGradient(x, y, radius, x, y, 6), "#8fb4ff30", "#8fb4ff00"));
  pen.save();
  disc(pen, x, y, radius, blend(pen.createLinearGradient(0, y - radius, 0, y + radius), "#121c4d", "#2f57a3", "#6f8fd0"));
  pen.clip();
  for (let i = 0; i < 26; i++) disc(pen, x + (scatter(i) - 0.5) * 4.4, y - 2.2 + scatter(i + 50) * 3, 0.02 + scatter(i + 9) * 0.025, "#dfe9ff");
  disc(pen, x + 0.9, y - 0.9, 0.85, "#fff1d622");
  disc(pen, x + 0.9, y - 0.9, 0.55, CREAM);
  for (const [dx, dy, size] of [[0.75, -1.05, 0.12], [1.08, -0.72, 0.09], [1.1, -1.1, 0.05]]) disc(pen, x + dx, y + dy, size, "#e6d3b3");
  for (let i = 0; i < 6; i++) {
    const [left, eaves] = [x - 2.3 + i * 0.78, y + 0.9 + scatter(i + 3) * 0.6];
    polygon(pen, [left, y + 3, left, eaves, left + 0.39, eaves - 0.4, left + 0.78, eaves, left + 0.78, y + 3], "#1a1d45");
    slab(pen, [left + 0.3, eaves + 0.1, 0.16, 0.22], i % 3 ? "#e8b45a" : "#30356b");
  }
  pen.restore();
  line(pen, [x - radius, y, x + radius, y], 0.1, "#5b3a3f");
  line(pen, [x, y - radius, x, y + radius], 0.1, "#5b3a3f");
  ring(pen, x, y, radius + 0.1, 0.34, "#5b3a3f");
  ring(pen, x, y, radius - 0.04, 0.06, "#86584f");
}

/** @type {(pen: Pen, from: number, to: number, y: number) => void} */
function bunting(pen, from, to, y) {
  const count = Math.round(Math.abs(to - from) / 0.8);
  const knots = Array.from({ length: count + 1 }, (_, i) => [from + ((to - from) * i) / count, y + 0.7 * Math.abs(Math.sin((i * Math.PI) / 8))]);
  pen.globalAlpha = 0.6;
  knots.slice(1).forEach(([x2, y2], i) => {
    const [x1, y1] = knots[i];
    polygon(pen, [x1, y1, x2, y2, (x1 + x2) / 2, (y1 + y2) / 2 + 0.7], FLAGS[i % FLAGS.length]);
  });
  line(pen, knots.flat(), 0.04, "#d8c3a5");
  pen.globalAlpha = 1;
}

/** @type {(pen: Pen, x: number, ceiling: number, y: number) => void} */
function lamp(pen, x, ceiling, y) {
  const light = blend(pen.createLinearGradient(0, y, 0, 0), "#ffc46b2a", "#ffc46b14", "#ffc46b08");
  for (const spread of [3, 4.4, 5.8]) polygon(pen, [x - 0.7, y, x + 0.7, y, x + spread, 0, x - spread, 0], light);
  disc(pen, x, y, 2.4, blend(pen.createRadialGradient(x, y, 0, x, y, 2.4), "#ffd98a77", "#ffd98a18", "#ffd98a00"));
  line(pen, [x, ceiling, x, y - 0.7], 0.07, INK);
  disc(pen, x, y, 0.3, "#fff8e1");
  polygon(pen, [x - 0.22, y - 0.8, x + 0.22, y - 0.8, x + 0.9, y, x - 0.9, y], "#2f8079", 0.05);
}

/** @param {Pen} pen */
function pegboard(pen) {
  slab(pen, [-2.9, -4.7, 5.8, 2.9, 0.15], "#2a1c3c88");
  for (let i = 0; i < 55; i++) disc(pen, -2.5 + (i % 11) * 0.5, -4.25 + Math.floor(i / 11) * 0.5, 0.04, "#ffffff14");
  const steel = "#77709a";
  for (const side of [-1, 1]) { // scissors
    line(pen, [-1.8 + side * 0.2, -3.8, -1.8 - side * 0.25, -2.3], 0.11, steel);
    ring(pen, -1.8 + side * 0.25, -4.02, 0.2, 0.09, "#a05268");
  }
  slab(pen, [-0.6, -4.2, 0.17, 2, 0.06], "#8a6257"); // a mallet
  slab(pen, [-0.97, -4.3, 0.9, 0.45, 0.1], steel);
  slab(pen, [0.45, -4.35, 0.36, 2.2, 0.03], "#9c7f56"); // a rule
  for (let i = 0; i < 10; i++) line(pen, [0.47, -4.15 + i * 0.2, i % 2 ? 0.56 : 0.66, -4.15 + i * 0.2], 0.025, SHADE);
  ring(pen, 1.85, -3.5, 0.62, 0.11, "#8a6257"); // an embroidery hoop
  disc(pen, 1.85, -3.5, 0.57, "#6c5c85");
  star(pen, 1.85, -3.48, 0.33, "#a05268");
}

/**
 * Stands jars and reels at the back of a shelf, too dim to be taken for items.
 * @type {(pen: Pen, ledge: Ledge, seed: number) => void}
 */
function clutter(pen, { left, right, top }, seed) {
  if (left < 0 && right > 0) return; // it would hide the window
  pen.globalAlpha = 0.3;
  let x = left + 0.5 + scatter(seed) * (right - left - 3.2);
  for (let i = 0; i < 3; i++) {
    const [tall, colour] = [0.7 + scatter(seed * 7 + i) * 0.7, FLAGS[(seed + i) % FLAGS.length]];
    if ((seed + i) % 2) {
      slab(pen, [x, -top - tall, 0.7, tall, 0.14], "#9fb0e0");
      slab(pen, [x + 0.07, -top - tall - 0.13, 0.56, 0.15, 0.04], colour);
      for (let j = 0; j < 6; j++) disc(pen, x + 0.2 + (j % 2) * 0.28, -top - 0.14 - j * tall * 0.11, 0.1, FLAGS[j % FLAGS.length]);
    } else {
      slab(pen, [x + 0.1, -top - tall * 0.7, 0.5, tall * 0.7], colour);
      for (const y of [-top - 0.1, -top - tall * 0.7 - 0.1]) slab(pen, [x, y, 0.7, 0.1, 0.04], "#d8b48a");
    }
    x += 0.82;
  }
  pen.globalAlpha = 1;
}

/** @type {(pen: Pen, ledge: Ledge) => void} */
function plank(pen, { left, right, top, depth }) {
  const wood = blend(pen.createLinearGradient(0, -top, 0, depth - top), "#e5a862", "#c47f45", "#9c5a35");
  slab(pen, [left, -top, right - left, depth, 0.08], wood, 0.05);
  for (let i = 0; i < (right - left) * depth * 2.5; i++) {
    const [x, y] = [left + 0.2 + scatter(i + left) * (right - left - 1.8), -top + depth * (0.3 + 0.55 * scatter(i + top + 40))];
    line(pen, [x, y, x + 0.4 + scatter(i + 7), y], 0.025, "#6b361f44");
  }
  line(pen, [left + 0.1, 0.06 - top, right - 0.1, 0.06 - top], 0.055, "#ffdfa3");
}

/** @type {(pen: Pen, ledge: Ledge) => void} */
function shelf(pen, ledge) {
  const { left, right } = ledge;
  const under = ledge.depth - ledge.top;
  slab(pen, [left + 0.1, under, right - left - 0.2, 0.7], blend(pen.createLinearGradient(0, under, 0, under + 0.7), `${SHADE}70`, `${SHADE}00`));
  for (const [x, side] of [[left + 0.6, 1], [right - 0.6, -1]]) {
    line(pen, [x + side * 0.55, under, x, under + 0.55, x, under], 0.1, "#2a1a2e");
    disc(pen, x, under + 0.55, 0.045, "#b08a5a");
  }
  plank(pen, ledge);
}

/** @type {(pen: Pen, ledge: Ledge, bottom: number) => void} */
function workbench(pen, ledge, bottom) {
  const { left, right, depth } = ledge;
  slab(pen, [left + 1.4, depth, right - left - 2.8, 1.7], "#5e3529", 0.05);
  for (const x of [left + 1, right - 2.2]) slab(pen, [x, depth, 1.2, bottom], "#7a452e", 0.05);
  const step = (right - left - 5) / 4;
  for (let x = left + 2.5; x < right - 3; x += step) {
    slab(pen, [x + 0.2, depth + 0.25, step - 0.4, 1.2, 0.08], "#7a452e", 0.04);
    oval(pen, x + step / 2, depth + 0.8, 0.3, 0.15, GOLD, 0.04);
  }
  slab(pen, [left + 1, depth, right - left - 2, 0.25], `${SHADE}66`);
  plank(pen, ledge);
}
