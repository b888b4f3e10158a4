// Leaderboards, and players who have left.

import { get, getAll, path } from "../api.js";
import { h, isolated } from "../dom.js";
import { count, moment } from "../format.js";
import { filters, paged } from "../lists.js";
import { heading, link, section, table } from "../parts.js";
import { address, addressWith } from "../route.js";
import { endSeason } from "../support.js";

/** @import { Column } from "../parts.js" */
/** @import { View } from "../types.js" */
/** @typedef {{queue: string, name: string, ended_at?: string}} Season The one that is being played has no name. */

/** How many of a leaderboard's places a page shows. */
const PLACES = 50;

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
  /** @type {Season[]} */
  const all = [...queues.filter((q) => q.rated).map((q) => ({ queue: q.name, name: "" })), ...await getAll("seasons")];
  const shown = all.find((s) => s.queue === query.get("queue") && s.name === (query.get("season") ?? "")) ?? all[0];
  return [
    heading("Seasons"),
    table(all, (s) => `${s.queue} ${s.name}`, [
      ["Queue", (s) => s.queue],
      ["Season", (s) => h("a", { href: address("seasons", { queue: s.queue, season: s.name }) }, s.name || "Being played")],
      ["Ended", (s) => s.ended_at && moment(s.ended_at)],
      ["Actions", (s) => !s.name && endSeason(s.queue), "actions"],
    ], "No queue is rated."),
    shown && await leaderboard(shown, Number(query.get("offset"))),
  ];
}

/**
 * @param {Season} season
 * @param {number} offset
 */
async function leaderboard({ queue, name }, offset) {
  const board = await get(path`queues/${queue}/leaderboard`, { season: name, offset: String(offset), limit: String(PLACES) });
  const to = (/** @type {string} */ text, /** @type {number} */ at) => h("a", { href: addressWith({ offset: String(at) }), "data-key": text }, text);
  return section(name ? `Leaderboard of ${queue}, season ${name}` : `Leaderboard of ${queue}`, [
    table(board.items, (r) => r.id, RANKED, "Nobody has a rating yet."),
    board.total > PLACES && h("nav", { class: "pager", "aria-label": "More of the leaderboard" },
      offset > 0 && to("Previous", Math.max(0, offset - PLACES)), offset + PLACES < board.total && to("Next", offset + PLACES)),
  ]);
}
