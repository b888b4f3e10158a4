// Runs a game's own game.js in an element of a page.

import { Controls } from "./controls.js";
import { TickyardError } from "./error.js";
import { loadGameModule, startGameModule } from "./gamemodule.js";
import { IdleControls } from "./idle.js";
import { showOverlay } from "./overlay.js";

/** @import { Client } from "./client.js" */
/** @import { Match } from "./match.js" */

/**
 * @typedef {object} MountOptions
 * @property {"closed" | "open" | "none"} [overlay] How the network's figures begin in each match. The ` key opens and closes them.
 * @property {boolean} [shapes] True draws the physics shapes over the game.
 */

const OVERLAYS = ["closed", "open", "none"];

/**
 * Shows the client's present match, and each later one, in an element.
 * @param {Client} client
 * @param {HTMLElement} element
 * @param {MountOptions} options
 * @param {(error: TickyardError) => void} failed
 * @returns {() => void} Stops.
 */
export function mount(client, element, { overlay = "closed", shapes = false }, failed) {
  if (typeof element?.append !== "function") throw new TypeError(`mount() needs an element to show the game in, not ${element}.`);
  if (!OVERLAYS.includes(overlay)) throw new TypeError(`The overlay must be one of "${OVERLAYS.join('", "')}", not ${overlay}.`);
  // This is for the browser's console, and for dev, which queues the player again after an edit.
  Object.assign(globalThis, { tickyard: /** @type {any} */ (globalThis).tickyard ?? client });

  let showing = new AbortController();
  /** @param {Match} match */
  const show = async (match) => {
    const own = new AbortController();
    showing = own;
    match.on("end", () => own.abort());
    const stage = addStage(element, own.signal);
    if (overlay !== "none") showOverlay(match, element, overlay === "open", own.signal);
    try {
      const view = await startGame(match, stage, own.signal);
      // The match plays on even if the debug view cannot be downloaded.
      if (shapes && !own.signal.aborted) match.showShapes(stage, view).catch(console.error);
    } catch (error) {
      console.error(error);
      if (!own.signal.aborted) failed(startFailure(error)); // Otherwise the player has moved on.
    }
  };
  const stopShowing = client.on("match", show);
  const stopLoading = client.on("load", ({ bundle, waitUntil }) => waitUntil(loadGameModule(bundle)));
  if (client.match) show(client.match);
  return () => {
    stopShowing();
    stopLoading();
    showing.abort();
  };
}

/**
 * Adds an empty element that fills another, for one match.
 * @param {HTMLElement} element
 * @param {AbortSignal} signal Removes it.
 */
function addStage(element, signal) {
  if (getComputedStyle(element).position === "static") element.style.position = "relative";
  const stage = document.createElement("div");
  Object.assign(stage.style, { position: "absolute", inset: "0", overflow: "hidden", isolation: "isolate" });
  element.append(stage);
  signal.addEventListener("abort", () => stage.remove());
  return stage;
}

/**
 * @param {Match} match
 * @param {HTMLElement} element
 * @param {AbortSignal} signal
 */
async function startGame(match, element, signal) {
  const game = await loadGameModule(match.bundle);
  if (signal.aborted) return;
  if (element.clientHeight === 0) console.warn("Tickyard: the element that the game is mounted in is hidden or has no height, so the game cannot be seen.");
  return startGameModule(game, { match, element, Controls: match.watching ? IdleControls : Controls, signal }, !match.watching);
}

/** @param {unknown} cause */
function startFailure(cause) {
  const why = cause instanceof Error ? cause.message : cause;
  const advice = "Reload the page to try again. The browser's console says where its game.js failed.";
  return new TickyardError("start_failed", `The game did not start: ${why}. ${advice}`, cause);
}
