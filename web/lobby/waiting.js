// The screen between Play and the match.

import { titleOf } from "./games.js";
import { byId, showScreen } from "./page.js";
import { clock } from "./wording.js";

/** @import { Client, Queue } from "../sdk/tickyard.js" */

let since = 0;
/** @type {ReturnType<typeof setInterval> | undefined} */
let timer;

/**
 * @param {Client} client
 * @param {Queue | undefined} queue The one being waited in, if it is known.
 * @param {boolean} askedForRematch
 */
export function showWaiting(client, queue, askedForRematch) {
  const { status, queued, party } = client;
  if (timer === undefined) {
    since = performance.now();
    timer = setInterval(showTime, 250);
  }
  const [title, detail] = headline(client, queue, askedForRematch);
  byId("waiting-title").textContent = title;
  byId("waiting-detail").textContent = detail;
  byId("waiting-figures").hidden = !queued || Boolean(party?.queue || queued.rematch);
  byId("waiting-size").textContent = String(queued?.waiting ?? "");
  byId("waiting-estimate").textContent = queued?.estimate ? clock(queued.estimate) : "–";
  // Giving up a rated seat is a loss, which a click meant for the queue should not cost. A seat
  // that the player did not queue for may be rated too.
  const costly = status === "joining" && (queue?.rated ?? true);
  byId("cancel").hidden = costly || (status === "connecting" && party !== null);
  byId("cancel").textContent = party && queued ? "Cancel for everyone" : "Cancel";
  showTime();
  showScreen("waiting");
}

export function stopWaiting() {
  clearInterval(timer);
  timer = undefined;
}

function showTime() {
  byId("waiting-time").textContent = clock(performance.now() - since);
}

/**
 * @param {Client} client
 * @param {Queue | undefined} queue
 * @param {boolean} askedForRematch
 */
function headline({ status, queued, party, loading }, queue, askedForRematch) {
  if (loading) {
    const who = loading.waitingFor === 1 ? "1 player" : `${loading.waitingFor} players`;
    return ["Match found", `Waiting for ${who} to load. It starts within ${Math.ceil(loading.startsWithin / 1000)} s.`];
  }
  if (status === "joining") return ["Match found", "Taking your place…"];
  if (!queued) return ["Connecting…", "Waiting for the server to answer."];
  if (party?.queue) return ["Starting…", "Finding a server for your room."];
  if (queued.rematch) {
    const next = queue?.rated ? "you join the queue for a rated match. A rematch is not rated" : "you join the queue";
    return ["Waiting for a rematch…", `Unless everybody accepts soon, ${next}.`];
  }
  const place = `${party ? "Your party is" : "You are"} in the ${titleOf(queued.queue)} queue.`;
  return ["Looking for players…", `${askedForRematch ? "Not everybody has accepted a rematch. " : ""}${place} ${ruleOf(queue)}`];
}

/** @param {Queue | undefined} queue */
function ruleOf(queue) {
  if (queue?.paused) return "It is paused, so no match starts for now.";
  if (queue?.rated) return "Rivals are chosen by skill, for a rated match.";
  return queue?.bots ? "Bots will fill any empty seats." : "";
}
