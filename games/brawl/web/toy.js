// The items, each drawn to the size of its body.

import { CREAM, GOLD, INK, blend, disc, line, oval, ring, slab, star } from "./paint.js";
import { CLOTHS } from "./state.js";

/** @import { Camera } from "./camera.js" */
/** @import { Pen } from "./paint.js" */
/** @import { Body, Item } from "../brawl.js" */

const EDGE = 0.05;
const TRAIL_TICKS = 6;

/** @type {((pen: Pen, body: Body) => void)[]} In the order of the kinds. */
const TOYS = [
  function block(pen, { size: { x, y } }) {
    slab(pen, [-x / 2, -y / 2, x, y, 0.07], "#e8483f", EDGE);
    slab(pen, [0.1 - x / 2, 0.1 - y / 2, x - 0.2, y - 0.2, 0.04], CREAM);
    line(pen, [-0.13, 0.15, 0, -0.16, 0.13, 0.15], 0.07, "#2273c4");
    line(pen, [-0.07, 0.06, 0.07, 0.06], 0.06, "#2273c4");
  },
  function ball(pen, { radius }) {
    disc(pen, 0, 0, radius, GOLD, EDGE);
    ring(pen, 0, 0, radius - 0.07, 0.08, "#2f9fe8");
    star(pen, 0, 0, radius * 0.62, "#e8483f");
  },
  function book(pen, { size: { x, y } }) {
    slab(pen, [-x / 2, -y / 2, x, y, 0.07], "#27b89a", EDGE);
    slab(pen, [0.16 - x / 2, 0.08 - y / 2, x - 0.19, y - 0.16, 0.03], CREAM);
    for (const page of [-0.035, 0.035]) line(pen, [0.24 - x / 2, page, x / 2 - 0.06, page], 0.015, "#b9a27f");
    slab(pen, [0.18, 0, 0.09, y / 2 + 0.05], "#e8483f");
  },
  function marble(pen, { radius }) {
    disc(pen, 0, 0, radius, blend(pen.createRadialGradient(0, 0, 0, 0, 0, radius), "#2a3fb0", "#3f7be8", "#a8e6ff"), EDGE);
    oval(pen, -0.08, -0.07, 0.22, 0.08, "#ff9a47");
    oval(pen, 0.08, 0.07, 0.22, 0.08, CREAM);
  },
];

/**
 * Draws an item. One that can hurt has a trail in its thrower's colour, and one that is free to take has a glow.
 * @type {(pen: Pen, camera: Camera, body: Body, item: Item, tick: number) => void}
 */
export function drawToy(pen, camera, body, { kind, holder, thrower }, tick) {
  camera.place(pen, body.pos);
  if (thrower) {
    const { main } = CLOTHS[thrower - 1];
    const [x, y] = [-body.vel.x * TRAIL_TICKS, body.vel.y * TRAIL_TICKS];
    line(pen, [0, 0, x, y], 0.5, blend(pen.createLinearGradient(0, 0, x, y), `${main}dd`, `${main}00`));
  } else if (!holder) {
    const reach = 0.85 + 0.07 * Math.sin(tick / 12);
    disc(pen, 0, 0, reach, blend(pen.createRadialGradient(0, 0, 0.3, 0, 0, reach), `${CREAM}55`, `${CREAM}00`));
  }
  pen.rotate(-body.angle);
  TOYS[kind](pen, body);
  if (body.radius > 0) { // the shine does not turn with it
    pen.rotate(body.angle);
    oval(pen, -0.35 * body.radius, -0.5 * body.radius, 0.1, 0.06, "#ffffffcc");
    ring(pen, 0, 0, body.radius, EDGE, INK);
  }
}
