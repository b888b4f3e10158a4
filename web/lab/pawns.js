// The first player's pawn in its three places, drawn over the game.

import { fill, line, stroke } from "./sheet.js";

/** @import { History } from "./history.js" */
/** @import { Moment, Pawn, Summary, Vec } from "./moment.js" */
/** @import { Pen, Sheet } from "./sheet.js" */

/** @typedef {(point: Vec) => Vec} Project */

const TRAIL = 50; // ticks
const FITTED = 600; // ticks whose places a plain view keeps in sight
const ROLES = /** @type {const} */ (["ghost", "server", "shown"]); // bottom first

/** @param {Pawn} pawn */
const widthOf = ({ radius, size }) => 2 * radius || size.x;

/**
 * @param {Sheet} sheet
 * @param {History} history
 * @param {Moment} moment
 * @param {Project} [project] The game's. Without it the pawns get a plain view of their own.
 */
export function drawPawns(sheet, history, moment, project) {
  const pen = sheet.clear();
  project ??= drawInset(pen, sheet, recent(history, moment, FITTED));
  const past = recent(history, moment, TRAIL);
  for (const role of /** @type {const} */ (["server", "shown"])) drawTrail(pen, past.map((summary) => summary[role]), role, project);

  const pawns = ROLES.filter((role) => widthOf(moment.summary[role]) > 0);
  line(pen, ...pawns.map((role) => pair(project(moment.summary[role].pos))));
  stroke(pen, "text", 1, [2, 4]);
  // Each is a little larger than the one above it, so that all three show when they agree.
  for (const role of pawns) {
    outline(pen, moment.summary[role], project, 2 + 3 * (ROLES.length - 1 - ROLES.indexOf(role)));
    pen.globalAlpha = 0.6;
    stroke(pen, "night", 4.5);
    pen.globalAlpha = role === "shown" ? 0 : 0.22;
    fill(pen, role);
    pen.globalAlpha = 1;
    stroke(pen, role, role === "ghost" ? 2 : 2.5, role === "ghost" ? [3, 5] : []);
  }
}

/**
 * Returns a projection that puts some pawns in the middle of a box, at one scale for both axes.
 * @param {Pawn[]} pawns
 * @param {{x: number, y: number, width: number, height: number}} box
 * @returns {Project}
 */
export function fit(pawns, box) {
  const present = pawns.filter((pawn) => widthOf(pawn) > 0);
  const margin = 2 * Math.max(...present.map(widthOf), 0) || 1;
  const [xs, ys] = /** @type {const} */ (["x", "y"]).map((axis) => {
    const values = present.length ? present.map(({ pos }) => pos[axis]) : [0];
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return { middle: (low + high) / 2, span: high - low + 2 * margin };
  });
  const scale = Math.min(box.width / xs.span, box.height / ys.span);
  return ({ x, y }) => ({ x: box.x + box.width / 2 + (x - xs.middle) * scale, y: box.y + box.height / 2 + (y - ys.middle) * scale });
}

/**
 * Returns the summaries that lead up to a moment within its match, newest first.
 * @type {(history: History, moment: Moment, ticks: number) => Summary[]}
 */
function recent(history, { match, summary }, ticks) {
  return Array.from({ length: ticks }, (_, age) => history.at(summary.ticks - age)).flatMap((past) => (past?.match === match ? [past.summary] : []));
}

/** @type {(pen: Pen, sheet: Sheet, past: Summary[]) => Project} */
function drawInset(pen, { width, height }, past) {
  const box = { x: width * 0.7 - 8, y: height * 0.6 - 8, width: width * 0.3, height: height * 0.4 };
  pen.beginPath();
  pen.roundRect(box.x, box.y, box.width, box.height, 10);
  fill(pen, "night");
  stroke(pen, "line", 1);
  return fit(past.flatMap((summary) => ROLES.map((role) => summary[role])), box);
}

/** @type {(pen: Pen, pawns: Pawn[], role: string, project: Project) => void} */
function drawTrail(pen, pawns, role, project) {
  for (let age = 1; age < pawns.length; age++) {
    const [{ pos: from }, { pos: to }] = [pawns[age], pawns[age - 1]];
    if (Math.hypot(to.x - from.x, to.y - from.y) >= 2 * widthOf(pawns[age])) break; // a teleport, or absent
    pen.globalAlpha = 0.9 * (1 - age / TRAIL);
    line(pen, pair(project(from)), pair(project(to)));
    stroke(pen, role, 2.5);
  }
  pen.globalAlpha = 1;
}

/**
 * Begins the path of a pawn's edge, some pixels outside it.
 * @type {(pen: Pen, pawn: Pawn, project: Project, gap: number) => void}
 */
function outline(pen, { pos, size, radius }, project, gap) {
  const centre = project(pos);
  const corner = project(radius ? { x: pos.x + radius, y: pos.y + radius } : { x: pos.x + size.x / 2, y: pos.y + size.y / 2 });
  const [across, down] = [Math.abs(corner.x - centre.x) + gap, Math.abs(corner.y - centre.y) + gap];
  pen.beginPath();
  if (radius) pen.ellipse(centre.x, centre.y, across, down, 0, 0, 2 * Math.PI);
  else pen.roundRect(centre.x - across, centre.y - down, 2 * across, 2 * down, 3 + gap);
}

/** @type {(point: Vec) => [number, number]} */
const pair = ({ x, y }) => [x, y];
