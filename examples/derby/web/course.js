// Draws the map, and the see-saw and the bridge that stand on it.

import { disc, INK, inFrameOf, label, line, polygon } from "./pen.js";

/** @import { Level } from "../../../web/sdk/tickyard.js" */
/** @import { Body, State, Vec } from "../game.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Pen } from "./pen.js" */

const WOOD = "#d9a05b";
const DARK_WOOD = "#7a4a25";
const ROPE = "#f3e2b3";
const RAIL_HEIGHT = 1.7;
/** Bands of soil, from the deepest. Each is the ground's surface, moved down and stroked. */
const STRATA = [
  { colour: "#74482b", depth: 5.2, width: 1.1 },
  { colour: "#94613a", depth: 1.2, width: 2.6 },
  { colour: "#3f9440", depth: 0.3, width: 0.75 },
  { colour: "#79d151", depth: 0.05, width: 0.5 },
];

export class Course {
  #level;
  #hills;
  #trees;
  #checkpoints;
  #waters;

  /** @param {Level} level */
  constructor(level) {
    this.#level = level;
    this.bounds = level.bounds;
    const objects = level.layers.flatMap((layer) => layer.objects);
    this.#hills = objects.filter(({ shape }) => shape === "polygon").map(({ points }) => hillOf(points, level.bounds));
    this.#trees = level.objects("tree");
    this.#checkpoints = level.objects("checkpoint").sort((a, b) => a.pos.x - b.pos.x);
    this.#waters = level.objects("water");
    this.start = this.#checkpoints[0].pos;
    this.finish = level.object("finish").pos;
  }

  /**
   * @param {Pen} pen
   * @param {Camera} camera
   * @param {State} state
   * @param {number} checkpoint The last that the player has passed.
   */
  drawBehind(pen, camera, { seeSaw, planks }, checkpoint) {
    for (const { pos, id } of this.#trees) {
      if (camera.sees(pos, 3)) drawTree(pen, pos, id);
    }
    this.#checkpoints.forEach(({ pos }, i) => {
      if (i > 0 && camera.sees(pos, 2)) drawFlag(pen, pos, i <= checkpoint);
    });
    if (camera.sees(this.start, 8)) drawGate(pen, { x: this.start.x + 2, y: this.start.y }, "START");
    if (camera.sees(this.finish, 4)) drawGate(pen, this.finish, "FINISH");
    if (camera.sees(seeSaw.pos, seeSaw.size.x)) drawSeeSaw(pen, seeSaw);
    for (const { body, surface } of this.#hills) {
      pen.save();
      pen.clip(body);
      pen.fillStyle = "#835331";
      pen.fill(body);
      for (const { colour, depth, width } of STRATA) {
        pen.translate(0, depth);
        Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineCap: "square" });
        pen.stroke(surface);
        pen.translate(0, -depth);
      }
      pen.restore();
    }
    this.#level.draw(pen, { layers: ["walls"] });
    if (planks.some(({ pos }) => camera.sees(pos, 2))) drawBridge(pen, planks);
  }

  /**
   * Draws the water, over whoever has fallen in.
   * @param {Pen} pen
   * @param {Camera} camera
   * @param {number} tick
   */
  drawInFront(pen, camera, tick) {
    for (const { pos, size } of this.#waters) {
      if (!camera.sees(pos, size.x)) continue;
      const left = pos.x - size.x / 2;
      const top = pos.y - size.y / 2;
      const waves = [];
      for (let x = left; x <= left + size.x; x += 0.25) waves.push([x, top + 0.12 * Math.sin(2 * x + tick / 12)]);
      polygon(pen, "#1f86d6d0", ...waves, [left + size.x, top + size.y], [left, top + size.y]);
      line(pen, "#dff4ff", 0.1, ...waves);
    }
  }
}

/**
 * Returns a polygon of ground as a path, and its top as another.
 * @param {Vec[]} points
 * @param {Level["bounds"]} bounds
 */
function hillOf(points, bounds) {
  const body = new Path2D();
  const surface = new Path2D();
  for (const { x, y } of points) {
    body.lineTo(x, y);
    if (y < bounds.y + bounds.height) surface.lineTo(x, y);
  }
  return { body, surface };
}

