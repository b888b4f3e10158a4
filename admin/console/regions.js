// Which region the console shows. The address says so, as in ?region=us#pods, and a switch loads
// the console afresh, so that no figure of one region is ever shown for another.

import { get } from "./api.js";
import { byId, h, patch } from "./dom.js";
import { address, here, selectedRegion } from "./route.js";

/** @import { Region, Regions } from "./types.js" */

/** @type {Record<string, string>} The pages that show one region, with the page that a switch leads to from each. */
const REGIONAL_PAGES = {
  overview: "overview", pods: "pods", pod: "pods", rooms: "rooms", room: "rooms", queues: "queues", players: "players", scaler: "scaler", events: "events",
};

/** @type {Partial<Record<Region["state"], string>>} */
const STATE_NAMES = { not_answering: "not answering", never_seen: "never seen", unlisted: "missing from the list" };

/** @type {Regions} As of the last refresh. A cluster with no regions has no items. */
export let regions = { items: [] };

/** @param {string} page */
export const isRegional = (page) => Object.hasOwn(REGIONAL_PAGES, page);

/** @param {Region} region */
export const stateOf = ({ state }) => STATE_NAMES[state] ?? state;

export const ownRegion = () => regions.items.find((r) => r.own)?.name ?? null;

export const shownRegion = () => selectedRegion() ?? ownRegion();

/** Ends a sentence about a change that is made only in the region that is shown. */
export const inShownRegion = () => (shownRegion() ? ` in ${shownRegion()}` : "");

/**
 * The address of a page in some region.
 * @param {string} region
 * @param {string} hash
 */
export const addressIn = (region, hash) => (region === shownRegion() ? hash : `?${new URLSearchParams({ region })}${hash}`);

/** Reads the regions, and brings the switcher up to date. */
export async function refreshRegions() {
  regions = await get("regions");
  const names = regions.items.map((r) => r.name), shown = shownRegion();
  if (shown && !names.includes(shown)) names.push(shown); // such as one that has left the list
  const switcher = byId("region");
  switcher.hidden = regions.items.length === 0;
  byId("regions-tab").hidden = switcher.hidden;
  patch(switcher, names.map((name) => h("option", { value: name, selected: name === shown, "data-key": name }, name)));
}

/** @param {string} region */
export function switchTo(region) {
  const { page } = here();
  location.assign(addressIn(region, isRegional(page) ? address(REGIONAL_PAGES[page], {}) : location.hash));
}
