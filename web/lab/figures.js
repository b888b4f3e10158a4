/** @import { Recent, Summary } from "./moment.js" */

/** Stands for a figure that has no value. */
export const NONE = "–";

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
    now: divergenceNow(summary)?.toFixed(2) ?? NONE,
    avg: divergence.avg.toFixed(2),
    peak: divergence.peak.toFixed(2),
    corrections, snaps, replays, desyncs, issued, "in-flight": inFlight, acked, missed, misconfirmed,
    rate: answered > 0 ? `${((100 * acked) / answered).toFixed(1)}%` : NONE,
    delay: spell(summary.recentInputDelay),
    "delay-avg": summary.inputDelay.toFixed(1),
    margin: spell(summary.recentMargin),
  };
}

/**
 * Returns null while the player has no pawn, since the run's last measurement is then an old one.
 * @param {Summary} summary
 */
export function divergenceNow({ server, divergence }) {
  return server.radius || server.size.x ? divergence.now : null;
}

/** @param {Recent} [recent] */
const spell = (recent) => (recent?.samples ? recent.mean.toFixed(1) : NONE);
