import { drawBody, drawFace } from "./character.js";
import { MOODS } from "./icons.js";
import { FONT, GOLD, INK, TURN, disc, oval, ring, sheet, stroke } from "./paint.js";
import { PLAY, TEAMS, sideOf } from "./state.js";

/** @import { Frame } from "../../../web/sdk/tickyard.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Expression } from "./character.js" */
/** @import { Pen } from "./paint.js" */
/** @import { Bumper, State } from "../bumper.js" */

const EXTENT = 1.6; // of the body's picture, in radii
const CHEER_SECONDS = 1.8;
const WOBBLE_SECONDS = 0.35;

/** How one seat's player looks, which is more than the state says. Times are in seconds. */
export class Player {
  #seat;
  #own;
  #calm;
  /** @type {{expression: Expression, until: number}} */
  #feeling = { expression: "calm", until: 0 };
  #cheer = { mood: 0, at: -Infinity };
  #hitAt = -Infinity;
  /** @type {{camera: Camera, team: number, name: string, body: HTMLCanvasElement, label: HTMLCanvasElement} | undefined} */
  #pictures;

  /**
   * @param {number} seat
   * @param {boolean} own
   * @param {MediaQueryList} calm Matches if the player prefers less motion.
   */
  constructor(seat, own, calm) {
    this.#seat = seat;
    this.#own = own;
    this.#calm = calm;
  }

