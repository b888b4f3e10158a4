// The fleet, one pod, and what the scaler made of them.

import { drainOrUndrain } from "../actions.js";
import { get, path } from "../api.js";
import { h, isolated } from "../dom.js";
import { age, count, moment, span } from "../format.js";
import { filters, paged } from "../lists.js";
import { badge, facts, grade, heading, link, meter, quiet, section, table, toned } from "../parts.js";
import { address } from "../route.js";
import { roomList } from "./rooms.js";

/** @import { Column } from "../parts.js" */
/** @import { Decision, Page, Pod, View } from "../types.js" */

const STATES = ["ready", "overloaded", "draining", "drained", "lost"];
const NONE = "There are no such pods.";

/** @param {number} ms At 60 Hz a tick is due every 16.7. */
export const tickTime = (ms) => toned(grade(ms, 8, 16), span(ms));

/** @param {Pod} p */
const seats = (p) => meter(p.seats, p.max_players);

/** @type {Column<Pod>[]} */
const COLUMNS = [
  ["Pod", (p) => link("pod", p.id)],
  ["State", (p) => badge(p.state)],
  ["Seats", seats],
  ["Rooms", (p) => count(p.rooms), "number"],
  ["Players", (p) => count(p.players), "number"],
  ["On the relay", (p) => count(p.relayed), "number"],
  ["Tick", (p) => tickTime(p.tick_ms), "number"],
  ["Lateness", (p) => tickTime(p.lateness_ms), "number"],
  ["Age", (p) => age(p.age_s), "number"],
  ["Actions", drainOrUndrain, "actions"],
];

/** @param {Pod[]} some */
export const podTable = (some) => table(some, (p) => p.id, COLUMNS, "No pod has started.");

/** @type {View} */
export async function pods({ query }) {
  return [heading("Pods"), filters(query, { state: ["State", STATES] }), await paged("pods", Object.fromEntries(query), (p) => p.id, COLUMNS, NONE)];
}

/** @type {View} */
export async function pod({ query, pods: all }) {
  /** @type {Pod} */
  const p = await get(path`pods/${query.get("id") ?? ""}`);
  return [
    heading(["Pod ", isolated(p.id), " ", badge(p.state)], drainOrUndrain(p)),
    facts({
      "Seats": seats(p),
      "Players": h("a", { href: address("players", { pod: p.id }) }, count(p.players)),
      "On the relay": count(p.relayed),
      "Tick": tickTime(p.tick_ms),
      "Slowest tick": tickTime(p.slowest_ms),
      "Lateness": tickTime(p.lateness_ms),
      "Address": p.address,
      "Age": age(p.age_s),
      ...Object.fromEntries(Object.entries(p.builds).map(([game, build]) => [`Build of ${game}`, h("code", {}, build)])),
    }),
    section("Rooms", await roomList({ pod: p.id, cursor: query.get("cursor") ?? "" }, all)),
  ];
}

/** @type {View} */
export async function scaler() {
  /** @type {Page<Decision>} */
  const { items } = await get("scaler");
  return [
    heading("Scaler", items.length > 0 && quiet(`It last decided at ${moment(items[0].at)}.`)),
    table(items, (d) => d.since, [
      ["Since", (d) => moment(d.since)],
      ["Action", (d) => badge(d.action, d.error ? "bad" : d.action === "hold" ? "plain" : "good")],
      ["Reason", (d) => d.reason],
      ["Pods", (d) => d.replicas, "number"],
      ["Wanted", (d) => d.wanted, "number"],
      ["Why", (d) => [isolated(d.message), d.error && h("p", { class: "bad" }, isolated(d.error))], "wide"],
    ], "No scaler has run in this cluster."),
  ];
}
