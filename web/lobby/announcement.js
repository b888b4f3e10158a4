// An operator's word, over whichever screen is showing.

import { byId } from "./page.js";

/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;

/**
 * @param {string} text
 * @param {number} [length] How long to show it, in ms.
 */
export function showAnnouncement(text, length = 6000 + 60 * text.length) {
  const banner = Object.assign(byId("announcement"), { textContent: text, hidden: false });
  clearTimeout(timer);
  timer = setTimeout(() => (banner.hidden = true), length);
}
