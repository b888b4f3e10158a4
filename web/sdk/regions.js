import { sampleLatency } from "./latency.js";

/** @import { Sample } from "./latency.js" */
/** @import { RegionList } from "./lookup.js" */

// All of these are in ms. The Go client has the same timings.

/** The best region is picked this long after measuring began, at the latest. */
const DECIDE_WITHIN = 900;
/** A party's request waits for every region until this long after measuring began. */
const GATHER_WITHIN = 1000;
/** Older measurements are taken again when a request needs them. */
const STALE_AFTER = 300_000;
const STALE_WITH_GAPS_AFTER = 60_000;
/** Nothing makes them be taken more often than this. */
const MEASURE_AT_MOST_EVERY = 10_000;

/**
 * One of a game's regions, as this player finds it.
 * @typedef {object} Region
 * @property {string} name
 * @property {string} url
 * @property {number | null} latency The round trip in ms, or null if it is not known.
 * @property {boolean} open Whether it takes new matches.
 * @property {boolean | null} reachable Whether it answers, or null until that is known.
 */

/**
 * @typedef {object} Listener
 * @property {(answeredBy: string | undefined) => void} listed A gateway has given the list, and named its own region.
 * @property {() => void} changed
 * @property {() => void} decided `best` can be trusted, or there is no list to wait for.
 * @property {() => void} gathered `gathering` has ended.
 */

/** A game's regions, the round trip to each, and which of them is the best. A game may have none. */
export class Regions {
  /** @type {Region[]} It is replaced on each change, and never altered. */
  list = [];
  /** @type {string | null} The region that the player has chosen by hand. */
  preferred;
  /** Whether a gateway has given the list. Until then it is empty, or is that of the last visit. */
  confirmed = false;
  /** Whether the list is being fetched. */
  loading = false;
  /** Whether the first measurement of this list has yet to show which region is best. */
  deciding = false;
  /** Whether the first measurement of this list is still worth waiting for, to hear of the far regions. */
  gathering = false;

  #listener;
  /** @type {{startedAt: number, finished: boolean} | null} The latest. Samples of earlier ones are ignored. */
  #measurement = null;
  /** @type {ReturnType<typeof setTimeout>[]} */
  #deadlines = [];

  /**
   * @param {string | null} preferred
   * @param {Listener} listener
   */
  constructor(preferred, listener) {
    this.preferred = preferred;
    this.#listener = listener;
  }

  /** @param {string | null | undefined} name */
  find(name) {
    return this.list.find((region) => region.name === name);
  }

  get measuring() {
    return this.#measurement?.finished === false;
  }

  /** The name of the region that the player has chosen, unless there is no such region or it does not answer. */
  get usablePreference() {
    const preferred = this.find(this.preferred);
    return preferred && preferred.reachable !== false ? preferred.name : undefined;
  }

  /** The player's own choice if it is open, or else the nearest region that is. */
  get best() {
    const preferred = this.find(this.usablePreference);
    if (preferred?.open) return preferred;
    const usable = this.list.filter(({ open, latency }) => open && latency !== null);
    return usable.sort((a, b) => Number(a.latency) - Number(b.latency)).at(0);
  }

  /** The round trips by region, as a request carries them. */
  get latencies() {
    const known = this.list.flatMap(({ name, latency }) => (latency === null ? [] : [/** @type {const} */ ([name, latency])]));
    return known.length > 0 ? Object.fromEntries(known) : undefined;
  }

  /**
   * Waits for a gateway's list. If that does not come, the list stays as it is.
   * @param {Promise<RegionList | null>} listing
   */
  async load(listing) {
    this.loading = true;
    const answer = await listing.catch(() => null);
    this.loading = false;
    if (answer) {
      this.confirmed = true;
      this.adopt(answer.items);
      this.#listener.listed(answer.region);
    }
    if (!this.deciding) this.#listener.decided();
  }

  /**
   * Takes a list and measures it, unless it has the same regions as the present one.
   * @param {{name: string, url: string, open?: boolean}[]} items
   */
  adopt(items) {
    if (addresses(items) === addresses(this.list)) return;
    this.list = items.map(({ name, url, open = true }) => ({ name, url, latency: null, open, reachable: null }));
    this.deciding = items.length > 0;
    this.gathering = this.deciding;
    this.#measurement = null;
    this.#deadlines.forEach(clearTimeout);
    if (this.deciding) {
      this.#deadlines = [setTimeout(() => this.#decide(), DECIDE_WITHIN), setTimeout(() => this.#stopGathering(), GATHER_WITHIN)];
      this.#measure();
    }
    this.#listener.changed();
  }

  /** Measures again in the background if the round trips are stale. */
  refreshIfStale() {
    const known = this.list.filter(({ latency }) => latency !== null).length;
    if (known === 0) this.refresh();
    else this.refresh(known < this.list.length ? STALE_WITH_GAPS_AFTER : STALE_AFTER);
  }

  /**
   * Measures again, unless that was done lately.
   * @param {number} [maxAge] In ms.
   */
  async refresh(maxAge = MEASURE_AT_MOST_EVERY) {
    if (this.#measurement && performance.now() - this.#measurement.startedAt >= maxAge) await this.#measure();
  }

  /**
   * Notes what a probe has found.
   * @param {string | null} name
   * @param {Sample | null} sample Null if the region did not answer.
   */
  record(name, sample) {
    this.update(name, sample ? { ...sample, reachable: true } : { latency: null, reachable: false });
  }

  /**
   * @param {string | null} name
   * @param {Partial<Region>} fields
   */
  update(name, fields) {
    const list = this.list.map((region) => (region.name === name ? { ...region, ...fields } : region));
    if (JSON.stringify(list) === JSON.stringify(this.list)) return;
    this.list = list;
    this.#listener.changed();
  }

  async #measure() {
    const measurement = { startedAt: performance.now(), finished: false };
    const isLatest = () => measurement === this.#measurement;
    this.#measurement = measurement;
    await Promise.all(this.list.map(async ({ name, url }) => {
      const complete = await sampleLatency(url, (sample) => isLatest() && this.#sampled(name, sample));
      // A nearer region would have given its first sample by now, so the silent ones play no part.
      if (isLatest() && complete && this.find(name)?.open) this.#decide();
    }));
    measurement.finished = true;
    if (isLatest()) this.#decide();
  }

  /**
   * @param {string} name
   * @param {Sample | null} sample
   */
  #sampled(name, sample) {
    this.record(name, sample);
    if (name === this.preferred && sample?.open) this.#decide();
    if (this.list.every(({ reachable }) => reachable !== null)) this.#stopGathering();
  }

  #decide() {
    if (!this.deciding) return;
    this.deciding = false;
    this.#listener.decided();
  }

  #stopGathering() {
    if (!this.gathering) return;
    this.gathering = false;
    this.#listener.gathered();
  }
}

/** @param {{name: string, url: string}[]} regions */
function addresses(regions) {
  return regions.map(({ name, url }) => `${name} ${url}`).join();
}