  /**
   * @param {Expression} expression
   * @param {number} now
   * @param {number} seconds
   */
  feel(expression, now, seconds) {
    this.#hitAt = now;
    if (now + seconds > this.#feeling.until) this.#feeling = { expression, until: now + seconds };
  }

  /**
   * @param {number} mood
   * @param {number} now
   */
  cheer(mood, now) {
    this.#cheer = { mood, at: now };
  }

  /**
   * Draws what lies on the turf: a shadow, and for our own player a ring that shows the kick's reach.
   * @param {Pen} pen
   * @param {Camera} camera
   * @param {State} state
   */
  drawGround(pen, camera, state) {
    const body = state.players[this.#seat];
    const { x, y } = camera.project(body.pos);
    const radius = body.radius * camera.scale;
    oval(pen, x + radius * 0.12, y + radius * 0.38, radius * 1.02, radius * 0.88, "#02101a55");
    if (!this.#own) return;
    const reach = radius + state.pitch.kickReach * camera.scale;
    const ready = state.recharge[this.#seat] === 0;
    disc(pen, x, y, reach, ready ? `${GOLD}33` : `${GOLD}14`);
    ring(pen, x, y, reach, Math.max(2, radius * 0.13), ready ? GOLD : `${GOLD}55`);
  }

  /**
   * @param {Pen} pen
   * @param {Camera} camera
   * @param {Frame<Bumper>} frame
   * @param {string} name
   * @param {number} now
   */
  drawBody(pen, camera, { state, seats }, name, now) {
    const { pos, radius } = state.players[this.#seat];
    const { away } = seats[this.#seat];
    const { body } = this.#picturesFor(camera, sideOf(seats[this.#seat]), name, radius);
    const at = camera.project(pos);
    const toBall = camera.toScreen({ x: state.ball.pos.x - pos.x, y: state.ball.pos.y - pos.y });
    const distance = Math.hypot(toBall.x, toBall.y) || 1;
    /** @type {Expression} */
    let expression = distance < 2.5 && state.phase === PLAY ? "keen" : "calm";
    if (now < this.#feeling.until) expression = this.#feeling.expression;
    if (away) expression = "asleep";

    const fading = Math.max(0, 1 - (now - this.#hitAt) / WOBBLE_SECONDS);
    const bounce = expression === "glad" ? 0.1 : 0.2 * fading;
    const squash = this.#calm.matches ? 0 : bounce * Math.sin(now * (expression === "glad" ? 14 : 38));
    pen.save();
    pen.globalAlpha = away ? 0.55 : 1;
    pen.translate(at.x, at.y);
    pen.scale(radius * camera.scale * (1 + squash), radius * camera.scale * (1 - squash));
    pen.drawImage(body, -EXTENT, -EXTENT, 2 * EXTENT, 2 * EXTENT);
    const blinking = (now + this.#seat * 1.37) % 4.1 < 0.12;
    drawFace(pen, expression, { x: toBall.x / distance, y: toBall.y / distance }, blinking);
    pen.restore();
  }

  /**
   * @param {Pen} pen
   * @param {Camera} camera
   * @param {Frame<Bumper>} frame
   * @param {string} name
   */
  drawName(pen, camera, { state, seats }, name) {
    const body = state.players[this.#seat];
    const { label } = this.#picturesFor(camera, sideOf(seats[this.#seat]), name, body.radius);
    const { x, y } = camera.project(body.pos);
    const { density } = camera;
    /** @type {(pixels: number) => number} Text between two device pixels would blur. */
    const snap = (pixels) => Math.round(pixels * density) / density;
    const [width, height] = [label.width / density, label.height / density];
    const left = Math.min(Math.max(x - width / 2, 0), camera.width - width);
    pen.drawImage(label, snap(left), snap(y + body.radius * camera.scale * 1.2), width, height);
  }

  /**
   * Draws what floats over the head: a cheer, or the pointer to our own player.
   * @param {Pen} pen
   * @param {Camera} camera
   * @param {State} state
   * @param {number} now
   */
  drawOverhead(pen, camera, state, now) {
    const body = state.players[this.#seat];
    const { x, y } = camera.project(body.pos);
    const radius = body.radius * camera.scale;
    const age = now - this.#cheer.at;
    if (age < CHEER_SECONDS) {
      const size = Math.max(radius, 15) * (this.#calm.matches ? 1 : Math.min(1, 0.3 + age * 7, (CHEER_SECONDS - age) * 8));
      drawBubble(pen, x, y - radius * 1.3, size, this.#cheer.mood);
    } else if (this.#own) {
      const bob = this.#calm.matches || state.phase === PLAY ? 0 : Math.abs(Math.sin(now * 5)) * radius * 0.6;
      drawPointer(pen, x, y - radius * 1.65 - bob, Math.max(radius * 0.42, 6));
    }
  }

  /**
   * @param {Camera} camera
   * @param {number} team
   * @param {string} name
   * @param {number} radius
   */
  #picturesFor(camera, team, name, radius) {
    const old = this.#pictures;
    if (old?.camera === camera && old.team === team && old.name === name) return old;
    const side = Math.ceil(2 * EXTENT * radius * camera.scale * camera.density * 1.5); // finer, as it is resampled
    const pen = sheet(side, side);
    pen.translate(side / 2, side / 2);
    pen.scale(side / 2 / EXTENT, side / 2 / EXTENT);
    drawBody(pen, this.#seat, TEAMS[team]);
    const size = Math.max(10, camera.scale * 0.32) * camera.density;
    return (this.#pictures = { camera, team, name, body: pen.canvas, label: paintLabel(name, size, this.#own) });
  }
}

/**
 * @param {string} name
 * @param {number} size Of the letters, in device pixels.
 * @param {boolean} own
 */
function paintLabel(name, size, own) {
  const font = `700 ${size}px ${FONT}`;
  const ruler = sheet(1, 1);
  ruler.font = font;
  // Cutting between code points would split a flag, or part a letter from its accents.
  const letters = Intl.Segmenter ? Array.from(new Intl.Segmenter().segment(name), ({ segment }) => segment) : [...name];
  let text = name;
  while (letters.length > 1 && ruler.measureText(text).width > 9 * size) {
    letters.pop();
    text = `\u2068${letters.join("")}…\u2069`; // isolated, so that the dots end a right-to-left name too
  }
  const pen = sheet(ruler.measureText(text).width + size, size * 1.5);
  const { width, height } = pen.canvas;
  pen.roundRect(0, 0, width, height, height / 2);
  pen.fillStyle = own ? GOLD : `${INK}88`;
  if (name) pen.fill();
  Object.assign(pen, { font, fillStyle: own ? INK : "white", textAlign: "center", textBaseline: "middle" });
  pen.fillText(text, width / 2, height * 0.54);
  return pen.canvas;
}

/** @type {(pen: Pen, x: number, y: number, size: number) => void} A triangle with its tip at (x, y). */
const drawPointer = (pen, x, y, size) => {
  pen.beginPath();
  pen.moveTo(x, y);
  pen.lineTo(x - size, y - size * 1.3);
  pen.lineTo(x + size, y - size * 1.3);
  pen.closePath();
  pen.fillStyle = GOLD;
  pen.fill();
  stroke(pen, size * 0.22, INK);
};

/** @type {(pen: Pen, x: number, y: number, size: number, mood: number) => void} */
const drawBubble = (pen, x, y, size, mood) => {
  pen.save();
  pen.translate(x, y);
  pen.scale(size / 20, size / 20);
  pen.beginPath();
  pen.arc(0, -27, 20, TURN / 4 + 0.35, TURN / 4 - 0.35);
  pen.lineTo(0, 0);
  pen.fillStyle = "white";
  pen.fill();
  pen.translate(0, -27);
  pen.scale(1.2, 1.2);
  MOODS[mood].draw(pen);
  pen.restore();
};
