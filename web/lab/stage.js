import { byId } from "../lobby/page.js";
import { IdleControls } from "../lobby/idle.js";
import { Controls } from "../sdk/tickyard.js";
import { drawPawns } from "./pawns.js";
import { StandIn } from "./standin.js";

/** @import { Match, Stage as Lent, View } from "../sdk/tickyard.js" */
/** @import { Moment } from "./moment.js" */
/** @import { Run } from "./run.js" */
/** @import { Sheet } from "./sheet.js" */

/** @typedef {(stage: Lent) => View | void | Promise<View | void>} Start */

/** Shows a run's moments through the game's own game.js, which it starts anew for each match, as the lobby does. */
export class Stage {
  #run;
  #bundle;
  #start;
  #sheet;
  /** @type {{match: StandIn, key: unknown[], over: AbortController} | null} */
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
    const match = new StandIn(this.#run, this.#bundle, moment, over.signal);
    this.#playing = { match, key, over };
    await this.#play(match, over.signal);
  }

  /** Stops the game's view, and leaves its last picture. */
  close() {
    this.#playing?.over.abort();
    this.#playing = null;
  }

  /**
   * @param {StandIn} match
   * @param {AbortSignal} signal
   */
  async #play(match, signal) {
    const { history, settings } = this.#run;
    const element = document.createElement("div");
    byId("game").replaceChildren(element);
    /** @type {Pick<Match, keyof Match>} */
    const alike = match;
    const view = await this.#start({
      match: /** @type {Match} */ (alike), element, signal, Controls: settings.driver === "bot" ? IdleControls : Controls,
    });
    // Asked for after the game's own, this frame comes after it too, when its camera has moved.
    const draw = () => {
      if (signal.aborted) return;
      requestAnimationFrame(draw);
      drawPawns(this.#sheet, history, match.moment, view?.project?.bind(view));
    };
    requestAnimationFrame(draw);
  }
}
