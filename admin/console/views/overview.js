// The cluster at a glance: what is wrong, the totals, and how they came about.

import { announce } from "../actions.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { count, counted, percent, span } from "../format.js";
import { MAX_SERIES, graph } from "../graph.js";
import { grade, heading, section, toned } from "../parts.js";
import { regions, shownRegion, stateOf } from "../regions.js";
import { address } from "../route.js";
import { podTable, tickTime } from "./pods.js";
import { queueTable } from "./queues.js";

/** @import { Series } from "../graph.js" */
/** @import { Pod, Policy, Queue, Sample, View } from "../types.js" */

const MAX_PODS = 8;
/** How far back the graphs go, in ms. */
const HISTORY = 15 * 60_000;
/** As in the alert: with fewer players, the relay's share says nothing of the firewall. */
const RELAY_SHARE = 0.5, RELAY_PLAYERS = 20;

/** @type {Sample[]} */
let samples = [];

async function catchUp() {
  const known = samples;
  const { items } = await get("history", { after: known.at(-1)?.at ?? null });
  const all = [...known, ...items];
  samples = all.filter(({ at }) => Date.parse(all.at(-1).at) - Date.parse(at) <= HISTORY);
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} value
 */
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);

/** @type {View} */
export async function overview({ pods, queues }) {
  // The policy is in the records store, without which a region can still be seen.
  const [policy] = await Promise.all([regions.warning ? null : get("policy"), catchUp()]);
  const alive = pods.filter((p) => p.state !== "lost"), ready = alive.filter((p) => p.state === "ready");
  const players = sum(alive, (p) => p.players), relayed = sum(alive, (p) => p.relayed) / (players || 1);
  const manyRelayed = players >= RELAY_PLAYERS && relayed > RELAY_SHARE;
  const notable = [...pods].sort((a, b) => Number(a.state === "ready") - Number(b.state === "ready")).slice(0, MAX_PODS);
  return [
    heading(shownRegion() ? `Overview of ${shownRegion()}` : "Overview", announce({})),
    h("ul", { class: "concerns" }, concerns(pods, queues, policy, manyRelayed)),
    h("div", { class: "tiles", "data-key": "tiles" },
      tile("Players", count(players), "#players"),
      tile("Rooms", count(sum(alive, (p) => p.rooms)), "#rooms"),
      tile("Waiting", count(sum(queues, (q) => q.waiting)), "#queues"),
      tile("Pods ready", toned(grade(pods.length - ready.length, 1, pods.length), `${ready.length} of ${pods.length}`), "#pods"),
      tile("On the relay", toned(manyRelayed ? "bad" : "plain", percent(relayed)), "#players?link=websocket"),
      tile("Busiest pod's tick", tickTime(Math.max(0, ...alive.map((p) => p.tick_ms))), "#pods")),
    h("div", { class: "graphs", "data-key": "graphs" },
      graph("Players", samples, count, [["playing", (s) => s.players], ["on the relay", (s) => s.relayed], ["waiting", (s) => s.waiting]]),
      graph("Queue waits", samples, span, longestWaits(queues)),
      graph("Tick time", samples, span, [["busiest pod", (s) => s.tick_ms], ["worst lateness", (s) => s.lateness_ms]])),
    section("Pods", podTable(notable), pods.length > MAX_PODS && h("p", { class: "pager" }, h("a", { href: "#pods" }, `All ${pods.length} pods`))),
    section("Queues", queueTable(queues)),
  ];
}

/**
 * @param {string} title
 * @param {import("../dom.js").Child} value
 * @param {string} href
 */
const tile = (title, value, href) => h("a", { href }, h("span", {}, title), h("b", {}, value));

/**
 * The queues that have had the longest waits, in their usual order, so that each keeps its colour.
 * @param {Queue[]} queues
 * @returns {Series[]}
 */
function longestWaits(queues) {
  const peak = (/** @type {Queue} */ q) => Math.max(0, ...samples.map((s) => s.wait_ms[q.name] ?? 0));
  const shown = queues.map((q) => ({ q, peak: peak(q) })).sort((a, b) => b.peak - a.peak).slice(0, MAX_SERIES).map(({ q }) => q);
  return queues.filter((q) => shown.includes(q)).map(({ name }) => [name, (s) => s.wait_ms[name] ?? 0]);
}

/**
 * @param {Pod[]} pods
 * @param {Queue[]} queues
 * @param {Policy | null} policy
 * @param {boolean} manyRelayed
 */
function concerns(pods, queues, policy, manyRelayed) {
  const concern = (/** @type {string} */ tone, /** @type {string} */ href, /** @type {string} */ text) =>
    h("li", { class: tone, "data-key": href }, h("a", { href }, text));
  const inState = (/** @type {string} */ state) => pods.filter((p) => p.state === state).length;
  return [
    regions.warning && concern("bad", "#regions", "The records store does not answer. Matches go on, and their results wait for it."),
    regions.items.filter((r) => r.state !== "open" && r.state !== "unknown")
      .map((r) => concern(r.state === "closed" ? "warn" : "bad", "#regions", `Region ${r.name}: ${stateOf(r)}.`)),
    inState("ready") === 0 && concern("bad", "#pods", "No pod takes rooms, so no match can start."),
    ["lost", "overloaded"].map((state) => inState(state) > 0 && concern("bad", address("pods", { state }), `${counted(inState(state), "pod")} ${state}.`)),
    policy?.maintenance && concern("warn", "#moderation", "Maintenance is on, so nobody can queue."),
    manyRelayed && concern("warn", "#players?link=websocket", "Most players are on the relay. Check that the pods' UDP ports are open."),
    samples.at(-1)?.redis_aof_disabled && concern("warn", "#overview", "Redis has no append-only file, so a crash would lose ratings, bans and results. Set its appendonly to yes."),
    queues.map((q) => [
      q.unmet_seats > 0 && concern("bad", "#scaler", `No pod has room for the matches of ${q.name}, which need ${counted(q.unmet_seats, "seat")}.`),
      q.paused && concern("warn", "#queues", `The queue ${q.name} is paused, with ${counted(q.waiting, "player")} waiting.`),
    ]),
  ];
}
