// Finds a seat's bodies in the state, and draws them.

import { disc, INK, inFrameOf, label, line, polygon } from "./pen.js";

/** @import { Body, Joint, State, Vec } from "../game.js" */
/** @import { Pen } from "./pen.js" */

/** By seat. */
export const COLOURS = ["#f0483e", "#2f7df6", "#ffc531", "#a55eea", "#ff8a2b", "#19c9b0"];
const SKIN = "#ffd2a8";
const TROUSERS = "#47568a";
const PARTS_PER_CART = 6;

/** @typedef {ReturnType<typeof cartOf>} Cart */

/**
 * @param {State} state
 * @param {number} seat
 */
export function cartOf(state, seat) {
  const parts = state.parts.slice(seat * PARTS_PER_CART, (seat + 1) * PARTS_PER_CART);
  const joints = state.joints.slice(seat * (PARTS_PER_CART - 1), (seat + 1) * (PARTS_PER_CART - 1));
  // Each body's corrections are smoothed apart from the others', which can open a joint for a moment.
  joints.forEach((joint, i) => {
    if (joint.kind !== 0) parts[i + 1] = hang(parts[i + 1], parts[joint.a.index % PARTS_PER_CART], joint);
  });
  const [chassis, rearWheel, frontWheel, torso, head, arm] = parts;
  return { chassis, wheels: [rearWheel, frontWheel], torso, head, arm, racer: state.racers[seat], colour: COLOURS[seat] };
}

/** @type {(point: Vec, angle: number) => Vec} */
function rotate({ x, y }, angle) {
  return { x: x * Math.cos(angle) - y * Math.sin(angle), y: x * Math.sin(angle) + y * Math.cos(angle) };
}

/**
 * Returns a part, moved to where its joint holds it. A hinge has no axis, and an axle slides along one.
 * @type {(part: Body, parent: Body, joint: Joint) => Body}
 */
function hang(part, parent, { anchorA, anchorB, axis, limit }) {
  const onParent = rotate(anchorA, parent.angle);
  const onPart = rotate(anchorB, part.angle);
  const along = rotate(axis, parent.angle);
  const x = parent.pos.x + onParent.x - onPart.x;
  const y = parent.pos.y + onParent.y - onPart.y;
  const travel = Math.max(limit.lower, Math.min((part.pos.x - x) * along.x + (part.pos.y - y) * along.y, limit.upper));
  return { ...part, pos: { x: x + travel * along.x, y: y + travel * along.y } };
}

/**
 * @param {Pen} pen
 * @param {Cart} cart
 * @param {number} tick
 */
export function drawCart(pen, cart, tick) {
  const { chassis, racer, colour } = cart;
  if (chassis.mass === 0) return; // The seat is empty.
  if (racer.boosting) inFrameOf(pen, chassis, () => drawFlame(pen, tick));
  drawDriver(pen, cart);
  inFrameOf(pen, chassis, () => drawChassis(pen, colour));
  for (const wheel of cart.wheels) drawWheel(pen, wheel, chassis, colour);
  inFrameOf(pen, cart.arm, () => {
    drawLimb(pen, "#fff", 0.18, [-0.28, 0], [0.02, 0.06], [0.26, 0]);
    disc(pen, INK, 0.32, 0, 0.15);
    disc(pen, colour, 0.32, 0, 0.11);
  });
}

/**
 * Draws an arrow over the player, and a name over each rival who has room for one.
 * @type {(pen: Pen, own: Cart, rivals: (Cart & {name: string})[]) => void}
 */
export function drawNames(pen, own, rivals) {
  const { x, y } = own.head.pos;
  polygon(pen, INK, [x - 0.34, y - 1.15], [x + 0.34, y - 1.15], [x, y - 0.6]);
  polygon(pen, "#fff", [x - 0.23, y - 1.09], [x + 0.23, y - 1.09], [x, y - 0.72]);
  const marked = [own.head.pos];
  for (const { head: { pos, mass }, name } of rivals) {
    if (mass === 0 || marked.some((other) => Math.hypot(other.x - pos.x, 2 * (other.y - pos.y)) < 1.7)) continue;
    marked.push(pos);
    label(pen, "#fff", `\u2068${name}\u2069`, pos.x, pos.y - 0.65, 0.36);
  }
}

