// The link display, and the diagnostics that open from it.

import { byId } from "./page.js";
import { Rates } from "./rates.js";

/** @import { Match, Stats } from "../sdk/tickyard.js" */

const SHOW_EVERY = 250;
const KEY = "Backquote";
const LINKS = { webrtc: "WebRTC", websocket: "WebSocket" };

/**
 * Lets the link display and a key open and close the overlay.
 * @param {boolean} open At first.
 */
export function setUpOverlay(open) {
  const toggle = (shown = byId("overlay").hidden !== false) => {
    byId("overlay").hidden = !shown;
    byId("link").setAttribute("aria-expanded", String(shown));
  };
  toggle(open);
  byId("link").addEventListener("click", () => toggle());
  addEventListener("keydown", ({ code, repeat, ctrlKey, metaKey, altKey }) => {
    if (code === KEY && !(repeat || ctrlKey || metaKey || altKey) && !byId("match").hidden) toggle();
  });
}

/**
 * Keeps both up to date until the match ends.
 * @param {Match} match
 */
export function showLinkStats(match) {
  const rates = new Rates();
  const show = () => {
    const stats = match.stats();
    byId("link").dataset.link = stats.link;
    byId("link-name").textContent = LINKS[stats.link];
    byId("rtt").textContent = `${Math.round(stats.rtt)} ms`;
    for (const [name, text] of Object.entries(describe(match, stats, rates.measure(stats, performance.now())))) {
      byId(`overlay-${name}`).textContent = text;
    }
  };
  const timer = setInterval(show, SHOW_EVERY);
  match.on("end", () => clearInterval(timer));
  show();
}

/**
 * @param {Match} match
 * @param {Stats} stats
 * @param {ReturnType<Rates["measure"]>} rates
 */
function describe({ tickRate, snapshotRate }, stats, rates) {
  /** @type {(value: number, digits?: number) => string} */
  const figure = (value, digits = 0) => (Number.isFinite(value) ? value.toFixed(digits) : "–");
  return {
    link: LINKS[stats.link],
    rtt: `${figure(stats.rtt)} ms`,
    jitter: `${figure(stats.jitter, 1)} ms`,
    loss: `${figure(rates.loss * 100, 1)}%`,
    ticks: `${figure(rates.ticks, 1)} of ${tickRate} Hz`,
    snapshots: `${figure(rates.snapshots, 1)} of ${snapshotRate} Hz`,
    "snapshot-tick": figure(stats.snapshotTick),
    acknowledged: figure(stats.acknowledged),
    margin: `${figure(stats.margin)} ms`,
    missed: `${stats.missed} of ${stats.issued}`,
    corrections: `${stats.corrections}, ${stats.snaps} snapped`,
    up: `${figure(rates.up)} B/s`,
    down: `${figure(rates.down)} B/s`,
    desync: stats.desyncs ? `Desyncs: ${stats.desyncs}. ${stats.desync}` : "",
  };
}
