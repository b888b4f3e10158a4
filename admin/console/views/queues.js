// Where players wait.

import { createMatch, pauseOrResume } from "../actions.js";
import { h } from "../dom.js";
import { count, span } from "../format.js";
import { badge, grade, heading, table, toned } from "../parts.js";
import { address } from "../route.js";

/** @import { Queue, View } from "../types.js" */

/** @param {Queue} q */
function rules(q) {
  const size = q.arena ? `arena of ${q.max_players}` : `${q.teams} × ${q.team_size}`;
  return [size, q.rated && "rated", q.bots && "bots"].filter(Boolean).join(", ");
}

/** @param {Queue[]} some */
export function queueTable(some) {
  return table(some, (q) => q.name, [
    ["Queue", (q) => h("a", { href: address("rooms", { queue: q.name }) }, q.name)],
    ["State", (q) => badge(q.paused ? "paused" : "open")],
    ["Game", (q) => q.game],
    ["Matches", rules],
    ["Waiting", (q) => count(q.waiting), "number"],
    ["Usual wait", (q) => toned(grade(q.wait_ms, 30_000, 60_000), span(q.wait_ms)), "number"],
    ["Unmet seats", (q) => toned(q.unmet_seats ? "bad" : "plain", count(q.unmet_seats)), "number"],
    ["Actions", pauseOrResume, "actions"],
  ], "There are no queues until a matchmaker has run.");
}

/** @type {View} */
export const queues = (visit) => [heading("Queues", createMatch(visit.queues)), queueTable(visit.queues)];
