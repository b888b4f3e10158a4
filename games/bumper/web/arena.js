// All that never moves. It is painted once for each size of window, in the pitch's own units.

import { GOLD, INK, blend, disc, ring, sheet, stroke } from "./paint.js";
import { TEAMS } from "./state.js";

/** @import { Camera } from "./camera.js" */
/** @import { Pen } from "./paint.js" */
/** @import { Pitch, Vec } from "../bumper.js" */

const CHALK = "#e6fff766";
const STRIPES = 12;
const ROWS = 9;

/**
 * @param {Pitch} pitch
 * @param {Camera} camera
 */
export function paintArena(pitch, camera) {
  const { width, height, density, scale, centre, turn } = camera;
  const pen = sheet(width * density, height * density, { alpha: false });
  pen.fillStyle = INK;
  pen.fillRect(0, 0, pen.canvas.width, pen.canvas.height);
  pen.scale(density, density);
  pen.translate(centre.x, centre.y);
  pen.rotate((turn * Math.PI) / 2);
  pen.scale(scale, scale);
  pen.lineJoin = "round";

  paintStands(pen, pitch);
  paintRail(pen, pitch);
  paintTurf(pen, pitch);
  for (const [team, side] of [-1, 1].entries()) {
    pen.save();
    pen.scale(side, 1);
    paintEnd(pen, pitch, TEAMS[team]);
    pen.restore();
  }
  return pen.canvas;
}

/**
 * Returns the eight corners of the pitch, with each wall moved outward.
 * @param {Pitch} pitch
 * @param {number} by
 */
function corners({ half, corner }, by) {
  const [x, y, cut] = [half.x + by, half.y + by, corner + by * (2 - Math.SQRT2)];
  const end = [[x - cut, -y], [x, cut - y], [x, y - cut], [x - cut, y]];
  return [1, -1].flatMap((side) => end.map((point) => ({ x: side * point[0], y: side * point[1] })));
}

/**
 * @param {Pitch} pitch
 * @param {number} by
 */
function edge(pitch, by) {
  const path = new Path2D();
  for (const { x, y } of corners(pitch, by)) path.lineTo(x, y);
  path.closePath();
  return path;
}

/**
 * @param {Pen} pen
 * @param {Pitch} pitch
 */
function paintStands(pen, pitch) {
  const { half, goalDepth, goalHalfWidth } = pitch;
  for (const [team, side] of [-1, 1].entries()) {
    const x = side * half.x;
    disc(pen, x, 0, half.x * 1.3, blend(pen.createRadialGradient(x, 0, 0, x, 0, half.x * 1.3), `${TEAMS[team].dark}70`, `${INK}00`));
  }
  let seed = 7; // the same crowd at every size
  const random = () => (seed = (seed * 16807) % 2147483647) / 2147483647;
  for (let row = 0; row < ROWS; row++) {
    const out = 1.05 + row * 0.62;
    pen.globalAlpha = 0.52 * (1 - row / ROWS) ** 1.4;
    stroke(pen, 0.5, "#1c2750", edge(pitch, out));
    for (const { x, y } of placesAround(corners(pitch, out))) {
      const behindGoal = Math.abs(y) < goalHalfWidth + 0.6 && Math.abs(x) < half.x + goalDepth + 0.6;
      if (behindGoal || random() < 0.16) continue;
      const team = TEAMS[x + (random() - 0.5) * 9 < 0 ? 0 : 1];
      const shirts = [team.main, team.main, team.dark, team.dark, team.light, GOLD];
      const size = 0.16 + random() * 0.04;
      disc(pen, x, y, size, shirts[Math.floor(random() ** 1.5 * shirts.length)]);
      disc(pen, x - size * 0.25, y - size * 0.3, size * 0.35, "#ffffff55");
    }
  }
  pen.globalAlpha = 1;
}

/**
 * Yields evenly spaced points on a polygon.
 * @param {Vec[]} polygon
 */
function* placesAround(polygon) {
  for (const [i, from] of polygon.entries()) {
    const to = polygon[(i + 1) % polygon.length];
    const count = Math.round(Math.hypot(to.x - from.x, to.y - from.y) / 0.5);
    for (let n = 0; n < count; n++) yield { x: from.x + ((to.x - from.x) * n) / count, y: from.y + ((to.y - from.y) * n) / count };
  }
}

/**
 * @param {Pen} pen
 * @param {Pitch} pitch
 */
