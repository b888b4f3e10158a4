import { compile } from "./bundle.js";
import { TickyardError } from "./error.js";
import { Input } from "./input.js";
import { flatten, named, read, store } from "./layout.js";
import { instantiate } from "./wasi.js";

/** @import { Layout } from "./layout.js" */

const ABI = 1;
const MAX_PACKET = 1100;
const STATUSES = /** @type {const} */ (["predicted", "confirmed", "cancelled"]);

/** The links, as the WebAssembly numbers them. */
export const WEBSOCKET = 1;
export const WEBRTC = 2;

/**
 * Something that the game's Step emitted.
 * @typedef {object} GameEvent
 * @property {string} type The name of its Go type, as JavaScript would spell it.
 * @property {any} data
 * @property {"predicted" | "confirmed" | "cancelled"} status
 * @property {boolean} first Whether this is the first word of it: the time to show an effect.
 * @property {number} id The same when a predicted event is confirmed or cancelled.
 * @property {number} tick
 */

/**
 * @typedef {object} Stats
 * @property {"webrtc" | "websocket"} link The one that play relies on.
 * @property {number} ping The round trip to the room, in ms.
 * @property {number} margin How early inputs are meant to arrive, in ms.
 * @property {number} issued Inputs so far.
 * @property {number} applied
 * @property {number} missed
 * @property {number} snapshots
 * @property {number} snapshotBytes
 * @property {number} replays
 * @property {number} desyncs
 */

/** @typedef {{build: string, tickRate: number, frame: Layout, input: Layout, events: Layout[], commands: Layout[]}} Game */

/**
 * The Go predictor in a bundle's WebAssembly. Any method throws a
 * TickyardError with the code "crashed" if the Go side panics.
 */
export class Predictor {
  /** @type {Game} */
  game;
  input;

  #exports;
  #output;
  #buffer;
  #view = new DataView(new ArrayBuffer(0));
  #issued = 0;

  /**
   * @param {string} bundle
   * @param {string} build The room's build id.
   */
  static async load(bundle, build) {
    const predictor = new Predictor(await instantiate(await compile(bundle)));
    if (predictor.game.build === build) return predictor;
    throw new TickyardError(
      "wrong_build",
      `The game's files are of build ${predictor.game.build}, but the room runs ${build}. The server needs a new bundle.`,
    );
  }

  /** @param {Awaited<ReturnType<typeof instantiate>>} instance */
  constructor({ exports, output }) {
    this.#exports = exports;
    this.#output = output;
    this.#call("_initialize");
    const abi = this.#call("abi");
    if (abi !== ABI) {
      throw new TickyardError("wrong_build", `The game needs version ${abi} of the SDK's interface, not ${ABI}. Reload the page.`);
    }
    const at = this.#call("layout");
    const rest = new Uint8Array(this.#memory.buffer, at);
    this.game = JSON.parse(new TextDecoder().decode(rest.subarray(0, rest.indexOf(0))));
    this.input = new Input(this.game.input);
    this.#buffer = this.#call("buffer");
  }

  /**
   * @param {number} seat
   * @param {number} epoch
   */
  start(seat, epoch) {
    this.#call("start", seat, epoch);
  }

  /**
   * @param {number} now
   * @param {number} link
   * @param {ArrayBuffer} packet
   */
  receive(now, link, packet) {
    if (packet.byteLength > MAX_PACKET) return;
    this.#bytes(packet.byteLength).set(new Uint8Array(packet));
    this.#call("receive", now, link, packet.byteLength);
  }

  /**
   * Predicts up to now, and returns the packet to send, if there is one.
   * @param {number} now
   */
  update(now) {
    this.#bytes(MAX_PACKET).fill(0);
    this.input.write(this.#memory, this.#buffer);
    this.#call("set_input");
    const length = this.#call("update", now);
    if (length === 0) return null;
    const packet = this.#bytes(length).slice();
    const { issued } = this.stats(now);
    if (issued !== this.#issued) this.input.issued();
    this.#issued = issued;
    return { packet, links: this.#call("links") };
  }

  /**
   * @param {string} type
   * @param {object} fields
   */
  command(type, fields) {
    const layout = named(this.game.commands, type, "command of this game");
    this.#bytes(MAX_PACKET).fill(0);
    flatten(layout, fields, ({ size }, at, value) => store(this.#memory, this.#buffer + at, size, value));
    return this.#call("command", this.game.commands.indexOf(layout) + 1) !== 0;
  }

  /** @param {number} now */
  draw(now) {
    return this.#frame(this.#call("draw", now));
  }

  confirmed() {
    return this.#frame(this.#call("confirmed"));
  }

  /** Returns what has happened since the last call. */
  events() {
    /** @type {GameEvent[]} */
    const events = [];
    for (let at; (at = this.#call("next_notice")); ) {
      const memory = this.#memory;
      const layout = this.game.events[memory.getUint8(at + 10) - 1];
      events.push({
        type: layout.name,
        data: read(layout, memory, at + 16),
        status: STATUSES[memory.getUint8(at + 8) - 1],
        first: memory.getUint8(at + 9) !== 0,
        id: memory.getUint32(at, true),
        tick: memory.getUint32(at + 4, true),
      });
    }
    return events;
  }

  /**
   * @param {number} now
   * @returns {Stats}
   */
  stats(now) {
    const at = this.#call("stats", now);
    const [link, ping, margin, issued, applied, missed, snapshots, snapshotBytes, replays, desyncs] =
      new Float64Array(this.#memory.buffer, at, 10);
    return {
      link: link === WEBRTC ? "webrtc" : "websocket",
      ping, margin, issued, applied, missed, snapshots, snapshotBytes, replays, desyncs,
    };
  }

  /** @param {number} at */
  #frame(at) {
    return at ? read(this.game.frame, this.#memory, at) : null;
  }

  /** Memory may grow during any call, which empties the views made before. */
  get #memory() {
    const { buffer } = this.#exports.memory;
    if (this.#view.buffer !== buffer) this.#view = new DataView(buffer);
    return this.#view;
  }

  /** @param {number} length */
  #bytes(length) {
    return new Uint8Array(this.#memory.buffer, this.#buffer, length);
  }

  /**
   * @param {string} name
   * @param {number[]} args
   * @returns {number}
   */
  #call(name, ...args) {
    let result;
    try {
      result = this.#exports[name](...args);
    } catch (error) {
      const output = this.#output();
      const reason = output.match(/^(?:panic|fatal error): .*/m)?.[0] ?? error;
      throw new TickyardError("crashed", `The game crashed: ${reason}`, output || error);
    }
    const printed = this.#output();
    if (printed) console.log(printed.trimEnd()); // an author's println
    return result;
  }
}
