// Timing the round trip to a region. The Go client has the same timings.

import { locateGateway } from "./lookup.js";

const SAMPLES = 3;
/** How long a region has to give all of its samples, in ms. */
const TIMEOUT = 3000;

/** @typedef {{latency: number, open: boolean}} Sample The latency is in whole ms. */

/**
 * Times one request to a region.
 * @param {string | URL} gateway
 * @param {number} [timeout] In ms.
 * @returns {Promise<Sample | null>} Null if the region did not answer.
 */
export async function probe(gateway, timeout = TIMEOUT) {
  const url = new URL("v1/latency", locateGateway(gateway));
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), timeout);
  const startedAt = performance.now();
  try {
    const response = await fetch(url, { cache: "no-store", signal: abort.signal });
    const elapsed = performance.now() - startedAt;
    if (!response.ok) return null;
    const { open } = await response.json();
    const latency = timeOnTheWire(url, startedAt) ?? elapsed;
    return { latency: Math.max(1, Math.round(latency)), open: open === true };
  } catch {
    return null;
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Returns the browser's own timing of a request, which leaves out the connection's set-up and any
 * stall of the page. There is none once the page has filled its Resource Timing buffer. Then only
 * the later samples, which reuse the connection, are near the truth.
 * @param {URL} url
 * @param {number} startedAt
 */
function timeOnTheWire(url, startedAt) {
  const entry = /** @type {PerformanceResourceTiming | undefined} */ (performance.getEntriesByName(url.href).at(-1));
  return entry && entry.requestStart >= startedAt ? entry.responseStart - entry.requestStart : undefined;
}

/**
 * Probes a region a few times in a row, and reports the least round trip so far after each answer.
 * It reports null if the first probe fails.
 * @param {string} gateway
 * @param {(sample: Sample | null) => void} report
 * @returns {Promise<boolean>} Whether every probe was answered.
 */
export async function sampleLatency(gateway, report) {
  const deadline = performance.now() + TIMEOUT;
  let least = Infinity;
  for (let i = 0; i < SAMPLES; i++) {
    const sample = await probe(gateway, deadline - performance.now());
    if (!sample && i === 0) report(null);
    if (!sample) return false;
    least = Math.min(least, sample.latency);
    report({ latency: least, open: sample.open });
  }
  return true;
}
