import { Camera } from "./camera.js";
import { drawArm, drawDoll, drawNames, drawTag } from "./doll.js";
import { Effects } from "./effects.js";
import { CREAM, GOLD, SPARK, oval } from "./paint.js";
import { CLOTHS, dollsOf, nameOf } from "./state.js";
import { drawToy } from "./toy.js";
import { paintWorkshop } from "./workshop.js";

/** @import { Frame, Match } from "../../../web/sdk/tickyard.js" */
/** @import { Cue } from "./cues.js" */
/** @import { Look } from "./effects.js" */
/** @import { Pen } from "./paint.js" */
/** @import { Body, Brawl, Ledge, State } from "../brawl.js" */

/** @satisfies {Record<string, Look>} */
const LOOKS = {
  dust: { kind: "fluff", colours: ["#f3d3a577"], reach: 0.7, size: 0.14, life: 18, count: 6 },
  wave: { kind: "wave", colours: [CREAM], reach: 1.1, size: 0.16, life: 14, count: 1 },
  stars: { kind: "stars", colours: [GOLD, CREAM], reach: 1.7, size: 0.2, life: 24, count: 6 },
  stuffing: { kind: "fluff", colours: ["white", CREAM], reach: 1.4, size: 0.17, life: 36, count: 9 },
};

/** The canvas, and all that is drawn on it. Its only clock is the tick of the frame. */
export class Scene {
  /** @type {Camera} */
  camera;

  #match;
  #pen = /** @type {Pen} */ (document.createElement("canvas").getContext("2d", { alpha: false }));
  #workshop = this.#pen.canvas;
  #fitted = "";
  #size;
  #effects = new Effects();
  /** The tick at which each doll was last hit, threw and landed. */
  #moments;

  /**
   * @param {HTMLElement} element
   * @param {Match<Brawl>} match
   * @param {AbortSignal} signal
   */
  constructor(element, match, signal) {
    const { state } = match.confirmed();
    this.#match = match;
    this.#moments = state.dolls.map(() => ({ hit: -Infinity, thrown: -Infinity, landed: -Infinity }));
    Object.assign(this.#pen.canvas.style, { position: "absolute", width: "100%", height: "100%" });
    element.append(this.#pen.canvas);

    this.#size = element.getBoundingClientRect();
    const observer = new ResizeObserver(([{ contentRect }]) => (this.#size = contentRect));
    observer.observe(element);
    signal.addEventListener("abort", () => observer.disconnect());
    this.camera = this.#fit(state);
  }

  /** @param {Frame<Brawl>} frame */
  draw({ state, tick }) {
    const camera = (this.camera = this.#fit(state));
    const pen = this.#pen;
    const own = this.#match.seat;
    camera.follow(state.bodies[own].pos);
    pen.resetTransform();
    // Whole pixels keep the workshop a plain copy.
    pen.drawImage(this.#workshop, Math.round(camera.project({ x: 0, y: 0 }).x * camera.density - this.#workshop.width / 2), 0);
    pen.lineJoin = pen.lineCap = "round";

    /** @type {(since: number, ticks: number) => number} */
    const fade = (since, ticks) => (tick < since ? 0 : Math.max(0, 1 - (tick - since) / ticks));
    const figures = dollsOf(state)
      .sort((a, b) => Number(a === own) - Number(b === own)) // ours goes on top
      .map((seat) => {
        const { hit, thrown, landed } = this.#moments[seat];
        return { seat, body: state.bodies[seat], doll: state.dolls[seat], hurt: fade(hit, 20), swing: fade(thrown, 14), squash: fade(landed, 9) };
      });

    for (const { body, doll } of figures) if (doll.ghost === 0) this.#drawShadow(body, state.ledges);
    for (const body of state.itemBodies) this.#drawShadow(body, state.ledges);
    for (const figure of figures) drawDoll(pen, camera, figure, tick);
    state.items.forEach((item, i) => drawToy(pen, camera, state.itemBodies[i], item, tick));
    for (const figure of figures) drawArm(pen, camera, figure);
    this.#effects.draw(pen, camera, tick);
    for (const figure of figures) drawTag(pen, camera, figure, figure.seat === own);
    drawNames(pen, camera, figures.map(({ seat, body }) => ({ body, name: nameOf(this.#match, seat), own: seat === own })).reverse());
  }

  /**
   * @param {Cue} event
   * @param {Frame<Brawl>} frame The last one drawn.
   */
  show({ type, data }, { state, tick }) {
    /** @type {(look: Look) => void} */
    const burst = (look) => this.#effects.add(look, "at" in data ? data.at : state.bodies[data.seat].pos, tick);
    if (type === "hit" || type === "thrown" || type === "landed") this.#moments[data.seat][type] = tick;
    if (type === "bounced" || type === "jumped" || type === "landed") burst(LOOKS.dust);
    if (type === "respawned") burst({ ...LOOKS.stars, colours: ["#d7f3ff"] });
    if (type === "hit") [LOOKS.wave, LOOKS.stuffing, LOOKS.stars].forEach(burst);
    if (type === "zapped") this.#effects.addBolt(data.from, data.to, tick);
    if (type === "zapped" && data.victim) {
      this.#moments[data.victim - 1].hit = tick;
      this.#effects.add({ ...LOOKS.stars, colours: [SPARK, "white"] }, data.to, tick);
    }
    if (type === "knockedOut") {
      const { main, yarn } = CLOTHS[data.seat];
      burst({ ...LOOKS.wave, colours: [main], reach: 3, size: 0.3, life: 24 });
      burst({ ...LOOKS.stuffing, colours: ["white", CREAM, main, "white", yarn], reach: 3.4, size: 0.26, life: 60, count: 30 });
    }
  }

  /**
   * Shades the ledge under a body, which shows where it will land.
   * @param {Body} body
   * @param {Ledge[]} ledges
   */
  #drawShadow({ pos }, ledges) {
    const tops = ledges.filter(({ left, right, top }) => pos.x > left + 0.3 && pos.x < right - 0.3 && top < pos.y).map(({ top }) => top);
    if (tops.length === 0) return;
    const y = Math.max(...tops);
    this.camera.place(this.#pen, { x: pos.x, y });
    oval(this.#pen, 0, 0.08, 0.55 / (1 + (pos.y - y) / 5), 0.07, "#3a1a1a66");
  }

  /**
   * Returns the camera for the window as it is now, repainting the workshop if that has changed.
   * @param {State} state
   */
  #fit({ ledges }) {
    const [width, height] = [Math.max(this.#size.width, 64), Math.max(this.#size.height, 64)];
    const fitted = `${width} ${height} ${devicePixelRatio}`;
    if (fitted === this.#fitted) return this.camera;
    this.#fitted = fitted;
    const camera = new Camera(width, height);
    this.#workshop = paintWorkshop(ledges, camera);
    Object.assign(this.#pen.canvas, { width: Math.round(width * camera.density), height: this.#workshop.height });
    return camera;
  }
}
