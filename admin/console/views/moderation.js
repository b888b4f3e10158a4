// Players' reports, the operators' rules, and the erasures.

import { ban } from "../actions.js";
import { get, path } from "../api.js";
import { isolated } from "../dom.js";
import { count, moment } from "../format.js";
import { filters, paged } from "../lists.js";
import { dismissReport, editWords, rename, switchChat, switchMaintenance } from "../moderation.js";
import { badge, facts, heading, link, quiet, section, table } from "../parts.js";

/** @import { Column } from "../parts.js" */
/** @import { Erasure, Policy, Report, View } from "../types.js" */

/** @type {Column<Report>[]} */
const REPORT = [
  ["Report", (r) => link("report", r.id)],
  ["Made", (r) => moment(r.at)],
  ["About", (r) => link("player", r.reported.id, r.reported.name)],
  ["By", (r) => link("player", r.reporter.id, r.reporter.name)],
  ["Reason", (r) => (r.reason ? isolated(r.reason) : quiet("None given")), "wide"],
  ["Actions", (r) => [rename(r.reported), ban(r.reported), dismissReport(r.id)], "actions"],
];

/** @type {Column<Erasure>[]} */
const ERASURE = [
  ["Player", (e) => isolated(e.player)],
  ["By", (e) => isolated(e.by)],
  ["Asked", (e) => moment(e.at)],
  ["Finished", (e) => (e.finished_at ? moment(e.finished_at) : badge("not yet", "warn"))],
];

/** @type {View} */
export async function reports({ query }) {
  return [
    heading("Reports"),
    filters(query, { player: ["Reported player's id"] }),
    await paged("reports", Object.fromEntries(query), (r) => r.id, REPORT, "No such report is waiting."),
  ];
}

/** @type {View} */
export async function report({ query }) {
  /** @type {Report} */
  const r = await get(path`reports/${query.get("id") ?? ""}`);
  const lines = (r.chat ?? []).map((line, number) => ({ ...line, number }));
  return [
    heading(["Report ", isolated(r.id)]),
    table([r], () => r.id, REPORT.slice(1), ""),
    section("Chat that the reporter heard", table(lines, (line) => line.number, [
      ["Said", (line) => moment(line.at)],
      ["Player", (line) => (line.player ? link("player", line.player, line.name) : quiet(isolated(line.name)))],
      ["Text", (line) => isolated(line.text ?? ""), "wide"],
    ], "Nothing was said.")),
  ];
}

/** @type {View} */
export async function moderation({ query, queues }) {
  /** @type {Policy} */
  const policy = await get("policy");
  const switches = [
    { queue: "", off: policy.chat_off },
    ...queues.map(({ name }) => ({ queue: name, off: policy.chat_off_queues?.includes(name) ?? false })),
  ];
  return [
    heading("Moderation"),
    section("Maintenance", facts({ Message: policy.maintenance ? isolated(policy.maintenance) : "None: players can queue" }), switchMaintenance(policy)),
    section("Blocked words", facts({ Words: count(policy.words?.length ?? 0) }), editWords(policy)),
    section("Chat", table(switches, (s) => s.queue, [
      ["Where", (s) => s.queue || "Altogether"],
      ["State", (s) => (s.off || policy.chat_off ? badge("off", "warn") : badge("on", "good"))],
      ["Actions", (s) => switchChat(s.queue, s.off), "actions"],
    ], "")),
    section("Erasures", await paged("erasures", Object.fromEntries(query), (e) => e.player, ERASURE, "Nobody has been erased.")),
  ];
}
