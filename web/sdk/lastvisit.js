// What the browser keeps of a game's regions. With it, a reloaded page goes back to its seat, and a
// page can start while the region of its first URL is down.

import { VISIT_PLACES, visitItem } from "./regionloader.js";

/** After this many ms the addresses may no longer be the studio's. */
const KEEP_FOR = 30 * 24 * 3600_000;

/**
 * @typedef {object} Visit
 * @property {{name: string, url: string}[]} regions
 * @property {string | null} region The one that the player was in.
 * @property {boolean} holding Whether they had a seat, a party or a ticket there.
 */

/** The last visit to one game, which is known by the client's first URL. A new tab gets that of the last tab to save one. */
export class LastVisit {
  #item;
  #saved = "";

  /** @param {URL} home */
  constructor(home) {
    this.#item = visitItem(home);
  }

  /** @returns {Visit | null} */
  load() {
    for (const place of VISIT_PLACES) {
      try {
        const { regions, region, holding, at } = JSON.parse(globalThis[place].getItem(this.#item) ?? "{}");
        if (Date.now() - at < KEEP_FOR && regions.length > 0 && regions.every(isListed)) return { regions, region, holding };
      } catch {
        // Storage is forbidden, or holds something else. The client starts at its first URL.
      }
    }
    return null;
  }

  /** @param {Visit} visit */
  save(visit) {
    const text = JSON.stringify(visit);
    if (text === this.#saved) return;
    this.#saved = text;
    this.#write(JSON.stringify({ ...visit, at: Date.now() }));
  }

  /** The game has no regions any more. */
  forget() {
    this.#saved = "";
    this.#write("");
  }

  /** @param {string} text */
  #write(text) {
    try {
      for (const place of VISIT_PLACES) globalThis[place].setItem(this.#item, text);
    } catch {
      // Without storage, the next page starts at its first URL.
    }
  }
}

/** @param {any} region */
function isListed({ name, url }) {
  return typeof name === "string" && /^https?:$/.test(new URL(url).protocol);
}
