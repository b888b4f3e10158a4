// Keeps the page that the address names up to date, and says so when it cannot.

import { Problem, get, getAll } from "./api.js";
import { byId, h, isolated, patch } from "./dom.js";
import { moment, sentence } from "./format.js";
import { heading } from "./parts.js";
import { isRegional, ownRegion, refreshRegions, regions as known } from "./regions.js";
import { here } from "./route.js";
import { audit } from "./views/audit.js";
import { events } from "./views/events.js";
import { match, matches } from "./views/matches.js";
import { moderation, report, reports } from "./views/moderation.js";
import { overview } from "./views/overview.js";
import { bans, player, players } from "./views/players.js";
import { pod, pods, scaler } from "./views/pods.js";
import { queues } from "./views/queues.js";
import { regions } from "./views/regions.js";
import { room, rooms } from "./views/rooms.js";
import { find, seasons } from "./views/support.js";

/** @import { Child } from "./dom.js" */

/** @type {Map<string, import("./types.js").View>} */
const VIEWS = new Map(Object.entries({
  regions, overview, pods, pod, rooms, room, queues, players, player, matches, match, bans, reports, report, moderation, find, seasons, scaler, events, audit,
}));

// In ms. A refresh that was slow earns a longer rest, so that an open console cannot keep Redis busy.
const MIN_REST = 1000, MAX_REST = 8000, REST_FACTOR = 5;

/** @type {Record<number, string>} By a problem's status. */
const CAUSES = { 0: "Admin cannot be reached.", 503: "Admin cannot reach Redis.", 504: "The region does not answer." };

export class Live {
  #visit = new AbortController();
  /** Counts refreshes, so that one that has been overtaken shows nothing. */
  #turn = 0;
  #timer = 0;
  /** When the figures on the page were fetched, or 0 if it has none. */
  #shownAt = 0;
  #refused;

  /** @param {() => void} refused Called when the token no longer works. */
  constructor(refused) {
    this.#refused = refused;
  }

  /** Shows the page that the address names, and moves the focus to it. */
  async open() {
    const { page } = here();
    for (const tab of document.querySelectorAll("header nav a")) {
      tab.ariaCurrent = [page, `${page}s`, `${page}es`].some((name) => tab.getAttribute("href") === `#${name}`) ? "page" : null;
    }
    document.title = `${page} · Tickyard console`;
    this.#shownAt = 0;
    byId("view").replaceChildren();
    this.#show(heading("Loading…"));
    byId("view").querySelector("h1")?.focus();
    await this.revisit();
  }

  /** Follows a change to the address's query. */
  async revisit() {
    this.#visit.abort();
    this.#visit = new AbortController();
    await this.refresh();
  }

  stop() {
    this.#visit.abort();
    this.#turn++;
    clearTimeout(this.#timer);
    byId("view").replaceChildren();
  }

  async refresh() {
    if (this.#visit.signal.aborted) return;
    clearTimeout(this.#timer);
    const turn = ++this.#turn, began = Date.now();
    let rest = MIN_REST;
    try {
      const content = await this.#load();
      if (turn !== this.#turn) return;
      this.#show(content);
      this.#shownAt = began;
      this.#report(null);
      rest = Math.min(MAX_REST, Math.max(MIN_REST, REST_FACTOR * (Date.now() - began)));
    } catch (error) {
      if (turn !== this.#turn) return;
      if (error instanceof Problem && error.status === 401) return this.#refused();
      if (!this.#shownAt) this.#show(heading("No figures"));
      this.#report(/** @type {Error} */ (error));
      if (!(error instanceof Problem)) reportError(error);
    }
    if (!document.hidden) this.#timer = setTimeout(() => this.refresh(), rest);
  }

  /** @returns {Promise<Child>} */
  async #load() {
    const { page, query } = here(), { signal } = this.#visit;
    // A cluster with no regions is asked for them only once for each page.
    if (known.items.length > 0 || !this.#shownAt) await refreshRegions();
    try {
      // The other pages must work while the region that is selected does not.
      const [allPods, allQueues] = await Promise.all(isRegional(page) ? [getAll("pods"), get("queues")] : [[], get("queues", { region: ownRegion() })]);
      const view = VIEWS.get(page);
      if (!view) throw new Problem(404, "the console has no such page");
      return await view({ query, signal, pods: allPods, queues: allQueues.items });
    } catch (error) {
      if (!(error instanceof Problem && [400, 404, 422].includes(error.status))) throw error;
      return [heading("Not found"), h("p", { class: "none" }, isolated(sentence(error.message)))];
    }
  }

  /** @param {Child} content */
  #show(content) {
    patch(byId("view"), content);
  }

  /** @param {Error | null} error */
  #report(error) {
    byId("console").classList.toggle("stale", error !== null);
    patch(byId("pulse"), error ? "Stale" : "Live");
    const status = error instanceof Problem ? error.status : -1;
    const cause = CAUSES[status] ?? "This page cannot be refreshed.";
    patch(byId("outage"), error && [
      h("strong", {}, cause),
      this.#shownAt > 0 && ` These figures are stale: they are from ${moment(this.#shownAt)}.`,
      " Running matches need only their pods. Trying again…",
      // It changes with each try, which a screen reader should not keep announcing.
      h("small", { "aria-live": "off" }, isolated(sentence(error.message))),
    ]);
  }
}
