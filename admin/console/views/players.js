// People: their links, their ratings and their bans.

import { announce, ban, kick, unban } from "../actions.js";
import { get, path } from "../api.js";
import { h, isolated } from "../dom.js";
import { count, moment, percent, span } from "../format.js";
import { filters, lookUp, paged } from "../lists.js";
import { erase, exportPlayer, rename } from "../moderation.js";
import { badge, facts, grade, heading, link, quiet, section, table, toned } from "../parts.js";
import { setRating } from "../support.js";
import { matchList } from "./matches.js";

/** @import { Column } from "../parts.js" */
/** @import { Ban, Player, Sitter, View } from "../types.js" */

const LINKS = { webrtc: "WebRTC", websocket: "Relay", none: "None" };

/** @param {Sitter} s */
const grades = (s) => ({ rtt: grade(s.rtt_ms, 150, 300), loss: grade(s.loss, 0.03, 0.1), missed: grade(s.missed, 0.03, 0.1) });

/** @param {Sitter} s */
function quality(s) {
  const all = Object.values(grades(s));
  if (s.link === "none") return badge("away");
  return all.includes("bad") ? badge("poor", "bad") : all.includes("warn") ? badge("fair", "warn") : badge("good", "good");
}

/** @type {{who: Column<Sitter>, link: Column<Sitter>[], actions: Column<Sitter>}} */
export const SITTER = {
  who: ["Player", (s) => [link("player", s.id, s.name), h("small", { class: "id quiet" }, isolated(s.id))]],
  link: [
    ["Quality", quality],
    ["Link", (s) => LINKS[s.link]],
    ["Round trip", (s) => s.link !== "none" && toned(grades(s).rtt, span(s.rtt_ms)), "number"],
    ["Loss", (s) => s.link !== "none" && toned(grades(s).loss, percent(s.loss)), "number"],
    ["Missed inputs", (s) => s.link !== "none" && toned(grades(s).missed, percent(s.missed)), "number"],
  ],
  actions: ["Actions", (s) => [kick(s), ban(s)], "actions"],
};

/**
 * @param {string} [region]
 * @returns {Column<Sitter>[]}
 */
const seatIn = (region) => [["Room", (s) => link("room", s.room, "", region)], ["Pod", (s) => link("pod", s.pod, "", region)]];

/** @type {Column<Ban>[]} */
const BAN = [
  ["Reason", (b) => (b.reason ? isolated(b.reason) : quiet("None given")), "wide"],
  ["By", (b) => isolated(b.by)],
  ["Since", (b) => moment(b.at)],
  ["Until", (b) => (b.until ? moment(b.until) : "For ever")],
];

/** @type {View} */
export async function players({ query, pods, queues }) {
  const columns = [SITTER.who, ...seatIn(), ...SITTER.link, SITTER.actions];
  return [
    heading("Players", h("a", { href: "#find", class: "button" }, "Find one who has left"), lookUp("player"), announce({})),
    filters(query, {
      name: ["Name"],
      link: ["Link", Object.entries(LINKS)],
      queue: ["Queue", queues.map((q) => q.name)],
      pod: ["Pod", pods.map((p) => p.id)],
    }),
    await paged("players", Object.fromEntries(query), (s) => `${s.room} ${s.id}`, columns, "No such player is in a match."),
  ];
}

/** @type {View} */
export async function player({ query, queues }) {
  /** @type {Player} */
  const p = await get(path`players/${query.get("id") ?? ""}`);
  return [
    heading(["Player ", isolated(p.name || p.id), " ", badge(p.ban ? "banned" : p.state)],
      p.state !== "idle" && [announce({ player: p }), kick(p)], p.ban ? unban(p.id) : ban(p), rename(p), setRating(p, queues), exportPlayer(p), erase(p)),
    facts({
      Id: h("code", {}, isolated(p.id)), Queue: p.queue, Region: p.region, "No answer from": p.silent_regions && toned("warn", p.silent_regions.join(", ")),
      "Given name": p.given_name && isolated(p.given_name),
    }),
    p.ban && section("Ban", table([p.ban], (b) => b.player, BAN, "")),
    p.seat && section("Seat", table([p.seat], (s) => s.room, [...seatIn(p.region), ...SITTER.link], "")),
    section("Ratings", table([...p.ratings, ...(p.past_ratings ?? [])], (r) => `${r.queue} ${r.season}`, [
      ["Queue", (r) => (r.season ? [r.queue, quiet(`, season ${r.season}`)] : r.queue)],
      ["Score", (r) => count(r.mu - 3 * r.sigma), "number"],
      ["Skill", (r) => count(r.mu), "number"],
      ["Doubt", (r) => count(r.sigma), "number"],
      ["Matches", (r) => count(r.matches), "number"],
    ], "They have played no rated match.")),
    section("Finished matches", await matchList({ player: p.id, cursor: query.get("cursor") ?? "" })),
  ];
}

/** @type {View} */
export async function bans({ query }) {
  /** @type {Column<Ban>[]} */
  const columns = [["Player", (b) => link("player", b.player)], ...BAN, ["Actions", (b) => unban(b.player), "actions"]];
  return [heading("Bans", lookUp("player")), await paged("bans", Object.fromEntries(query), (b) => b.player, columns, "Nobody is banned.")];
}
