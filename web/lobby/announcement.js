// An operator's word, over whichever screen is showing.

import { byId } from "./page.js";

/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;

/** @param {string} text */
export function showAnnouncement(text) {
  const banner = Object.assign(byId("announcement"), { textContent: text, hidden: false });
  clearTimeout(timer);
  timer = setTimeout(() => (banner.hidden = true), 6000 + 60 * text.length);
}