/** @type {(pen: Pen, colour: string, width: number, ...points: number[][]) => void} */
function drawLimb(pen, colour, width, ...points) {
  line(pen, INK, width + 0.1, ...points);
  line(pen, colour, width, ...points);
}

/** @type {(pen: Pen, cart: Cart) => void} */
function drawDriver(pen, { chassis, torso, head, racer, colour }) {
  if (racer.tumbling > 0) {
    const kick = 0.25 * Math.sin(racer.tumbling / 3);
    for (const step of [kick, -kick]) inFrameOf(pen, torso, () => drawLimb(pen, TROUSERS, 0.2, [0, 0.3], [0.12 + step, 0.62], [step, 0.92]));
  } else {
    inFrameOf(pen, chassis, () => drawLimb(pen, TROUSERS, 0.22, [-0.3, -0.2], [0.1, -0.34], [0.45, -0.15]));
  }
  inFrameOf(pen, torso, () => {
    drawLimb(pen, "#fff", 0.38, [0, -0.2], [0, 0.2]);
    line(pen, colour, 0.12, [-0.06, -0.28], [-0.06, 0.28]);
  });
  inFrameOf(pen, head, () => {
    disc(pen, INK, 0, 0, 0.38);
    disc(pen, colour, 0, 0, 0.33);
    disc(pen, SKIN, 0.11, 0.07, 0.21);
    line(pen, "#ffffffaa", 0.06, [-0.22, -0.08], [-0.16, -0.19], [-0.05, -0.24]);
    disc(pen, "#fff", 0.18, -0.01, 0.095);
    disc(pen, INK, 0.21, -0.01, 0.048);
    const alarmed = racer.tumbling > 0 || (racer.airTime > 20 && racer.time === 0);
    if (alarmed) disc(pen, "#8f1d2c", 0.16, 0.18, 0.065);
    else line(pen, INK, 0.035, [0.07, 0.14], [0.14, 0.19], [0.23, 0.18]);
  });
}

/** @type {(pen: Pen, colour: string) => void} */
function drawChassis(pen, colour) {
  const outline = [[-1.2, -0.35], [-0.65, -0.35], [-0.5, -0.2], [0.25, -0.2], [0.4, -0.35], [0.7, -0.35], [1.2, -0.05], [1.1, 0.15], [-1.1, 0.15]];
  line(pen, INK, 0.08, [-1.0, -0.35], [-1.15, -0.72]);
  drawLimb(pen, colour, 0.09, [-1.42, -0.8], [-0.92, -0.72]);
  drawLimb(pen, "#c6ccda", 0.14, [-1.34, -0.08], [-1.1, -0.08]);
  line(pen, INK, 0.07, [0.55, -0.3], [0.36, -0.56]);
  line(pen, INK, 0.09, [0.26, -0.46], [0.45, -0.66]);
  line(pen, INK, 0.11, ...outline, outline[0]);
  polygon(pen, colour, ...outline);
  line(pen, "#ffffffd0", 0.08, [-1.05, -0.03], [0.85, -0.03]);
  disc(pen, "#fff7cf", 1.05, -0.03, 0.08);
}

/** @type {(pen: Pen, wheel: Body, chassis: Body, colour: string) => void} */
function drawWheel(pen, wheel, chassis, colour) {
  const mount = rotate({ x: 0, y: 0.15 }, chassis.angle);
  line(pen, "#5b6078", 0.12, [chassis.pos.x + mount.x, chassis.pos.y + mount.y], [wheel.pos.x, wheel.pos.y]);
  inFrameOf(pen, wheel, () => {
    disc(pen, INK, 0, 0, wheel.radius);
    disc(pen, "#e3e7f0", 0, 0, 0.26);
    for (const angle of [0, 2.1, 4.2]) line(pen, "#5b6078", 0.07, [0, 0], [0.24 * Math.cos(angle), 0.24 * Math.sin(angle)]);
    disc(pen, colour, 0, 0, 0.1);
  });
}

/** @type {(pen: Pen, tick: number) => void} */
function drawFlame(pen, tick) {
  const length = 1.3 + 0.3 * Math.sin(tick * 1.7);
  polygon(pen, "#ff7a1a", [-1.35, -0.08], [-1.7, -0.36], [-1.35 - length, -0.08], [-1.7, 0.2]);
  polygon(pen, "#ffe45e", [-1.35, -0.08], [-1.6, -0.22], [-1.35 - length * 0.6, -0.08], [-1.6, 0.06]);
}
