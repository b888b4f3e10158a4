import { Controls } from "../sdk/tickyard.js";
import { watchLink } from "./overlay.js";
import { byId } from "./page.js";

/** @import { Match, Stage } from "../sdk/tickyard.js" */

/**
 * Lends the stage to the game's own game.js until the match ends.
 * @param {Match} match
 */
export async function play(match) {
  const element = document.createElement("div");
  const over = new AbortController();
  watchLink(match);
  byId("stage").replaceChildren(element);
  match.on("end", () => {
    over.abort();
    element.remove();
  });

  /** @type {{start: (stage: Stage) => unknown}} */
  const game = await import(`${match.bundle}game.js`);
  if (typeof game.start !== "function") throw new Error("its game.js exports no function named start");
  if (!over.signal.aborted) await game.start({ match, element, Controls, signal: over.signal });
}
