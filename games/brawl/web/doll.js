// A rag doll. Its pose follows from the frame, so it can be drawn at any tick.

import { CREAM, GOLD, INK, SPARK, blend, disc, line, oval, polygon, ring, slab, star } from "./paint.js";
import { CLOTHS, FULL_HEALTH, STANDING } from "./state.js";

/** @import { Camera } from "./camera.js" */
/** @import { Pen } from "./paint.js" */
/** @import { Body, Doll } from "../brawl.js" */

/**
 * @typedef {object} Figure
 * @property {number} seat
 * @property {Body} body
 * @property {Doll} doll
 * @property {number} hurt From 1, just as it is hit, to 0.
 * @property {number} swing Likewise for a throw.
 * @property {number} squash And for a landing.
 */

const EDGE = 0.05;
const TAG = 1.32; // how far over a doll its health is
const SACKING = "#f3d3a5";
const HEAD = -0.33; // from the body's centre

/** Each seat's hair, as strands from the crown: where they start and end, and how thick they are. */
const HAIR = [
  [[-0.1, -0.36, -0.26, -0.6, 0.1], [0, -0.38, 0, -0.66, 0.1], [0.1, -0.36, 0.24, -0.6, 0.1]],
  [[-0.42, -0.18, -0.62, 0.1, 0.17], [0.42, -0.18, 0.58, 0.1, 0.17]],
  [[-0.34, -0.36, -0.35, -0.37, 0.3], [0.34, -0.36, 0.35, -0.37, 0.3]],
  [[0, -0.5, 0, -0.51, 0.34]],
  [[-0.2, -0.34, -0.3, -0.74, 0.19], [0.16, -0.34, 0.2, -0.76, 0.19]],
  [[-0.3, -0.3, -0.5, -0.42, 0.13], [-0.14, -0.36, -0.28, -0.58, 0.13], [0.04, -0.38, -0.04, -0.64, 0.13], [0.2, -0.34, 0.18, -0.56, 0.13]],
  [[-0.3, -0.36, -0.6, -0.3, 0.2], [-0.6, -0.3, -0.66, 0.08, 0.16]],
  [[-0.38, -0.24, -0.39, -0.25, 0.26], [-0.15, -0.42, -0.16, -0.42, 0.26], [0.14, -0.42, 0.15, -0.42, 0.26], [0.37, -0.24, 0.38, -0.25, 0.26]],
];

/** @type {(pen: Pen, camera: Camera, figure: Figure, tick: number) => void} */
export function drawDoll(pen, camera, figure, tick) {
  const { seat, body, doll, hurt, squash } = figure;
  const cloth = CLOTHS[seat];
  const standing = doll.footing === STANDING;
  const pace = body.vel.x * doll.facing * 7.5; // 1 at a full run
  // The legs keep time with the ground, so the feet do not slide.
  const stride = standing ? Math.sin(body.pos.x * 2.6) * Math.min(Math.abs(pace), 1) : 0.7;
  const stretch = 1 + Math.min(Math.abs(body.vel.y) * 0.4, 0.12) - 0.2 * squash + 0.012 * Math.sin(tick / 14 + seat);

  camera.place(pen, body.pos);
  if (doll.ghost > 0) return drawGhost(pen, figure, tick);
  if (doll.shield > 0) drawShield(pen, doll.shield, tick);
  pen.translate(0, 0.75);
  pen.scale(doll.facing / stretch, stretch);
  pen.rotate(0.1 * pace - 0.3 * hurt);
  pen.translate(0, -0.75 - (standing ? 0.05 * Math.abs(stride) : 0));

  limb(pen, [-0.2, 0.12, -0.4 + 0.14 * stride, standing ? 0.36 : 0.02], 0.16, cloth.dark);
  limb(pen, [-0.12, 0.42, -0.14 - 0.28 * stride, 0.63 - 0.08 * Math.abs(stride)], 0.19, cloth.dark);
  limb(pen, [0.12, 0.42, 0.14 + 0.28 * stride, standing ? 0.63 : 0.5], 0.19, cloth.dark);
  slab(pen, [-0.31, -0.05, 0.62, 0.58, 0.2], cloth.main, EDGE);
  slab(pen, [-0.19, 0.24, 0.19, 0.18, 0.03], cloth.dark);
  for (const y of [0.2, 0.35]) disc(pen, 0.12, y, 0.04, CREAM);

  pen.translate(0, HEAD);
  pen.rotate(-0.16 * doll.aim);
  const sway = Math.max(-0.3, Math.min(body.vel.y, 0.3)) * 0.4;
  for (const [x1, y1, x2, y2, width] of HAIR[seat]) limb(pen, [x1, y1, x2 - 0.06 * pace, y2 + sway], width, cloth.yarn);
  drawHead(pen, figure, tick);
}

