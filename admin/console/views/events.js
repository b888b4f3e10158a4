// The cluster's events as they happen. The stream is open only while this page is, since
// admin serves few of them, and a browser has few connections to share among its tabs.

import { follow } from "../api.js";
import { h, isolated } from "../dom.js";
import { moment, sentence } from "../format.js";
import { filters } from "../lists.js";
import { badge, heading, link, quiet, table } from "../parts.js";
import { refresh } from "../route.js";

/** @import { ClusterEvent, View } from "../types.js" */

const MAX_EVENTS = 200;
/** In ms. */
const RETRY = 2000;
const GAP = "gap";
const TYPES = ["room", "room.started", "room.ended", "room.moved", "room.restored", "pod", "match", "admin"];

class Feed {
  /** @type {(ClusterEvent & {number: number})[]} Newest first. */
  events = [];
  /** @type {Feed["events"] | null} What is shown while somebody reads. */
  held = null;
  /** Why there is no stream, or empty while there is one. */
  trouble = "connecting";

  /**
   * @param {string} type
   * @param {AbortSignal} signal
   */
  async run(type, signal) {
    const on = { opened: () => { this.trouble = ""; refresh(); }, event: this.#add.bind(this) };
    while (!signal.aborted) {
      const why = await follow(type, signal, on).then(() => "the stream ended", (error) => error.message);
      if (!this.trouble) this.#add({ type: GAP, timestamp: new Date().toISOString(), data: { reason: "The stream broke, so events may be missing here." } });
      this.trouble = `${why}; trying again`;
      await new Promise((resolve) => setTimeout(resolve, RETRY));
    }
  }

  /** @param {ClusterEvent} event */
  #add(event) {
    this.events = [{ ...event, number: (this.events[0]?.number ?? 0) + 1 }, ...this.events.slice(0, MAX_EVENTS - 1)];
  }
}

/** @type {WeakMap<AbortSignal, Feed>} One for each visit. */
const feeds = new WeakMap();

/** @param {ClusterEvent} event */
function detail({ type, data }) {
  if (type === "admin.change") return [isolated(data.by), `: ${data.action} `, isolated(data.target ?? ""), ` (${data.status})`];
  if (type === "match.result") return link("match", data.id, "The result");
  return [data.to && ["To ", link("pod", data.to)], data.reason && isolated(data.reason)];
}

/** @type {View} */
export function events({ query, signal }) {
  const feed = feeds.get(signal) ?? new Feed();
  if (!feeds.has(signal)) feed.run(query.get("type") ?? "", signal);
  feeds.set(signal, feed);
  const hold = () => {
    feed.held = feed.held ? null : feed.events;
    refresh();
  };
  return [
    heading("Events", feed.trouble ? quiet(sentence(feed.trouble)) : badge("following", "good"), h("button", { onclick: hold }, feed.held ? "Go on" : "Hold still")),
    filters(query, { type: ["Type", TYPES] }),
    table(feed.held ?? feed.events, (e) => e.number, [
      ["Time", (e) => moment(e.timestamp)],
      ["Type", (e) => badge(e.type, e.type === GAP || e.type === "room.restored" ? "warn" : "plain")],
      ["Room", (e) => link("room", e.data.room)],
      ["Queue", (e) => e.data.queue],
      ["Pod", (e) => link("pod", e.data.pod)],
      ["Detail", detail, "wide"],
    ], "Nothing has happened since this page was opened."),
  ];
}
