// A player, drawn upright in a space where its body has a radius of 1.

import { GOLD, INK, TURN, blend, disc, oval, ring, stroke } from "./paint.js";

/** @import { Pen } from "./paint.js" */
/** @import { TEAMS } from "./state.js" */
/** @import { Vec } from "../bumper.js" */

/** @typedef {"calm" | "keen" | "fierce" | "hurt" | "glad" | "sad" | "asleep"} Expression */
/** @typedef {typeof TEAMS[number]} Colours */

/** @type {((pen: Pen, team: Colours) => void)[]} What sticks out behind each seat's body. */
const HEADS = [
  (pen, team) => mirrored(pen, () => shape(pen, team.main, [0.2, -0.85], [0.85, -1.35], [0.92, -0.3])),
  (pen) => mirrored(pen, () => shape(pen, "#fff3d6", [0.35, -0.8], [1.05, -1.3], [0.85, -0.35])),
  (pen, team) => mirrored(pen, () => bobble(pen, 0.7, -0.8, 0.36, team.main)),
  (pen, team) => shape(pen, team.light, [-0.5, -0.7], [-0.5, -1.3], [-0.2, -1.05], [0.05, -1.5], [0.25, -1.05], [0.6, -1.3], [0.5, -0.7]),
  (pen) => antenna(pen, 0, GOLD),
  (pen, team) => mirrored(pen, () => antenna(pen, 0.6, team.light)),
  (pen) => mirrored(pen, () => shape(pen, "#a6f26b", [0, -0.9], [0.15, -1.35], [0.65, -1.45], [0.5, -1.1])),
  (pen, team) => mirrored(pen, () => shape(pen, team.light, [0.8, -0.4], [1.4, -0.7], [1.3, -0.15], [0.9, 0.2])),
];

/**
 * Draws all but the face. It is costly, so the scene keeps the picture.
 * @param {Pen} pen
 * @param {number} seat
 * @param {Colours} team
 */
export function drawBody(pen, seat, team) {
  pen.lineJoin = pen.lineCap = "round";
  HEADS[seat % HEADS.length](pen, team);
  disc(pen, 0, 0, 0.96, blend(pen.createRadialGradient(-0.35, -0.5, 0, -0.1, -0.15, 1.2), team.light, team.main, team.main, team.dark));
  ring(pen, 0, 0, 0.96, 0.1, INK);
  pen.beginPath();
  pen.arc(0, 0, 0.76, -2.6, -1.9);
  stroke(pen, 0.11, "#ffffffb0");
}

/**
 * @param {Pen} pen
 * @param {Expression} expression
 * @param {Vec} gaze At most 1 long.
 * @param {boolean} blinking
 */
export function drawFace(pen, expression, gaze, blinking) {
  pen.translate(gaze.x * 0.17, gaze.y * 0.14);
  for (const side of [-1, 1]) {
    const x = side * 0.33;
    pen.beginPath();
    if (expression === "hurt") {
      pen.moveTo(x + side * 0.16, -0.32);
      pen.lineTo(x - side * 0.14, -0.14);
      pen.lineTo(x + side * 0.16, 0.02);
    } else if (expression === "glad") {
      pen.arc(x, -0.08, 0.18, Math.PI, TURN);
    } else if (expression === "asleep" || blinking) {
      pen.arc(x, -0.2, 0.18, 0.3, Math.PI - 0.3);
    } else {
      oval(pen, x, -0.14, 0.26, 0.3, "white");
      disc(pen, x + gaze.x * 0.1, -0.14 + gaze.y * 0.13, 0.145, INK);
      const frown = { calm: 0, keen: 0.07, fierce: 0.13, sad: -0.11 }[expression];
      if (!frown) continue;
      pen.beginPath();
      pen.moveTo(x - side * 0.2, -0.44 + frown);
      pen.lineTo(x + side * 0.22, -0.44 - frown);
    }
    stroke(pen, 0.11, INK);
  }
  drawMouth(pen, expression);
}

/**
 * @param {Pen} pen
 * @param {Expression} expression
 */
function drawMouth(pen, expression) {
  if (expression === "hurt" || expression === "asleep") return oval(pen, 0, 0.42, 0.11, 0.13, INK);
  pen.beginPath();
  if (expression === "glad" || expression === "fierce") {
    pen.arc(0, 0.26, expression === "glad" ? 0.36 : 0.27, 0, Math.PI);
    pen.fillStyle = INK;
    return pen.fill();
  }
  if (expression === "sad") pen.arc(0, 0.66, 0.26, Math.PI + 0.6, TURN - 0.6);
  else pen.arc(0, 0.2, 0.28, 0.6, Math.PI - 0.6);
  stroke(pen, 0.1, INK);
}

/** @type {(pen: Pen, draw: () => void) => void} */
const mirrored = (pen, draw) => {
  for (let side = 0; side < 2; side++) {
    draw();
    pen.scale(-1, 1);
  }
};

/** @type {(pen: Pen, colour: string, ...corners: [number, number][]) => void} */
const shape = (pen, colour, ...corners) => {
  pen.beginPath();
  for (const [x, y] of corners) pen.lineTo(x, y);
  pen.closePath();
  pen.fillStyle = colour;
  pen.fill();
  stroke(pen, 0.09, INK);
};

/** @type {(pen: Pen, x: number, y: number, radius: number, colour: string) => void} */
const bobble = (pen, x, y, radius, colour) => {
  disc(pen, x, y, radius, colour);
  stroke(pen, 0.09, INK);
};

/** @type {(pen: Pen, x: number, colour: string) => void} */
const antenna = (pen, x, colour) => {
  pen.beginPath();
  pen.moveTo(x / 2, -0.8);
  pen.lineTo(x, -1.25);
  stroke(pen, 0.1, INK);
  bobble(pen, x, -1.28, 0.19, colour);
};
