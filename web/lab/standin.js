import { byId } from "../lobby/page.js";
import { wantsShapes } from "../lobby/query.js";
import { Emitter } from "../sdk/emitter.js";
import { loadGameModule, startGameModule } from "../sdk/gamemodule.js";
import { IdleControls } from "../sdk/idle.js";
import { Controls } from "../sdk/tickyard.js";

/** @import { MatchEvents } from "../sdk/match.js" */
/** @import { Game } from "../sdk/predictor.js" */
/** @import { FrameBytes } from "../sdk/shapes.js" */
/** @import { Frame, Match, Occupant, Stage, Stats, View } from "../sdk/tickyard.js" */

/** @typedef {(stage: Stage, driven: boolean) => Promise<View | void>} Start */
/** @typedef {{drawn(): Frame, confirmed(): Frame, bytes(): FrameBytes | null, stats: Stats}} Picture */

/**
 * What plays in place of a room: a run of the lab, or a replay, which takes no orders.
 * @typedef {object} Source
 * @property {Game} game
 * @property {Emitter<MatchEvents>} events
 * @property {Match["setInput"]} [setInput]
 * @property {Match["command"]} [command]
 * @property {() => void} [restart]
 */

/**
 * Returns a function that starts a bundle's game.js, once that has loaded its assets.
 * @param {string} bundle Its whole URL, which ends in a slash.
 * @returns {Promise<Start>}
 */
export async function importStart(bundle) {
  const game = await loadGameModule(bundle);
  return (stage, driven) => startGameModule(game, stage, driven);
}

/**
 * What a game's game.js takes for a Match. Its frames are those of whichever moment it is given.
 * @template {Picture} Moment
 */
export class StandIn {
  seat;
  room;
  queue;
  rated = false;
  watching;
  watchable = false;
  result = null;
  game;
  bundle;
  tickRate;
  snapshotRate;
  constants;
  names;
  roster;
  /** One that has frames. */
  moment;

  #source;
  #signal;
  #follow;
  /** @type {Emitter<MatchEvents>} */
  #events = new Emitter();

  /**
   * @param {Source} source
   * @param {{bundle: string, room: string, queue: string, seat: number, roster: Occupant[], follow?: Match["follow"]}} facts
   *   With `follow`, it is a spectator's view.
   * @param {Moment} moment
   * @param {AbortSignal} signal Ends the match.
   */
  constructor(source, { bundle, room, queue, seat, roster, follow }, moment, signal) {
    this.#source = source;
    this.#signal = signal;
    this.#follow = follow;
    this.watching = Boolean(follow);
    this.seat = seat;
    this.room = room;
    this.queue = queue;
    this.game = source.game.game;
    this.bundle = bundle;
    this.tickRate = source.game.tickRate;
    this.snapshotRate = snapshotRateOf(this.tickRate);
    this.constants = source.game.constants ?? {};
    this.names = source.game.names ?? {};
    this.roster = roster;
    this.moment = moment;

    for (const type of /** @type {const} */ (["input", "event", "restored"])) {
      signal.addEventListener("abort", source.events.on(type, (value) => this.#events.emit(type, value)));
    }
    signal.addEventListener("abort", () => this.#events.emit("end", undefined));
  }

  /**
   * Lends the page's #game to the game's own code, in place of any view before.
   * @param {Start} start
   * @param {boolean} driven Whether a person has the controls.
   */
  async play(start, driven) {
    const element = document.createElement("div");
    byId("game").replaceChildren(element);
    /** @type {Pick<Match, keyof Match>} */
    const alike = this;
    const view = await start({ match: /** @type {Match} */ (alike), element, signal: this.#signal, Controls: driven ? Controls : IdleControls }, driven);
    if (wantsShapes()) this.showShapes(element, view).catch(console.error);
    return view;
  }

  /** @param {Occupant[]} roster */
  reseat(roster) {
    this.roster = roster;
    this.#events.emit("roster", roster);
  }

  /** @type {Emitter<MatchEvents>["on"]} */
  on(type, listener) {
    return this.#events.on(type, listener);
  }

  frame() {
    return this.moment.drawn();
  }

  confirmed() {
    return this.moment.confirmed();
  }

  /** @param {string} name */
  async loadLevel(name) {
    return (await import("../sdk/level.js")).loadLevel(this.bundle, name);
  }

  /** @type {Match["showShapes"]} */
  async showShapes(element, view) {
    const { showShapes } = await import("../sdk/shapeview.js");
    showShapes({ bundle: this.bundle, frames: () => this.moment.bytes(), signal: this.#signal }, element, view);
  }

  /** @param {object} fields */
  setInput(fields) {
    this.#source.setInput?.(fields);
  }

  /** @param {string} type */
  command(type, fields = {}) {
    return this.#source.command?.(type, fields) ?? false;
  }

  stats() {
    return { ...this.moment.stats };
  }

  /** @param {string} text */
  async say(text) {
    this.#events.emit("said", { from: this.roster[0], text });
  }

  /** @param {string} text */
  async sayToTeam(text) {
    this.#events.emit("said", { from: this.roster[0], text, teamOnly: true });
  }

  /** @param {number} seat */
  follow(seat) {
    if (!this.#follow) throw new RangeError("The lab follows its first player.");
    this.#follow(seat);
  }

  leave() {
    this.#source.restart?.();
  }
}

/**
 * As netcode.SnapshotRate has it.
 * @param {number} tickRate
 */
function snapshotRateOf(tickRate) {
  for (let rate = 30; rate >= 10; rate--) if (tickRate % rate === 0) return rate;
  return tickRate;
}
