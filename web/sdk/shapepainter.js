// Draws the debug view's shapes and its legend. Lengths on the screen are in CSS pixels.

/** @import { Kind, Shape, Vec } from "./shapes.js" */

/** @typedef {CanvasRenderingContext2D} Pen */
/** @typedef {(point: Vec) => Vec} Project */
/** @typedef {{x: number, y: number, width: number, height: number}} Area */

/** @type {Record<Kind, {colour: string, dashes?: number[]}>} In the legend's order. */
export const STYLES = {
  "level": { colour: "#40ff70" },
  "one-way": { colour: "#ffa020" },
  "static": { colour: "#ffffff" },
  "awake": { colour: "#ff60e0" },
  "sleeping": { colour: "#6090ff" },
  "sensor": { colour: "#ffff40", dashes: [6, 5] },
  "not stepped": { colour: "#a0a0a0", dashes: [1, 4] },
  "joint": { colour: "#30f0ff" },
  "broken joint": { colour: "#ff3030" },
};

export const PANEL_COLOUR = "#080c19e0";

const LINE_WIDTH = 2;
const FILL_OPACITY = 0.15;
const ARROW_LENGTH = 12; // of a one-way arrow, and of each half of a joint's axis
const ANCHOR_RADIUS = 3;
const PROBE_LENGTH = 1 / 16; // in the world's units
const ARC_STEP = Math.PI / 16;

/** @type {(point: Vec, direction: Vec, distance: number) => Vec} */
const moved = (point, direction, distance) => ({ x: point.x + direction.x * distance, y: point.y + direction.y * distance });

/** @type {(angle: number) => Vec} */
const heading = (angle) => ({ x: Math.cos(angle), y: Math.sin(angle) });

/**
 * Returns the outline of all that is within a radius of some points, which run from x toward y.
 * @type {(points: Vec[], radius: number) => Vec[]}
 */
export function outline(points, radius) {
  if (radius === 0) return points;
  /** @type {(from: Vec, to: Vec) => number} */
  const outward = (from, to) => Math.atan2(from.x - to.x, to.y - from.y);
  return points.flatMap((point, i) => {
    const first = outward(points[(i + points.length - 1) % points.length], point);
    const last = outward(point, points[(i + 1) % points.length]);
    const turn = points.length === 1 ? 2 * Math.PI : (last - first + 2 * Math.PI) % (2 * Math.PI);
    const steps = Math.max(1, Math.ceil(turn / ARC_STEP));
    return Array.from({ length: steps + 1 }, (_, step) => moved(point, heading(first + (turn * step) / steps), radius));
  });
}

/** Draws shapes through a camera. It projects every point, so the camera may turn, mirror or have perspective. */
export class ShapePainter {
  #pen;
  #project;
  #area;

  /**
   * @param {Pen} pen
   * @param {Project} project
   * @param {Area} area Pieces that lie outside it are skipped.
   */
  constructor(pen, project, area) {
    this.#pen = pen;
    this.#project = project;
    this.#area = area;
  }

