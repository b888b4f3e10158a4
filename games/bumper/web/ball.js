import { INK, TURN, disc, oval, ring } from "./paint.js";

/** @import { Camera } from "./camera.js" */
/** @import { Pen } from "./paint.js" */
/** @import { Body, Vec } from "../bumper.js" */

const TRAIL_SECONDS = 0.28;
const MAX_TRAIL = 64;
const JUMP = 3; // further than this between two frames, it was put back on the spot

const PHI = (1 + Math.sqrt(5)) / 2;

/** The ball, which rolls as it moves and leaves a trail. */
export class Ball {
  /** The trail's colour. */
  tint = "#ffffff";

  /** @type {(Vec & {at: number})[]} Oldest first. */
  #trail = [];
  /** The centres of its patches on a unit sphere: an icosahedron's corners. z points at the viewer. */
  #patches = [-1, 1]
    .flatMap((a) => [-PHI, PHI].flatMap((b) => [[0, a, b], [a, b, 0], [b, 0, a]]))
    .map((point) => point.map((part) => part / Math.hypot(1, PHI)));

  /**
   * Follows the ball to where it is now, and draws what lies on the turf.
   * @param {Pen} pen
   * @param {Camera} camera
   * @param {Body} ball
   * @param {number} now In seconds.
   */
  drawGround(pen, camera, { pos, radius }, now) {
    const last = this.#trail.at(-1) ?? pos;
    const moved = camera.toScreen({ x: pos.x - last.x, y: pos.y - last.y });
    if (Math.hypot(moved.x, moved.y) > JUMP) this.#trail = [];
    this.#roll(moved, radius);
    this.#trail = [...this.#trail.filter(({ at }) => now - at < TRAIL_SECONDS).slice(-MAX_TRAIL), { ...pos, at: now }];

    const size = radius * camera.scale;
    const { x, y } = camera.project(pos);
    oval(pen, x + size * 0.2, y + size * 0.45, size, size * 0.85, "#02101a55");
    this.#drawTrail(pen, camera, size, now);
  }

  /**
   * @param {Pen} pen
   * @param {Camera} camera
   * @param {Body} ball
   */
  drawBody(pen, camera, { pos, radius }) {
    const at = camera.project(pos);
    pen.save();
    pen.translate(at.x, at.y);
    pen.scale(radius * camera.scale, radius * camera.scale);
    disc(pen, 0, 0, 0.96, "#c9d6ea");
    disc(pen, -0.1, -0.12, 0.8, "white");
    pen.beginPath();
    for (const [x, y, z] of this.#patches) {
      if (z < 0.12) continue;
      const angle = Math.atan2(y, x);
      pen.moveTo(x * 0.9 + 0.3 * z * Math.cos(angle), y * 0.9 + 0.3 * z * Math.sin(angle));
      pen.ellipse(x * 0.9, y * 0.9, 0.3 * z, 0.3, angle, 0, TURN);
    }
    pen.fillStyle = "#27304f";
    pen.fill();
    ring(pen, 0, 0, 0.96, 0.12, INK);
    pen.restore();
  }

  /**
   * @param {Vec} moved On the screen.
   * @param {number} radius
   */
  #roll(moved, radius) {
    const distance = Math.hypot(moved.x, moved.y);
    if (distance === 0) return;
    const [dx, dy] = [moved.x / distance, moved.y / distance];
    const angle = Math.min(distance / radius, 0.4); // any faster and it would strobe
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    this.#patches = this.#patches.map(([x, y, z]) => {
      const ahead = x * dx + y * dy;
      const gain = ahead * cos + z * sin - ahead;
      return [x + dx * gain, y + dy * gain, z * cos - ahead * sin];
    });
  }

  /**
   * Fills one tapering ribbon, since overlapping strokes would show their joints.
   * @param {Pen} pen
   * @param {Camera} camera
   * @param {number} size
   * @param {number} now
   */
  #drawTrail(pen, camera, size, now) {
    const points = this.#trail.map((point) => ({ ...camera.project(point), life: 1 - (now - point.at) / TRAIL_SECONDS }));
    const [tail, head] = [points[0], points[points.length - 1]];
    if (Math.hypot(head.x - tail.x, head.y - tail.y) < size) return;
    /** @type {Vec[]} */
    const outline = [tail];
    for (let i = 1; i < points.length; i++) {
      const { x, y, life } = points[i];
      const [dx, dy] = [x - points[i - 1].x, y - points[i - 1].y];
      const spread = (size * life) / (Math.hypot(dx, dy) || Infinity);
      outline.push({ x: x - dy * spread, y: y + dx * spread });
      outline.unshift({ x: x + dy * spread, y: y - dx * spread });
    }
    pen.beginPath();
    for (const { x, y } of outline) pen.lineTo(x, y);
    const fade = pen.createLinearGradient(tail.x, tail.y, head.x, head.y);
    fade.addColorStop(0, `${this.tint}00`);
    fade.addColorStop(1, `${this.tint}cc`);
    pen.fillStyle = fade;
    pen.fill();
  }
}
