// What a signed-in player may ask of a studio's own code: their profile, and its routes.

import { TickyardError } from "./error.js";
import { request } from "./request.js";

/** @import { Account } from "./account.js" */
/** @import { Guest } from "./guest.js" */

// The gateway waits 5 s for a result's change before it says that the change is pending.
const MAX_PROFILE_TRIES = 6;

/**
 * @param {URL} gateway
 * @param {Guest | Account} identity
 * @param {string} [after] The id of a result whose change to wait for.
 */
export async function fetchProfile(gateway, identity, after) {
  const url = new URL("v1/profile", gateway);
  if (after) url.searchParams.set("after", after);
  for (let tries = 0; tries < MAX_PROFILE_TRIES; tries++) {
    const { profile, pending } = await request(url, { token: await identity.token(gateway) });
    if (!pending) return profile;
  }
  throw new TickyardError("unavailable", "Your profile does not have that result yet. Look again later.");
}

/**
 * @param {URL} gateway
 * @param {Guest | Account} identity
 * @param {string} path
 * @param {{body?: unknown, method?: string}} options
 */
export async function callRoute(gateway, identity, path, options) {
  const url = new URL(`api/${path.replace(/^\//, "")}`, gateway);
  return request(url, { ...options, token: await identity.token(gateway) });
}
