import { paintArena } from "./arena.js";
import { Ball } from "./ball.js";
import { Camera } from "./camera.js";
import { Effects } from "./effects.js";
import { GOLD, sheet } from "./paint.js";
import { Player } from "./player.js";
import { BALL, TEAMS, WALL, sideOf, strengthOf } from "./state.js";

/** @import { Frame, GameEvent, Match } from "../../../web/sdk/tickyard.js" */
/** @import { Bump, Bumper, Goal, Kick } from "../bumper.js" */

/** The canvas, and all that is drawn on it. Times are in seconds. */
export class Scene {
  /** @type {Camera} */
  camera;

  #match;
  #pen = sheet(1, 1, { alpha: false });
  #arena = this.#pen.canvas;
  #fitted = "";
  #size;
  #players;
  #ball = new Ball();
  #effects;

  /**
   * @param {HTMLElement} element
   * @param {Match<Bumper>} match
   * @param {AbortSignal} signal
   */
  constructor(element, match, signal) {
    const calm = matchMedia("(prefers-reduced-motion: reduce)");
    const frame = match.confirmed();
    this.#match = match;
    this.#effects = new Effects(calm);
    this.#players = frame.seats.map((_, seat) => new Player(seat, seat === match.seat, calm));
    Object.assign(this.#pen.canvas.style, { position: "absolute", width: "100%", height: "100%" });
    element.append(this.#pen.canvas);

    this.#size = element.getBoundingClientRect();
    const observer = new ResizeObserver(([{ contentRect }]) => (this.#size = contentRect));
    observer.observe(element);
    signal.addEventListener("abort", () => observer.disconnect());
    this.camera = this.#fit(frame);
  }

  /**
   * @param {Frame<Bumper>} frame
   * @param {number} now
   */
  draw(frame, now) {
    const camera = (this.camera = this.#fit(frame));
    const pen = this.#pen;
    const { state } = frame;
    const { density, scale } = camera;
    // Whole pixels keep the arena a plain copy.
    const shake = this.#effects.offset(now);
    const [x, y] = [Math.round(shake.x * scale * density), Math.round(shake.y * scale * density)];
    pen.resetTransform();
    pen.drawImage(this.#arena, x, y);
    pen.setTransform(density, 0, 0, density, x, y);
    pen.lineJoin = pen.lineCap = "round";

    const seats = [...frame.seats.keys()].filter((seat) => frame.seats[seat].taken && state.players[seat].radius > 0);
    // Ours goes on top.
    seats.sort((a, b) => Number(a === this.#match.seat) - Number(b === this.#match.seat));
    for (const seat of seats) this.#players[seat].drawGround(pen, camera, state);
    this.#ball.drawGround(pen, camera, state.ball, now);
    // In a scrum, faces matter more than names, and the ball most of all.
    for (const seat of seats) this.#players[seat].drawName(pen, camera, frame, this.#nameOf(seat));
    for (const seat of seats) this.#players[seat].drawBody(pen, camera, frame, this.#nameOf(seat), now);
    this.#effects.draw(pen, camera, now);
    for (const seat of seats) this.#players[seat].drawOverhead(pen, camera, state, now);
    this.#ball.drawBody(pen, camera, state.ball);
  }

  /**
   * @param {GameEvent<Bumper>} event
   * @param {Frame<Bumper>} frame The last one drawn.
   * @param {number} now
   */
  show({ type, data }, frame, now) {
    if (type === "kick") this.#kick(data, frame, now);
    if (type === "bump") this.#bump(data, now);
    if (type === "goal") this.#goal(data, frame, now);
    if (type === "cheered") this.#players[data.seat].cheer(data.mood, now);
  }

  /** @param {number} seat */
  #nameOf(seat) {
    return this.#match.roster.find((occupant) => occupant.seat === seat)?.name ?? "";
  }

  /** @type {(kick: Kick, frame: Frame<Bumper>, now: number) => void} */
  #kick({ seat, hit, at }, { seats, state }, now) {
    const { light, main } = TEAMS[sideOf(seats[seat])];
    const { pos, radius } = state.players[seat];
    this.#players[seat].feel("fierce", now, 0.3);
    this.#effects.add("wave", pos, now, { colours: [light], reach: radius + state.pitch.kickReach + 0.2, life: 0.25 });
    if (!hit) return;
    this.#ball.tint = main;
    this.#effects.add("spark", at, now, { colours: ["white", GOLD, light], reach: 1.7, life: 0.45, count: 14 });
    if (seat === this.#match.seat) this.#effects.shake(0.06, now);
  }

  /** @type {(bump: Bump, now: number) => void} */
  #bump({ a, b, at, force }, now) {
    const strength = strengthOf(force);
    const look = { colours: ["white", "#c8fff0"], reach: 0.5 + strength, life: 0.35, count: 3 + Math.round(6 * strength) };
    this.#effects.add("spark", at, now, look);
    if (a === WALL || b === WALL) this.#effects.add("wave", at, now, { colours: ["#ffffff99"], reach: 0.4 + strength, life: 0.3 });
    if (a === BALL || b === BALL) return;
    for (const seat of [a, b]) this.#players[seat]?.feel("hurt", now, 0.2 + 0.25 * strength);
  }

  /** @type {(goal: Goal, frame: Frame<Bumper>, now: number) => void} */
  #goal({ team }, { seats, state }, now) {
    const { light, main } = TEAMS[team];
    const mouth = { x: state.pitch.half.x * (team === 0 ? 1 : -1), y: 0 };
    this.#effects.add("wave", mouth, now, { colours: [light], reach: 9, life: 0.8 });
    this.#effects.add("confetti", mouth, now, { colours: [main, light, "white", GOLD], reach: 15, life: 2.4, count: 170 });
    this.#effects.shake(0.22, now);
    this.#ball.tint = "#ffffff";
    seats.forEach((seat, i) => this.#players[i].feel(sideOf(seat) === team ? "glad" : "sad", now, 2.4));
  }

  /**
   * Returns the camera for the window as it is now, repainting the arena if that has changed.
   * @param {Frame<Bumper>} frame
   */
  #fit({ state, seats }) {
    const [width, height] = [Math.max(this.#size.width, 64), Math.max(this.#size.height, 64)];
    const fitted = `${width} ${height} ${devicePixelRatio}`;
    if (fitted === this.#fitted) return this.camera;
    this.#fitted = fitted;
    const camera = new Camera(state.pitch, width, height, sideOf(seats[this.#match.seat]));
    this.#arena = paintArena(state.pitch, camera);
    Object.assign(this.#pen.canvas, { width: this.#arena.width, height: this.#arena.height });
    return camera;
  }
}
