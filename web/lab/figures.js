/** @import { Summary } from "./moment.js" */

/**
 * Returns the live figures as text, by the id of their element.
 * @param {Summary} summary
 */
export function figuresOf(summary) {
  const { ticks, hash, divergence, corrections, snaps, replays, desyncs, issued, inFlight, acked, missed, misconfirmed } = summary;
  const answered = issued - inFlight;
  return {
    ticks,
    hash: hash.toString(16).padStart(8, "0"),
    now: divergence.now.toFixed(2),
    avg: divergence.avg.toFixed(2),
    peak: divergence.peak.toFixed(2),
    corrections, snaps, replays, desyncs, issued, "in-flight": inFlight, acked, missed, misconfirmed,
    rate: answered > 0 ? `${((100 * acked) / answered).toFixed(1)}%` : "–",
    delay: summary.inputDelay.toFixed(1),
    margin: summary.margin.toFixed(1),
  };
}