/**
 * Draws the arm that grabs and throws. It goes over what it holds.
 * @type {(pen: Pen, camera: Camera, figure: Figure) => void}
 */
export function drawArm(pen, camera, { seat, body, doll, swing }) {
  if (doll.ghost > 0) return;
  const reach = Math.max(swing, doll.wantsItem / STANDING);
  const idle = doll.footing === STANDING ? 0.36 : 0.05;
  const [x, y] = doll.holds
    ? [doll.hand.x * 0.8, 0.16 - doll.hand.y]
    : [doll.facing * (0.42 + 0.45 * reach), idle * (1 - reach) - 0.35 * reach * doll.aim];
  camera.place(pen, body.pos);
  limb(pen, [doll.facing * 0.24, 0.14, x, y], 0.16, CLOTHS[seat].main);
  disc(pen, x, y, 0.11, SACKING, EDGE * 0.8);
}

/**
 * Draws a doll's health over it, or an arrow to it if it is out of sight.
 * @type {(pen: Pen, camera: Camera, figure: Figure, own: boolean) => void}
 */
export function drawTag(pen, camera, { seat, body, doll }, own) {
  const { main } = CLOTHS[seat];
  const edge = camera.width / camera.scale / 2;
  const side = Math.sign(body.pos.x - camera.x);
  if (Math.abs(body.pos.x - camera.x) > edge + 0.4) {
    camera.place(pen, { x: camera.x + side * (edge - 0.1), y: body.pos.y });
    polygon(pen, [0, 0, -side * 0.4, -0.3, -side * 0.4, 0.3], main, EDGE);
    return;
  }

  camera.place(pen, { x: body.pos.x, y: body.pos.y + TAG });
  if (doll.ghost === 0) {
    slab(pen, [-0.52, -0.09, 1.04, 0.18, 0.09], INK);
    slab(pen, [-0.48, -0.05, (0.96 * doll.health) / FULL_HEALTH, 0.1, 0.05], doll.health > 3 ? main : "#ff3355");
    if (own && doll.charging === 0) polygon(pen, [0.78, -0.24, 0.6, 0.04, 0.7, 0.04, 0.66, 0.24, 0.86, -0.05, 0.75, -0.05], SPARK, EDGE / 2);
  }
  const lift = 0.16 + typeSize(camera) / camera.scale;
  if (own) polygon(pen, [0, -lift - 0.08, -0.24, -lift - 0.4, 0.24, -lift - 0.4], GOLD, EDGE);
}

/**
 * Writes names over the dolls, leaving out any that would run into one before it.
 * @type {(pen: Pen, camera: Camera, names: {body: Figure["body"], name: string, own: boolean}[]) => void}
 */
export function drawNames(pen, camera, names) {
  const size = typeSize(camera);
  Object.assign(pen, { font: `700 ${size}px ui-rounded, system-ui, sans-serif`, textAlign: "center", lineWidth: 3, strokeStyle: INK });
  /** @type {{x: number, y: number, width: number}[]} */
  const written = [];
  for (const { body, name, own } of names) {
    const above = { x: body.pos.x, y: body.pos.y + TAG + 0.2 };
    const { x, y } = camera.project(above);
    const width = Math.min(pen.measureText(name).width, 9 * size);
    if (x < 0 || x > camera.width) continue;
    if (written.some((other) => Math.abs(other.x - x) < (other.width + width + size) / 2 && Math.abs(other.y - y) < size)) continue;
    written.push({ x, y, width });
    camera.place(pen, above, 1); // browsers set very small type badly, whatever the transform
    pen.fillStyle = own ? GOLD : CREAM;
    pen.strokeText(name, 0, 0, 9 * size);
    pen.fillText(name, 0, 0, 9 * size);
  }
}

/** @param {Camera} camera */
function typeSize({ scale }) {
  return Math.max(10, scale * 0.3);
}

