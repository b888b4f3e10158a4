// All of the game's regions, side by side.

import { closeOrOpen } from "../actions.js";
import { h, isolated } from "../dom.js";
import { age, count, sentence } from "../format.js";
import { badge, heading, meter, quiet, table } from "../parts.js";
import { addressIn, regions as known, stateOf } from "../regions.js";

/** @import { Column, Tone } from "../parts.js" */
/** @import { Region, RegionLoad, View } from "../types.js" */

/** @type {Record<Region["state"], Tone>} */
const TONES = { open: "good", closed: "warn", full: "warn", not_answering: "bad", never_seen: "bad", unlisted: "bad", unknown: "plain" };

/**
 * @param {string} title
 * @param {keyof RegionLoad} figure
 * @returns {Column<Region>}
 */
const loadColumn = (title, figure) => [title, ({ load }) => load && count(load[figure]), "number"];

/** @type {Column<Region>[]} */
const COLUMNS = [
  ["Region", (r) => [h("a", { href: addressIn(r.name, "#overview") }, isolated(r.name)), r.own && quiet(" (this console's)")]],
  ["State", (r) => [badge(stateOf(r), TONES[r.state]), r.silent_s !== undefined && quiet(` for ${age(r.silent_s)}`)]],
  ["Seats", ({ load }) => load && meter(load.used_seats, load.seats)],
  loadColumn("Pods", "pods"),
  loadColumn("Rooms", "rooms"),
  loadColumn("Players", "players"),
  loadColumn("Waiting", "waiting"),
  ["Address", (r) => r.url && h("code", {}, r.url)],
  ["Actions", (r) => closeOrOpen(r, known.items), "actions"],
];

/** @type {View} */
export const regions = () => [
  heading("Regions"),
  known.warning && h("p", { class: "problem", "data-key": "warning" }, isolated(sentence(known.warning))),
  table(known.items, (r) => r.name, COLUMNS, "This cluster has no regions."),
];