function paintRail(pen, pitch) {
  /** @param {"main" | "light"} shade */
  const across = (shade) => blend(pen.createLinearGradient(-3, 0, 3, 0), TEAMS[0][shade], "#e9e2ff", TEAMS[1][shade]);
  const rail = edge(pitch, 0.12);
  stroke(pen, 0.75, "#080c1a", edge(pitch, 0.3));
  pen.globalAlpha = 0.035; // layer upon layer makes the glow
  for (let width = 0.3; width < 1.3; width += 0.08) stroke(pen, width, across("main"), rail);
  pen.globalAlpha = 1;
  stroke(pen, 0.24, across("main"), rail);
  stroke(pen, 0.07, across("light"), rail);
}

/**
 * @param {Pen} pen
 * @param {Pitch} pitch
 */
function paintTurf(pen, pitch) {
  const { half } = pitch;
  pen.save();
  pen.clip(edge(pitch, 0));
  pen.fillStyle = blend(pen.createRadialGradient(0, 0, 0, 0, 0, half.x * 1.2), "#1c8a70", "#146f62", "#0c4a4c");
  pen.fillRect(-half.x, -half.y, 2 * half.x, 2 * half.y);
  pen.fillStyle = "#ffffff0b";
  const stripe = (2 * half.x) / STRIPES;
  for (let i = 0; i < STRIPES; i += 2) pen.fillRect(-half.x + i * stripe, -half.y, stripe, 2 * half.y);
  for (let width = 0.1; width < 1.4; width += 0.1) stroke(pen, width, "#03141f0a", edge(pitch, 0));

  const circle = half.y / 3;
  pen.beginPath();
  for (const side of [-1, 1]) {
    pen.moveTo(0, side * half.y);
    pen.lineTo(0, side * circle);
  }
  stroke(pen, 0.08, CHALK);
  disc(pen, 0, 0, circle, "#ffffff0a");
  ring(pen, 0, 0, circle, 0.08, CHALK);
  pen.beginPath();
  for (let point = 0; point < 16; point++) {
    const [reach, angle] = [circle * (point % 2 ? 0.42 : 0.72), (point * Math.PI) / 8];
    pen.lineTo(reach * Math.cos(angle), reach * Math.sin(angle));
  }
  pen.fillStyle = "#ffffff10";
  pen.fill();
  disc(pen, 0, 0, 0.13, CHALK);
  pen.restore();
}

/**
 * Paints the goal at the right, and the area before it.
 * @param {Pen} pen
 * @param {Pitch} pitch
 * @param {typeof TEAMS[number]} team
 */
function paintEnd(pen, { half, goalHalfWidth: mouth, goalDepth: depth, postRadius }, team) {
  const area = mouth + 1.5;
  pen.beginPath();
  pen.arc(half.x, 0, area, Math.PI / 2, -Math.PI / 2);
  pen.fillStyle = blend(pen.createRadialGradient(half.x, 0, 0, half.x, 0, area), `${team.main}66`, `${team.main}14`);
  pen.fill();
  stroke(pen, 0.08, CHALK);

  const net = new Path2D();
  net.roundRect(half.x - 0.01, -mouth, depth, 2 * mouth, [0, 0.2, 0.2, 0]);
  pen.save();
  pen.clip(net);
  pen.fillStyle = blend(pen.createLinearGradient(half.x, 0, half.x + depth, 0), team.dark, INK);
  pen.fill(net);
  pen.beginPath();
  for (let y = -mouth - depth; y < mouth + depth; y += 0.36) {
    for (const slope of [-1, 1]) {
      pen.moveTo(half.x, y);
      pen.lineTo(half.x + depth, y + slope * depth);
    }
  }
  stroke(pen, 0.025, `${team.light}70`);
  pen.restore();

  pen.beginPath();
  pen.moveTo(half.x, -mouth - 0.08);
  pen.arcTo(half.x + depth + 0.08, -mouth - 0.08, half.x + depth + 0.08, 0, 0.3);
  pen.arcTo(half.x + depth + 0.08, mouth + 0.08, half.x, mouth + 0.08, 0.3);
  pen.lineTo(half.x, mouth + 0.08);
  stroke(pen, 0.2, team.main);
  stroke(pen, 0.06, team.light);
  pen.fillStyle = "#ffffffcc";
  pen.fillRect(half.x - 0.04, -mouth, 0.08, 2 * mouth);
  for (const y of [-mouth, mouth]) {
    disc(pen, half.x, y, postRadius + 0.04, team.dark);
    disc(pen, half.x, y, postRadius - 0.02, "white");
  }
}
