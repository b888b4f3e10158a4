// Leaderboards, and players who have left.

import { get, getAll, path } from "../api.js";
import { h, isolated } from "../dom.js";
import { count } from "../format.js";
import { filters, paged } from "../lists.js";
import { heading, link, section, table } from "../parts.js";
import { address } from "../route.js";
import { endSeason } from "../support.js";

/** @import { Column } from "../parts.js" */
/** @import { View } from "../types.js" */

/** @type {Column<{player: string, name: string, queue: string, match?: string}>[]} */
const SIGHTING = [
  ["Player", (s) => [link("player", s.player, s.name), h("small", { class: "id quiet" }, isolated(s.player))]],
  ["Queue", (s) => isolated(s.queue)],
  ["Found in", (s) => (s.match ? link("match", s.match) : "The ratings")],
];

/** @type {Column<{rank: number, id: string, name: string, score: number, matches: number}>[]} */
const RANKED = [
  ["Rank", (r) => r.rank, "number"],
  ["Player", (r) => link("player", r.id, r.name), "wide"],
  ["Score", (r) => count(r.score), "number"],
  ["Matches", (r) => count(r.matches), "number"],
];

/** @type {View} */
export async function find({ query }) {
  return [
    heading("Find a player who has left"),
    filters(query, { name: ["Name"] }),
    query.get("name") && await paged("names", Object.fromEntries(query), (s) => s.player, SIGHTING, "No rating or kept result has that name."),
  ];
}

/** @type {View} */
export async function seasons({ query, queues }) {
  /** @type {{queue: string, name: string}[]} */
  const all = [...queues.filter((q) => q.rated).map((q) => ({ queue: q.name, name: "" })), ...await getAll("seasons")];
  const shown = all.find((s) => s.queue === query.get("queue") && s.name === (query.get("season") ?? "")) ?? all[0];
  const board = shown && await get(path`queues/${shown.queue}/leaderboard`, { season: shown.name });
  return [
    heading("Seasons"),
    table(all, (s) => `${s.queue} ${s.name}`, [
      ["Queue", (s) => s.queue],
      ["Season", (s) => h("a", { href: address("seasons", { queue: s.queue, season: s.name }) }, s.name || "Being played")],
      ["Actions", (s) => !s.name && endSeason(s.queue), "actions"],
    ], "No queue is rated."),
    shown && section(`The best of ${shown.queue} ${shown.name}`, table(board.items, (r) => r.id, RANKED, "Nobody has a rating yet.")),
  ];
}
