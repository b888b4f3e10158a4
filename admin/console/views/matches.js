// The results of finished matches.

import { createMatch } from "../actions.js";
import { get, path } from "../api.js";
import { isolated } from "../dom.js";
import { count, moment, percent, span } from "../format.js";
import { filters, lookUp, paged, withRegion } from "../lists.js";
import { badge, facts, heading, link, quiet, section, table } from "../parts.js";
import { voidMatch } from "../support.js";

/** @import { Column } from "../parts.js" */
/** @import { Result, Standing, View } from "../types.js" */

const MAX_NAMED = 4;

/** @param {Standing} s */
const name = (s) => (s.player ? link("player", s.player, s.name) : quiet(isolated(s.name)));

/** @param {Result} result */
const ranked = (result) => [...result.standings, ...(result.finishers ?? [])].sort((a, b) => a.rank - b.rank);

/** @param {Result} result */
function people(result) {
  const all = ranked(result).filter((s) => !s.bot);
  return [all.slice(0, MAX_NAMED).map((s, i) => [i > 0 && ", ", name(s)]), all.length > MAX_NAMED && quiet(` and ${all.length - MAX_NAMED} more`)];
}

/** @type {Column<Result>[]} */
const COLUMNS = [
  ["Match", (r) => link("match", r.id)],
  ["Ended", (r) => moment(r.ended_at)],
  ["Queue", (r) => [isolated(r.queue), r.rated && ", rated", r.voided && [" ", badge("void", "bad")]]],
  ["People, best first", people, "wide"],
];

/** @param {Record<string, string>} query */
export const matchList = (query) => paged("matches", query, (r) => r.id, withRegion(COLUMNS, ""), "No such result is kept.");

/** @param {Result} result */
export function standings(result) {
  return table(ranked(result), (s) => s.seat, [
    ["Player", (s) => [name(s), " ", s.bot && badge("bot"), s.left && badge("left", "warn")]],
    ["Rank", (s) => s.rank, "number"],
    ["Team", (s) => s.team, "number"],
    ["Points", (s) => count(s.points), "number"],
    ["Rating", (s) => s.rating && `${count(s.rating.before.score)} → ${count(s.rating.after.score)}`, "number"],
    ["Link", ({ connection: c }) => c && (c.link === "webrtc" ? "WebRTC" : "Relay")],
    ["Round trip", ({ connection: c }) => c && `${span(c.rtt_ms)}, worst ${span(c.worst_rtt_ms)}`, "number"],
    ["Loss", ({ connection: c }) => c && percent(c.loss), "number"],
    ["Missed", ({ connection: c }) => c && percent(c.missed), "number"],
    ["Figures", (s) => isolated(Object.entries(s.figures ?? {}).map((figure) => figure.join(" ")).join(", ")), "wide"],
  ], "Nobody finished.");
}

/** @type {View} */
export async function matches({ query, queues }) {
  return [
    heading("Finished matches", lookUp("match"), createMatch(queues)),
    filters(query, { queue: ["Queue", queues.map((q) => q.name)], player: ["Player's id"] }),
    await matchList(Object.fromEntries(query)),
  ];
}

/** @type {View} */
export async function match({ query }) {
  /** @type {Result} */
  const r = await get(path`matches/${query.get("id") ?? ""}`);
  return [
    heading(["Match ", isolated(r.id), r.voided && [" ", badge("void", "bad")]], voidMatch(r)),
    facts({
      Queue: isolated(r.queue), Game: isolated(r.game), Rated: r.rated ? "Yes" : "No", Ended: moment(r.ended_at), Ticks: count(r.ticks),
      Region: r.region && isolated(r.region), Pod: r.pod && isolated(r.pod),
    }),
    section("Standings", standings(r)),
  ];
}
