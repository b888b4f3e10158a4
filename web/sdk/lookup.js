// What anybody may read from a gateway without signing in.

import { request } from "./request.js";

/** @import { Leaderboard, Queue, Result } from "./protocol.js" */

/** In ms. It is short because a new guest's first connection waits for the list of regions. */
const LIST_TIMEOUT = 3000;
const NOT_FOUND = 404;

/**
 * Returns a gateway's root, which ends in a slash.
 * @param {string | URL} url
 */
export function locateGateway(url) {
  let gateway;
  try {
    gateway = new URL(String(url).replace(/\/?$/, "/"), globalThis.location?.href);
  } catch {
    // A relative one means nothing in a srcdoc frame, or where there is no page.
  }
  if (gateway?.protocol === "http:" || gateway?.protocol === "https:") return gateway;
  throw new TypeError(`The url "${url}" names no gateway here. Give a whole one, as in new Client({ url: "http://localhost:8080" }).`);
}

/**
 * @param {URL} gateway
 * @param {string} path From the gateway's root, which may itself be under a path.
 */
export function locate(gateway, path) {
  return new URL(path.replace(/^\//, ""), gateway).href;
}

/** @typedef {{items: {name: string, url: string, open: boolean}[], region?: string}} RegionList */

/**
 * Lists a game's regions, and names the one that answers.
 * @param {URL} gateway
 * @returns {Promise<RegionList>}
 */
export async function fetchRegions(gateway) {
  const response = await fetch(new URL("v1/regions", gateway), { signal: AbortSignal.timeout(LIST_TIMEOUT) });
  if (response.status === NOT_FOUND) return { items: [] }; // The gateway is of a release without regions.
  if (!response.ok) throw new Error(`status ${response.status}`);
  const { items, region } = await response.json();
  return { items: items ?? [], region };
}

/**
 * @param {URL} gateway
 * @returns {Promise<{queues: Queue[], guests: boolean, maintenance?: string}>}
 */
export async function fetchQueues(gateway) {
  const { items, guests, maintenance } = await request(new URL("v1/queues", gateway));
  const queues = (items ?? []).map((/** @type {any} */ { team_size, min_players, max_players, bundle, chat_off, ...alike }) => ({
    ...alike, teamSize: team_size, minPlayers: min_players, maxPlayers: max_players, bundle: bundle && locate(gateway, bundle),
    ...(chat_off && { chatOff: true }),
  }));
  return { queues, guests, ...(maintenance && { maintenance }) };
}

/**
 * @param {URL} gateway
 * @param {string} queue
 * @param {{offset: number, limit: number, season: string, player: string}} page
 * @returns {Promise<Leaderboard>}
 */
export async function fetchLeaderboard(gateway, queue, { offset, limit, season, player }) {
  const query = new URLSearchParams({ offset: String(offset), limit: String(limit), player });
  if (season) query.set("season", season);
  const page = await request(new URL(`v1/queues/${encodeURIComponent(queue)}/leaderboard?${query}`, gateway));
  return { players: page.items ?? [], total: page.total, own: page.player ?? null, ...(page.seasons && { seasons: page.seasons }) };
}

/**
 * @param {URL} gateway
 * @param {string} id
 */
export async function fetchResult(gateway, id) {
  return asResult(await request(new URL(`v1/results/${encodeURIComponent(id)}`, gateway)));
}

/**
 * @param {any} sent A result as the gateway sends it.
 * @returns {Result}
 */
export function asResult({ ended_at, standings, ...alike }) {
  return { ...alike, endedAt: ended_at, standings: standings ?? [] };
}
