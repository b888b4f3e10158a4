// What the lab shows at one tick. internal/engine/lab/scene.go is the truth.

import { readFrame } from "../sdk/frame.js";
import { read } from "../sdk/layout.js";

/** @import { Layout } from "../sdk/layout.js" */
/** @import { Game } from "../sdk/predictor.js" */
/** @import { Frame, GameEvent, Stats } from "../sdk/tickyard.js" */
/** @import { Truth } from "./masker.js" */

/** @typedef {{x: number, y: number}} Vec */
/** @typedef {{pos: Vec, size: Vec, radius: number}} Pawn With no radius and no size it is absent. */
/** @typedef {{mean: number, samples: number}} Recent */
/** @typedef {{tick: number, fate: number, replays: number, changed: boolean}} Key */
/** @typedef {{progress: number, bytes: number, up: boolean, lost: boolean}} Packet */

/**
 * @typedef {Record<"ticks" | "hash" | "issued" | "acked" | "missed" | "misconfirmed" | "corrections" | "snaps" | "replays"
 *   | "desyncs" | "inputDelay" | "margin" | "snapshotBytes" | "roomTick" | "clientTick" | "snapshotTick" | "inFlight", number>
 *   & {divergence: {now: number, avg: number, peak: number}, shown: Pawn, server: Pawn, ghost: Pawn}
 *   & {recentInputDelay?: Recent, recentMargin?: Recent}} Summary A bundle of the first release has no recent figures.
 */
/** @typedef {Summary & {keys: Key[], packets: Packet[], packetCount: number}} Scene */

/**
 * A moment as the worker sends it, with the Go values still as bytes. There are no frames before a match's first snapshot.
 * @typedef {{scene: ArrayBuffer, drawn: ArrayBuffer | null, confirmed: ArrayBuffer | null, events: GameEvent[], stats: Stats,
 *   truth: Truth | null}} Capture The room's own tick is kept only for a game with secrets.
 */

/** A key's fate, by its number. */
export const FATES = /** @type {const} */ (["unissued", "in-flight", "acked", "missed", "misconfirmed"]);

/** One tick of a run. Thousands are kept, so it holds the bulky parts as bytes and decodes them on demand. */
export class Moment {
  /** @type {Summary} */
  summary;
  /** @type {number} Counts the run's matches, from 0. */
  match;
  events;
  stats;
  truth;

  #capture;
  #layouts;

  /**
   * @param {Capture} capture
   * @param {{scene: Layout} & Pick<Game, "frame" | "visibility">} layouts
   * @param {Moment} [previous]
   */
  constructor(capture, layouts, previous) {
    this.#capture = capture;
    this.#layouts = layouts;
    this.events = capture.events;
    this.stats = capture.stats;
    this.truth = capture.truth;
    const { scene } = layouts;
    const brief = scene.kind === "struct" ? { ...scene, fields: scene.fields.filter(({ kind }) => kind !== "array") } : scene;
    this.summary = decode(brief, capture.scene);
    this.match = previous ? previous.match + Number(this.summary.roomTick <= previous.summary.roomTick) : 0;
  }

  /** Whether it has frames. */
  get ready() {
    return this.#capture.drawn !== null;
  }

  /** @returns {Scene} */
  scene() {
    return decode(this.#layouts.scene, this.#capture.scene);
  }

  /** @returns {Frame} */
  drawn() {
    return this.#frame(this.#capture.drawn);
  }

  /** @returns {Frame} */
  confirmed() {
    return this.#frame(this.#capture.confirmed);
  }

  /** Returns both frames undecoded, if it has them. */
  bytes() {
    const { drawn, confirmed } = this.#capture;
    return drawn && confirmed && { drawn, confirmed };
  }

  /** @type {(bytes: ArrayBuffer | null) => any} */
  #frame(bytes) {
    return bytes && readFrame(this.#layouts, new DataView(bytes), 0);
  }
}

/** @type {(layout: Layout, bytes: ArrayBuffer | null) => any} */
const decode = (layout, bytes) => bytes && read(layout, new DataView(bytes), 0);