  /** @param {Shape} shape */
  draw(shape) {
    if (shape.kind === "joint" || shape.kind === "broken joint") this.#drawJoint(shape);
    else if (this.#isInSight(shape)) this.#drawPiece(shape);
  }

  /** @param {Shape} shape */
  #isInSight({ points, radius }) {
    const bounds = points.flatMap((point) => (radius ? [0, 1, 2, 3].map((i) => moved(point, heading((i * Math.PI) / 2), 2 * radius)) : point));
    const corners = bounds.map((point) => this.#project(point));
    const { x, y, width, height } = this.#area;
    const overlapsAcross = corners.some((corner) => corner.x >= x) && corners.some((corner) => corner.x <= x + width);
    const overlapsDown = corners.some((corner) => corner.y >= y) && corners.some((corner) => corner.y <= y + height);
    return overlapsAcross && overlapsDown;
  }

  /** @param {Shape} shape */
  #drawPiece({ kind, points, radius, direction }) {
    const pen = this.#pen;
    useStyle(pen, kind);
    const corners = outline(points, radius).map((point) => this.#project(point));
    tracePath(pen, corners);
    if (corners.length > 2) {
      pen.closePath();
      pen.globalAlpha = FILL_OPACITY;
      pen.fill();
      pen.globalAlpha = 1;
    }
    pen.stroke();
    if (!direction) return;
    if (kind === "one-way") this.#drawArrow(points, radius, direction);
    else strokeLine(pen, this.#project(points[0]), this.#project(moved(points[0], direction, radius)));
  }

  /**
   * Draws an arrow out of the side of a piece that blocks.
   * @type {(points: Vec[], radius: number, direction: Vec) => void}
   */
  #drawArrow(points, radius, direction) {
    const middle = points.reduce((sum, point) => moved(sum, point, 1 / points.length), { x: 0, y: 0 });
    const heights = points.map(({ x, y }) => (x - middle.x) * direction.x + (y - middle.y) * direction.y);
    const start = moved(middle, direction, radius + (points.length > 2 ? Math.max(...heights) : 0));
    const angle = this.#screenAngle(start, direction);
    const tail = this.#project(start);
    const tip = moved(tail, heading(angle), ARROW_LENGTH);
    strokeLine(this.#pen, tail, tip);
    strokeLine(this.#pen, moved(tip, heading(angle - 0.6), -ARROW_LENGTH / 2), tip, moved(tip, heading(angle + 0.6), -ARROW_LENGTH / 2));
  }

  /** @param {Shape} shape */
  #drawJoint({ kind, points, direction }) {
    const pen = this.#pen;
    useStyle(pen, kind);
    const projected = points.map((point) => this.#project(point));
    const anchors = projected.filter((_, i) => i % 2 === 1);
    if (kind === "joint") strokeLine(pen, ...anchors);
    for (const anchor of anchors) drawAnchor(pen, kind, anchor);
    pen.lineWidth = LINE_WIDTH / 2;
    anchors.forEach((anchor, i) => strokeLine(pen, projected[2 * i], anchor));
    if (!direction) return;
    const axis = heading(this.#screenAngle(points[1], direction));
    strokeLine(pen, moved(anchors[0], axis, -ARROW_LENGTH), moved(anchors[0], axis, ARROW_LENGTH));
  }

  /**
   * Returns the angle on the screen of a direction at a point of the world.
   * @type {(point: Vec, direction: Vec) => number}
   */
  #screenAngle(point, direction) {
    const from = this.#project(point);
    const to = this.#project(moved(point, direction, PROBE_LENGTH));
    return Math.atan2(to.y - from.y, to.x - from.x);
  }
}

/**
 * Draws, at the bottom right of an area, how many shapes there are of each kind.
 * @param {Pen} pen
 * @param {Shape[]} shapes
 * @param {Area} area
 * @returns {string} The same as text.
 */
export function drawLegend(pen, shapes, area) {
  const [width, rowHeight, margin] = [124, 15, 4];
  const kinds = /** @type {Kind[]} */ (Object.keys(STYLES));
  const counts = Object.fromEntries(kinds.map((kind) => [kind, 0]));
  for (const { kind } of shapes) counts[kind]++;
  const present = kinds.filter((kind) => counts[kind] > 0);
  const labels = present.length ? present.map((kind) => `${kind}: ${counts[kind]}`) : ["no shapes"];

  const height = labels.length * rowHeight + 2 * margin;
  const left = area.x + area.width - width - margin;
  const top = area.y + area.height - height - margin;
  pen.fillStyle = PANEL_COLOUR;
  pen.fillRect(left, top, width, height);
  Object.assign(pen, { font: "11px system-ui, sans-serif", textBaseline: "middle" });
  labels.forEach((label, row) => {
    const y = top + margin + (row + 0.5) * rowHeight;
    const kind = present[row];
    if (kind) {
      useStyle(pen, kind);
      if (kind === "joint" || kind === "broken joint") drawAnchor(pen, kind, { x: left + 14, y });
      else strokeLine(pen, { x: left + 6, y }, { x: left + 22, y });
    }
    pen.fillStyle = "#dde3f5";
    pen.fillText(label, left + 28, y);
  });
  return labels.join(", ");
}

/** @type {(pen: Pen, kind: Kind) => void} */
function useStyle(pen, kind) {
  const { colour, dashes = [] } = STYLES[kind];
  Object.assign(pen, { strokeStyle: colour, fillStyle: colour, lineWidth: LINE_WIDTH, lineJoin: "round", lineCap: "round" });
  pen.setLineDash(dashes);
}

/**
 * Draws a dot for a joint that holds, and a cross for one that is broken.
 * @type {(pen: Pen, kind: Kind, at: Vec) => void}
 */
function drawAnchor(pen, kind, at) {
  if (kind === "joint") {
    pen.beginPath();
    pen.arc(at.x, at.y, ANCHOR_RADIUS, 0, 2 * Math.PI);
    pen.fill();
    return;
  }
  for (const diagonal of [heading(Math.PI / 4), heading(-Math.PI / 4)]) {
    strokeLine(pen, moved(at, diagonal, -2 * ANCHOR_RADIUS), moved(at, diagonal, 2 * ANCHOR_RADIUS));
  }
}

/** @type {(pen: Pen, points: Vec[]) => void} */
function tracePath(pen, points) {
  pen.beginPath();
  for (const { x, y } of points) pen.lineTo(x, y);
}

/** @type {(pen: Pen, ...points: Vec[]) => void} */
function strokeLine(pen, ...points) {
  tracePath(pen, points);
  pen.stroke();
}
