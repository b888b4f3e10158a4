// The card that a player sees when the rules have finished their seat, and the match goes on.

import { isLeader } from "./friends.js";
import { placeOf } from "./outcome.js";
import { byId, make } from "./page.js";

/** @import { Client, Result } from "../sdk/tickyard.js" */

/**
 * Makes the card work. Watch folds it into a chip, which opens it again.
 * @param {Client} client
 * @param {{again: (queue: string) => void, left: () => void}} actions
 */
export function setUpFinishedCard(client, { again, left }) {
  client.on("finished", (result) => {
    draw(client, result);
    setOpen(true);
  });
  client.on("party", () => client.match?.result && draw(client, client.match.result));
  client.on("match", (match) => {
    match.on("end", hide);
    if (!match.result) return hide();
    draw(client, match.result);
    setOpen(true);
  });
  byId("finished-watch").addEventListener("click", () => setOpen(false));
  byId("finished-chip").addEventListener("click", () => setOpen(true));
  byId("finished-again").addEventListener("click", () => client.match && again(client.match.queue));
  byId("finished-leave").addEventListener("click", () => {
    left();
    client.match?.leave();
  });
  // Otherwise the game would take the Space or the Enter that is meant for a button.
  byId("finished").addEventListener("keydown", (event) => event.stopPropagation());
}

/**
 * @param {Client} client
 * @param {Result} result
 */
function draw(client, result) {
  const [own] = result.standings;
  const figures = Object.entries({ points: own.points, ...own.figures });
  const mayQueue = isLeader(client) && !client.party?.queue;
  byId("finished-place").textContent = placeOf(result);
  byId("finished-chip").textContent = `#${own.rank}`;
  byId("finished-figures").replaceChildren(...figures.map(([name, value]) => make("div", {}, make("dt", {}, name), make("dd", {}, String(value)))));
  byId("finished-note").textContent = client.match?.rated ? "Leaving now costs you nothing. Ratings are worked out when the match ends." : "";
  byId("finished-again").hidden = !mayQueue;
  byId("finished-leave").hidden = mayQueue;
}

/**
 * The focus goes to the heading, since a player who is still hammering Space would press a button.
 * @param {boolean} open
 */
function setOpen(open) {
  byId("finished").hidden = !open;
  byId("finished-chip").hidden = open;
  if (!open) return;
  document.exitPointerLock?.();
  byId("finished-place").focus({ preventScroll: true });
}

function hide() {
  byId("finished").hidden = true;
  byId("finished-chip").hidden = true;
}
