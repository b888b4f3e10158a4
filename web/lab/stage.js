import { drawPawns } from "./pawns.js";
import { StandIn } from "./standin.js";

/** @import { Moment } from "./moment.js" */
/** @import { Run } from "./run.js" */
/** @import { Sheet } from "./sheet.js" */
/** @import { Start } from "./standin.js" */

/** Shows a run's moments through the game's own game.js, which it starts anew for each match, as the lobby does. */
export class Stage {
  #run;
  #bundle;
  #start;
  #sheet;
  /** @type {{match: StandIn<Moment>, key: unknown[], over: AbortController} | null} */
  #playing = null;

  /**
   * @param {Run} run
   * @param {{bundle: string, start: Start}} game
   * @param {Sheet} sheet The one that lies over the game.
   */
  constructor(run, { bundle, start }, sheet) {
    this.#run = run;
    this.#bundle = bundle;
    this.#start = start;
    this.#sheet = sheet;
  }

  /** @param {Moment} moment */
  async show(moment) {
    if (!moment.ready) return; // the last picture stays until the next match has one
    const key = [this.#run.history, this.#run.settings.driver, moment.match];
    if (this.#playing?.key.every((part, i) => part === key[i])) {
      this.#playing.match.moment = moment;
      return;
    }
    this.close();
    const over = new AbortController();
    const driven = this.#run.settings.driver !== "bot";
    const roster = moment.confirmed().seats.flatMap(({ taken, team }, seat) =>
      taken ? [{ seat, team, name: seat === 0 && driven ? "You" : `Bot ${seat + 1}`, bot: seat > 0 || !driven }] : []);
    const match = new StandIn(this.#run, { bundle: this.#bundle, room: "lab", queue: "lab", seat: 0, roster }, moment, over.signal);
    this.#playing = { match, key, over };
    await this.#play(match, over.signal);
  }

  /** Stops the game's view, and leaves its last picture. */
  close() {
    this.#playing?.over.abort();
    this.#playing = null;
  }

  /**
   * @param {StandIn<Moment>} match
   * @param {AbortSignal} signal
   */
  async #play(match, signal) {
    const { history, settings } = this.#run;
    const view = await match.play(this.#start, settings.driver !== "bot");
    // Asked for after the game's own, this frame comes after it too, when its camera has moved.
    const draw = () => {
      if (signal.aborted) return;
      requestAnimationFrame(draw);
      drawPawns(this.#sheet, history, match.moment, view?.project?.bind(view));
    };
    requestAnimationFrame(draw);
  }
}