/** @type {(pen: Pen, foot: Vec, id: number) => void} */
function drawTree(pen, { x, y }, id) {
  const height = 2.6 + 0.45 * (id % 4);
  line(pen, DARK_WOOD, 0.35, [x, y + 0.5], [x, y - height]);
  if (id % 3 === 0) {
    for (const tier of [0, 1, 2]) {
      const base = y - height + 1.3 - tier;
      const half = 1.5 - 0.35 * tier;
      polygon(pen, tier % 2 ? "#2c8557" : "#25744d", [x - half, base], [x + half, base], [x, base - 1.9]);
    }
    return;
  }
  disc(pen, "#389a4d", x - 0.8, y - height + 0.1, 0.95);
  disc(pen, "#389a4d", x + 0.8, y - height, 1);
  disc(pen, "#4cb257", x, y - height - 0.7, 1.15);
}

/** @type {(pen: Pen, foot: Vec, passed: boolean) => void} */
function drawFlag(pen, { x, y }, passed) {
  polygon(pen, passed ? "#ffd23f" : "#fff", [x, y - 3.4], [x + 1.3, y - 2.95], [x, y - 2.5]);
  line(pen, INK, 0.1, [x, y], [x, y - 3.5]);
}

/** @type {(pen: Pen, foot: Vec, text: string) => void} */
function drawGate(pen, { x, y }, text) {
  const square = 0.4;
  const top = y - 6;
  line(pen, "#eef1f7", 0.2, [x - 2.4, y], [x - 2.4, top]);
  line(pen, "#eef1f7", 0.2, [x + 2.4, y], [x + 2.4, top]);
  for (let column = 0; column < 12; column++) {
    for (let row = 0; row < 4; row++) {
      pen.fillStyle = (column + row) % 2 ? INK : "#fff";
      pen.fillRect(x - 2.4 + column * square, top + row * square, square, square);
    }
  }
  pen.fillStyle = "#e8453c";
  pen.fillRect(x - 2, top + square, 4, 2 * square);
  label(pen, "#fff", text, x, top + 1.04, 0.68);
}

/** @type {(pen: Pen, plank: Body) => void} */
function drawPlank(pen, plank) {
  const { x: length, y: thickness } = plank.size;
  inFrameOf(pen, plank, () => {
    pen.fillStyle = DARK_WOOD;
    pen.fillRect(-length / 2, -thickness / 2, length, thickness + 0.05);
    pen.fillStyle = WOOD;
    pen.fillRect(-length / 2 + 0.05, -thickness / 2, length - 0.1, thickness - 0.05);
  });
}

/** @type {(pen: Pen, seeSaw: Body) => void} */
function drawSeeSaw(pen, seeSaw) {
  const { x, y } = seeSaw.pos;
  polygon(pen, "#e8453c", [x, y - 0.1], [x + 1.1, y + 1.5], [x - 1.1, y + 1.5]);
  drawPlank(pen, seeSaw);
  disc(pen, INK, x, y, 0.13);
}

/** @type {(pen: Pen, planks: Body[]) => void} */
function drawBridge(pen, planks) {
  /** @type {(plank: Body, side: number) => number[]} */
  const end = ({ pos, size, angle }, side) => [pos.x + side * Math.cos(angle) * size.x / 2, pos.y + side * Math.sin(angle) * size.x / 2];
  const hinges = [end(planks[0], -1), ...planks.map((plank) => end(plank, 1))];
  for (const [x, y] of hinges) line(pen, ROPE, 0.06, [x, y], [x, y - RAIL_HEIGHT]);
  for (const [x, y] of [hinges[0], hinges[planks.length]]) line(pen, DARK_WOOD, 0.3, [x, y], [x, y - RAIL_HEIGHT - 0.3]);
  line(pen, ROPE, 0.11, ...hinges.map(([x, y]) => [x, y - RAIL_HEIGHT]));
  for (const plank of planks) drawPlank(pen, plank);
  for (const [x, y] of hinges) disc(pen, ROPE, x, y, 0.11);
}
