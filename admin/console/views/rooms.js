// The matches that are being played.

import { announce, close, createMatch, move } from "../actions.js";
import { get, path } from "../api.js";
import { h, isolated } from "../dom.js";
import { age, count } from "../format.js";
import { filters, lookUp, paged } from "../lists.js";
import { badge, facts, heading, link, section, table } from "../parts.js";
import { addressIn, shownRegion } from "../regions.js";
import { standings } from "./matches.js";
import { SITTER } from "./players.js";

/** @import { Column } from "../parts.js" */
/** @import { Pod, Room, RoomDetail, View } from "../types.js" */

/**
 * @param {Record<string, string>} query
 * @param {Pod[]} pods
 */
export function roomList(query, pods) {
  /** @type {Column<Room>[]} */
  const columns = [
    ["Room", (r) => link("room", r.id)],
    ["State", (r) => badge(r.state)],
    ["Queue", (r) => r.queue],
    ["Pod", (r) => link("pod", r.pod)],
    ["Players", (r) => r.players, "number"],
    ["Away", (r) => r.away, "number"],
    ["Bots", (r) => r.bots, "number"],
    ["Age", (r) => age(r.age_s), "number"],
    ["Actions", (r) => [move(r, pods), close(r)], "actions"],
  ];
  return paged("rooms", query, (r) => r.id, columns, "There are no such rooms.");
}

/** @type {View} */
export async function rooms({ query, pods, queues }) {
  return [
    heading("Rooms", lookUp("room"), createMatch(queues)),
    filters(query, {
      queue: ["Queue", queues.map((q) => q.name)],
      game: ["Game", [...new Set(queues.map((q) => q.game))]],
      pod: ["Pod", pods.map((p) => p.id)],
    }),
    await roomList(Object.fromEntries(query), pods),
  ];
}

/** @type {View} */
export async function room({ query, pods }) {
  /** @type {RoomDetail} */
  const r = await get(path`rooms/${query.get("id") ?? ""}`);
  if (r.region && r.region !== (shownRegion() ?? r.region)) location.replace(addressIn(r.region, location.hash));
  const playing = r.state !== "ended";
  const watch = r.watch_url && h("a", { class: "button", href: r.watch_url, target: "_blank", rel: "noreferrer" }, "Watch");
  return [
    heading(["Room ", isolated(r.id), " ", badge(r.state)], watch, playing && announce({ room: r.id }), move(r, pods), close(r)),
    facts({
      "Queue": r.rated ? `${r.queue}, rated` : r.queue,
      "Game": r.game,
      "Region": r.region,
      "Pod": link("pod", r.pod),
      "Age": age(r.age_s),
      "Tick": count(r.tick),
      "Bots": r.bots,
      "Restores": r.restores,
      "Build": h("code", {}, r.build),
      "Options": r.options && h("code", {}, isolated(JSON.stringify(r.options))),
      "Ended because": r.reason && isolated(r.reason),
    }),
    playing && section("Players", table(r.seats, (s) => s.id, [
      SITTER.who, ["Seat", (s) => s.seat, "number"], ["Team", (s) => s.team, "number"], ...SITTER.link, SITTER.actions,
    ], "No person has a seat.")),
    r.result && section("Result", standings(r.result)),
  ];
}