/** @type {(pen: Pen, points: number[], width: number, colour: string) => void} */
function limb(pen, points, width, colour) {
  line(pen, points, width + 2 * EDGE, INK);
  line(pen, points, width, colour);
}

/** @type {(pen: Pen, x: number, y: number, size: number, colour: string) => void} */
function cross(pen, x, y, size, colour) {
  for (const side of [-size, size]) line(pen, [x - size, y - side, x + size, y + side], size * 0.7, colour);
}

/** @type {(pen: Pen, figure: Figure, tick: number) => void} */
function drawHead(pen, { seat, doll, hurt, swing }, tick) {
  const cloth = CLOTHS[seat];
  const hood = blend(pen.createLinearGradient(0, -0.4, 0, 0.5), cloth.main, cloth.main, cloth.dark);
  slab(pen, [-0.49, -0.41, 0.98, 0.8, 0.35], hurt > 0.6 ? "white" : hood, EDGE);
  slab(pen, [-0.3, -0.25, 0.73, 0.57, 0.25], hurt > 0.6 ? "white" : SACKING);
  for (const y of [-0.13, 0, 0.13]) line(pen, [-0.35, y, -0.25, y], 0.025, cloth.dark);

  const blinking = (tick + seat * 47) % 230 < 7;
  for (const [x, size] of [[-0.07, 0.125], [0.25, 0.095]]) {
    if (hurt > 0) {
      cross(pen, x, -0.02, 0.07, INK);
    } else if (blinking) {
      line(pen, [x - 0.08, -0.01, x + 0.08, -0.01], 0.045, INK);
    } else {
      disc(pen, x, -0.03, size, INK);
      cross(pen, x, -0.03, size * 0.3, CREAM);
    }
  }
  if (doll.holds || swing > 0) line(pen, [-0.2, -0.22, 0.06, -0.14], 0.05, INK);
  if (hurt > 0 || swing > 0) oval(pen, 0.1, 0.2, 0.08, 0.07, "#7a2238");
  else line(pen, [-0.05, 0.17, 0.04, 0.22, 0.15, 0.22, 0.24, 0.16], 0.035, "#7a2238");

  // The worse it is hurt, the more stuffing shows.
  if (doll.health <= 6) for (const [x, y] of [[-0.42, -0.28], [-0.34, -0.37]]) disc(pen, x, y, 0.09, "white");
  if (doll.health <= 3) for (const [x, y] of [[-0.33, 0.56], [-0.37, 0.68], [0.42, -0.3]]) disc(pen, x, y, 0.09, "white");
}

/** @type {(pen: Pen, figure: Figure, tick: number) => void} */
function drawGhost(pen, { seat, doll }, tick) {
  pen.globalAlpha = Math.min(0.55, doll.ghost / 30);
  pen.scale(doll.facing, 1);
  pen.translate(0, 0.06 * Math.sin(tick / 8) - 0.1);
  pen.beginPath();
  pen.arc(0, -0.2, 0.48, Math.PI, 0);
  for (let i = 0; i <= 12; i++) pen.lineTo(0.48 - i * 0.08, 0.6 + 0.08 * Math.sin(i * 1.6 + tick / 5));
  pen.fillStyle = blend(pen.createLinearGradient(0, -0.6, 0, 0.7), "white", CLOTHS[seat].main);
  pen.fill();
  for (const x of [-0.06, 0.25]) cross(pen, x, -0.22, 0.07, INK);
  for (let i = 0; i < 3; i++) star(pen, 0.45 * Math.cos(tick / 9 + i * 2.1), -0.85 + 0.1 * Math.sin(tick / 9 + i * 2.1), 0.14, GOLD);
  pen.globalAlpha = 1;
}

/** @type {(pen: Pen, ticksLeft: number, tick: number) => void} */
function drawShield(pen, ticksLeft, tick) {
  pen.globalAlpha = Math.min(1, ticksLeft / 30);
  disc(pen, 0, -0.08, 1.05, "#bfe9ff22");
  pen.setLineDash([0.16, 0.17]);
  pen.lineDashOffset = tick / 40;
  ring(pen, 0, -0.08, 1.05, 0.05, "#d7f3ff");
  pen.setLineDash([]);
  pen.globalAlpha = 1;
}
