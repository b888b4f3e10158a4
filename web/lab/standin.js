import { Emitter } from "../sdk/emitter.js";

/** @import { MatchEvents } from "../sdk/match.js" */
/** @import { Moment } from "./moment.js" */
/** @import { Run } from "./run.js" */

/** What a game's game.js takes for a Match. Its frames are those of whichever moment it is given. */
export class StandIn {
  seat = 0;
  room = "lab";
  queue = "lab";
  rated = false;
  watching = false;
  watchable = false;
  game;
  bundle;
  tickRate;
  snapshotRate;
  roster;
  /** One that has frames. */
  moment;

  #run;
  /** @type {Emitter<MatchEvents>} */
  #events = new Emitter();

  /**
   * @param {Run} run
   * @param {string} bundle
   * @param {Moment} moment
   * @param {AbortSignal} signal Ends the match.
   */
  constructor(run, bundle, moment, signal) {
    this.#run = run;
    this.game = run.game.game;
    this.bundle = bundle;
    this.tickRate = run.game.tickRate;
    this.snapshotRate = snapshotRateOf(this.tickRate);
    this.moment = moment;
    const driven = run.settings.driver !== "bot";
    this.roster = moment.confirmed().seats.flatMap(({ taken, team }, seat) =>
      taken ? [{ seat, team, name: seat === 0 && driven ? "You" : `Bot ${seat + 1}`, bot: seat > 0 || !driven }] : []);

    for (const type of /** @type {const} */ (["input", "event"])) {
      signal.addEventListener("abort", run.events.on(type, (value) => this.#events.emit(type, value)));
    }
    signal.addEventListener("abort", () => this.#events.emit("end", undefined));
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

  /** @param {object} fields */
  setInput(fields) {
    this.#run.setInput(fields);
  }

  /** @param {string} type */
  command(type, fields = {}) {
    return this.#run.command(type, fields);
  }

  stats() {
    return { ...this.moment.stats };
  }

  /** @param {string} text */
  async say(text) {
    this.#events.emit("said", { from: this.roster[0], text });
  }

  follow() {
    throw new RangeError("The lab follows its first player.");
  }

  leave() {
    this.#run.restart();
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
