import { Controls } from "../sdk/tickyard.js";
import { byId } from "./page.js";

/** @import { Match, Stage } from "../sdk/tickyard.js" */

const SHOW_LINK_EVERY = 500;

/**
 * Lends the stage to the game's own game.js until the match ends.
 * @param {Match} match
 */
export async function play(match) {
  const element = document.createElement("div");
  const over = new AbortController();
  const timer = setInterval(() => showLink(match), SHOW_LINK_EVERY);
  showLink(match);
  byId("stage").replaceChildren(element);
  match.on("end", () => {
    clearInterval(timer);
    over.abort();
    element.remove();
  });

  /** @type {{start: (stage: Stage) => void | Promise<void>}} */
  const game = await import(`${match.bundle}game.js`);
  if (typeof game.start !== "function") throw new Error("its game.js exports no function named start");
  if (!over.signal.aborted) await game.start({ match, element, Controls, signal: over.signal });
}

/** @param {Match} match */
function showLink(match) {
  const { link, ping } = match.stats();
  byId("link").dataset.link = link;
  byId("link-name").textContent = link === "webrtc" ? "WebRTC" : "WebSocket";
  byId("ping").textContent = `${Math.round(ping)} ms`;
}
