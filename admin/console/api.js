// Requests to the admin API, and the token that they carry.

import { selectedRegion } from "./route.js";

/** @import { ClusterEvent, Holder, Page } from "./types.js" */

const STORED_AS = "tickyard-admin-token";
// In ms. A change may take the API 20 s, and a stream says something every 10.
const READ_PATIENCE = 6000, CHANGE_PATIENCE = 25_000, STREAM_PATIENCE = 25_000;

/** A request that failed. Its status is 0 if admin itself gave no answer. */
export class Problem extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

let token = "";
/** @type {Holder | null} */
export let holder = null;

export const storedToken = () => sessionStorage.getItem(STORED_AS);

/** @param {string} secret */
export async function signIn(secret) {
  if (!/^[ -~]+$/.test(secret)) throw new Problem(401, "a token is written in ASCII");
  token = secret;
  holder = await get("token");
  sessionStorage.setItem(STORED_AS, token);
}

export function signOut() {
  sessionStorage.removeItem(STORED_AS);
  token = "";
  holder = null;
}

/**
 * Tags a path whose ids may hold any character.
 * @param {TemplateStringsArray} parts
 * @param {...string} ids
 */
export function path(parts, ...ids) {
  return String.raw(parts, ...ids.map(encodeURIComponent));
}

/**
 * @param {string} route
 * @param {RequestInit} init
 */
async function send(route, init) {
  // However they are escaped, a browser takes these for steps in the path.
  if (/\/\.{0,2}(\/|\?|$)/.test(route)) throw new Problem(400, "a browser cannot ask about an id that is empty, . or ..");
  const url = new URL(`v1/${route}`, location.href), region = selectedRegion();
  // The routes that are the same in all regions ignore it.
  if (region && !url.searchParams.has("region")) url.searchParams.set("region", region);
  const response = await fetch(url, { ...init, headers: { ...init.headers, Authorization: `Bearer ${token}` } }).catch(noAnswer);
  if (response.ok) return response;
  const body = await response.json().catch(() => null);
  if (!body?.detail) throw new Problem(0, `something in front of admin answered ${response.status}`);
  /** @type {{location?: string, message: string}[]} */
  const errors = body.errors ?? [];
  throw new Problem(response.status, [body.detail, ...errors.map((e) => `${e.location ?? ""} ${e.message}`.trim())].join(": "));
}

/** @returns {never} */
function noAnswer() {
  throw new Problem(0, "admin did not answer");
}

/**
 * @param {string} route
 * @param {Record<string, string | null>} [query] Those without a value are left out.
 * @returns {Promise<any>}
 */
export async function get(route, query = {}) {
  const search = new URLSearchParams(Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : [])));
  return (await send(`${route}?${search}`, { signal: AbortSignal.timeout(READ_PATIENCE) })).json().catch(noAnswer);
}

/**
 * Returns every item of a list that is known to be short.
 * @param {string} route
 */
export async function getAll(route) {
  const items = [];
  let cursor = "";
  do {
    /** @type {Page<any>} */
    const page = await get(route, { limit: "1000", cursor });
    items.push(...page.items);
    cursor = page.next;
  } while (cursor);
  return items;
}

export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/**
 * @param {string} route
 * @param {object | undefined} body
 * @param {string} key The same for each try at one change.
 * @returns {Promise<any>}
 */
export async function post(route, body, key) {
  const init = { method: "POST", body: JSON.stringify(body), headers: { "Idempotency-Key": key }, signal: AbortSignal.timeout(CHANGE_PATIENCE) };
  return (await send(route, init)).json().catch(noAnswer);
}

/**
 * Follows the events until the stream breaks, falls silent or is aborted. EventSource
 * would not do, since it cannot send a header.
 * @param {string} type
 * @param {AbortSignal} signal
 * @param {{opened(): void, event(event: ClusterEvent): void}} on
 */
export async function follow(type, signal, on) {
  const silence = new AbortController();
  const watch = () => setTimeout(() => silence.abort(), STREAM_PATIENCE);
  let timer = watch();
  try {
    const response = await send(`events?${new URLSearchParams({ type })}`, { signal: AbortSignal.any([signal, silence.signal]) });
    const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
    on.opened();
    for (let rest = "", chunk; !(chunk = await reader.read().catch(noAnswer)).done; ) {
      clearTimeout(timer);
      timer = watch();
      const lines = (rest + chunk.value).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) if (line.startsWith("data: ")) on.event(JSON.parse(line.slice("data: ".length)));
    }
  } finally {
    clearTimeout(timer);
  }
}
