// Draws the world, and a map of it.

import { disc, drawBlob, SKINS } from "./skins.js";

/** @import { Frame, Match } from "../../../web/sdk/tickyard.js" */
/** @import { Morsel, Vec } from "../game.js" */
/** @import { Camera } from "./camera.js" */

const POP_TICKS = 12;
const MAP = 96;

export class Scene {
  #pen;
  #match;
  /** @type {{at: Vec, tick: number}[]} */
  #pops = [];

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Match<Morsel>} match
   */
  constructor(canvas, match) {
    this.#pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.#match = match;
    match.on("event", ({ data, first, tick }) => first && (this.#pops = [...this.#pops.slice(-15), { at: data.at, tick }]));
  }

  /**
   * @param {Frame<Morsel>} frame
   * @param {Camera} camera
   */
  draw(frame, camera) {
    const pen = this.#pen;
    pen.canvas.width = camera.width * devicePixelRatio; // which also clears it
    pen.canvas.height = camera.height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.save();
    const origin = camera.project({ x: 0, y: 0 });
    pen.transform(camera.scale, 0, 0, camera.scale, origin.x, origin.y);
    this.#drawFloor(frame, camera);
    pen.restore();
    this.#drawBlobs(frame, camera);
    this.#drawMap(frame, camera);
  }

  /**
   * @param {Frame<Morsel>} frame
   * @param {Camera} camera
   */
  #drawFloor({ state: { side, crumbs }, tick }, camera) {
    const pen = this.#pen;
    pen.fillStyle = "#141c38";
    pen.fillRect(0, 0, side, side);
    pen.fillStyle = "#1d2850";
    for (let at = 0; at <= side; at += side / crumbs.length) {
      pen.fillRect(at, 0, 0.04, side);
      pen.fillRect(0, at, side, 0.04);
    }
    crumbs.forEach((row, y) => row.forEach(({ pos, ripe }, x) => {
      if (ripe <= tick && camera.sees(pos, 1)) disc(pen, pos.x, pos.y, Math.min(0.17, 0.02 * (tick - ripe)), SKINS[(x + 5 * y) % SKINS.length].color);
    }));
    for (const pop of this.#pops) {
      const age = (tick - pop.tick) / POP_TICKS;
      if (age >= 0 && age < 1) disc(pen, pop.at.x, pop.at.y, 0.5 + 2 * age, `rgb(255 255 255 / ${0.5 * (1 - age)})`);
    }
  }

  /**
   * @param {Frame<Morsel>} frame
   * @param {Camera} camera
   */
  #drawBlobs({ state, playerData }, camera) {
    const pen = this.#pen;
    const own = state.blobs[this.#match.seat].weight;
    for (const { seat, name, bot } of this.#match.roster) {
      const { pos, vel, radius } = state.bodies[seat];
      if (radius === 0 || !camera.sees(pos, radius + 2)) continue;
      const { x, y } = camera.project(pos);
      const [size, speed, { shield, weight }] = [radius * camera.scale, Math.max(Math.hypot(vel.x, vel.y), 0.1), state.blobs[seat]];
      pen.save();
      pen.transform(size, 0, 0, size, x, y);
      if (shield > 0) disc(pen, 0, 0, 1.35, "#ffffff33");
      drawBlob(pen, SKINS[bot ? seat % SKINS.length : playerData[seat].skin], { x: vel.x / speed, y: vel.y / speed });
      pen.restore();
      Object.assign(pen, { font: "bold 13px system-ui", textAlign: "center", fillStyle: own > 0 && 2 * weight >= 3 * own ? "#ff8a8a" : "#dbe2f7" });
      pen.fillText(`\u2068${name}\u2069`, x, y + size + 16, 160);
    }
  }

  /**
   * @param {Frame<Morsel>} frame
   * @param {Camera} camera
   */
  #drawMap({ state: { side, bodies } }, { height }) {
    const pen = this.#pen;
    pen.transform(MAP / side, 0, 0, MAP / side, 12, height - MAP - (this.#match.watching ? 56 : 12));
    pen.fillStyle = "#0b1020cc";
    pen.fillRect(0, 0, side, side);
    bodies.forEach(({ pos, radius }, seat) => {
      const own = seat === this.#match.seat;
      if (radius > 0) disc(pen, pos.x, pos.y, radius + (own ? 3 : 0.8), own ? "#fff" : "#6b78a8");
    });
  }
}
