// Lists the bodies, joints and level of a frame. internal/engine/shapeview does the work, in the bundle's lab.wasm.

import { compile } from "./bundle.js";
import { TickyardError } from "./error.js";
import { Library } from "./library.js";

/** In the order of shapeview.Kind. */
const KINDS = /** @type {const} */ (["level", "static", "awake", "sleeping", "sensor", "one-way", "not stepped", "joint", "broken joint"]);
const ONE = 65536; // in q16.16

/** @typedef {{x: number, y: number}} Vec */
/** @typedef {typeof KINDS[number]} Kind */

/**
 * A convex piece of a body or of the level, or a joint, in the world's units.
 * @typedef {object} Shape
 * @property {Kind} kind
 * @property {Vec[]} points A joint has two for each end: the body's position, and then the anchor.
 * @property {number} radius A piece is all that is within this distance of its points.
 * @property {Vec | null} direction The side that a one-way piece blocks from, a circle's angle or a joint's axis.
 */

/**
 * The frame on screen and the room's newest, as they lie in the WebAssembly's memory.
 * @typedef {{drawn: ArrayBuffer, confirmed: ArrayBuffer}} FrameBytes
 */

/** Lists the shapes of one match. It has its own instance of the rules, so it cannot disturb the match. */
export class ShapeLister {
  #library;
  #frameAt;
  /** @type {Shape[]} */
  #level = [];

  /** @param {string} bundle */
  static async load(bundle) {
    const exported = WebAssembly.Module.exports(await compile(bundle, "lab.wasm"));
    if (!exported.some(({ name }) => name === "shapes_start")) {
      throw new TickyardError("wrong_build", "The game's bundle is older than the view. Build it again with this version of Tickyard.");
    }
    return new ShapeLister(await Library.load(bundle, "lab.wasm"));
  }

  /** @param {Library} library */
  constructor(library) {
    this.#library = library;
    this.#frameAt = library.call("shapes_start");
  }

  /** Whether gravity pulls toward lower y. */
  get yIsUp() {
    return this.#library.call("shapes_y_is_up") !== 0;
  }

  /**
   * Returns the level, then the bodies and then the joints.
   * @param {FrameBytes} frames
   */
  list({ drawn, confirmed }) {
    this.#write(confirmed);
    const levelChanged = this.#library.call("shapes_trace");
    if (levelChanged) this.#level = this.#read("shapes_level");
    this.#write(drawn);
    return this.#level.concat(this.#read("shapes_bodies"));
  }

  /** @param {ArrayBuffer} frame */
  #write(frame) {
    this.#library.bytes(this.#frameAt, frame.byteLength).set(new Uint8Array(frame));
  }

  /**
   * Calls an export that returns a list, and undoes shapeview.Encode.
   * @param {string} name
   * @returns {Shape[]}
   */
  #read(name) {
    let at = this.#library.call(name);
    const { memory } = this.#library;
    const integer = () => {
      const value = memory.getInt32(at, true);
      at += 4;
      return value;
    };
    const vector = () => ({ x: integer() / ONE, y: integer() / ONE });
    return Array.from({ length: integer() }, () => {
      const kind = KINDS[integer()];
      const radius = integer() / ONE;
      const direction = vector();
      const points = Array.from({ length: integer() }, vector);
      return { kind, radius, points, direction: direction.x || direction.y ? direction : null };
    });
  }
}
