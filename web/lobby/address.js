// What the page's address asks for.

import { loadSaved, save } from "./saved.js";

/** Returns a studio's token. It moves from the address, which people share, to the tab's storage. */
export function takeToken() {
  const given = tokenInAddress();
  if (!given) return loadSaved("sessionStorage", "token") || undefined;
  save("sessionStorage", "token", given);
  history.replaceState(null, "", location.pathname + location.search);
  return given;
}

export function forgetToken() {
  save("sessionStorage", "token", "");
}

export function tokenInAddress() {
  return new URLSearchParams(location.hash.slice(1)).get("token");
}

/**
 * Keeps a reload from doing again what the player has since undone.
 * @param {"queue" | "party" | "watch"} name
 */
export function dropFromAddress(name) {
  const address = new URL(location.href);
  address.searchParams.delete(name);
  history.replaceState(history.state, "", address);
}

/** @param {string} code */
export function partyLink(code) {
  return new URL(`?party=${encodeURIComponent(code)}`, location.href).href;
}
