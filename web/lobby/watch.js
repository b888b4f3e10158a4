// Watching a match, and inviting others to.

import { byId, make } from "./page.js";

/** @import { Match } from "../sdk/tickyard.js" */

/** @param {string} room */
export function watchAddress(room) {
  return new URL(`?watch=${encodeURIComponent(room)}`, location.href).href;
}

/**
 * Lets a spectator choose whom to follow, and moves on when that player leaves.
 * @param {Match} match
 */
export function setUpSeatMenu(match) {
  const choice = /** @type {HTMLSelectElement} */ (byId("follow"));
  byId("match").classList.toggle("watching", match.watching);
  if (!match.watching) return;
  const list = () => {
    const { roster } = match;
    if (roster.length > 0 && !roster.some(({ seat }) => seat === match.seat)) return match.follow(roster[0].seat);
    choice.replaceChildren(...roster.map(({ seat, name, bot }) => (
      make("option", { value: String(seat), selected: seat === match.seat }, `\u2068${name}\u2069${bot ? " (bot)" : ""}`)
    )));
  };
  choice.onchange = () => match.follow(Number(choice.value));
  choice.onkeydown = (event) => event.stopPropagation(); // Otherwise the game would take the arrow keys.
  match.on("roster", list);
  list();
}
