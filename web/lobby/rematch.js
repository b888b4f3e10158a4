// The other players' requests for a rematch, on the screen after a match.

import { byId, isolated } from "./page.js";

/** @import { Client, Queue, Result } from "../sdk/tickyard.js" */

/** @type {{room: string, players: {name: string}[]}} */
let requests = { room: "", players: [] };

/**
 * @param {Client} client
 * @param {() => void} changed
 */
export function followRematch(client, changed) {
  client.on("rematch", (latest) => {
    requests = latest;
    changed();
  });
}

/**
 * @param {Result} result
 * @param {Queue | undefined} queue The result's, if it is known.
 */
export function showRematch(result, queue) {
  const [first, ...others] = requests.room === result.room && !byId("rematch").hidden ? requests.players : [];
  byId("rematch").textContent = first ? "Accept rematch" : "Rematch";
  const wants = others.length > 0 ? ` and ${others.length} more want` : " wants";
  const note = first ? [isolated(first.name), `${wants} a rematch.`, queue?.rated ? " It is not rated." : ""] : [];
  byId("rematch-note").replaceChildren(...note);
}
