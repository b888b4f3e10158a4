// Figures, as people read them.

const COUNT = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });

/** @param {number} n */
export const count = (n) => COUNT.format(n);

/**
 * @param {number} n
 * @param {string} noun
 */
export const counted = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number} share From 0 to 1. */
export const percent = (share) => `${count(100 * share)}%`;

/** @param {number} ms */
export function span(ms) {
  if (ms >= 60_000) return age(ms / 1000);
  return ms >= 1000 ? `${count(ms / 1000)} s` : `${Number(ms.toFixed(ms < 1 ? 2 : ms < 10 ? 1 : 0))} ms`;
}

/** @param {number} seconds */
export function age(seconds) {
  const [d, hours, min, s] = [seconds / 86_400, (seconds / 3600) % 24, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  return d ? `${d} d ${hours} h` : hours ? `${hours} h ${min} min` : min ? `${min} min ${s} s` : `${s} s`;
}

/**
 * A local time, with its date unless that is today's.
 * @param {string | number} time
 */
export function moment(time) {
  const date = new Date(time);
  return (date.toDateString() === new Date().toDateString() ? CLOCK : DATE).format(date);
}

/** @param {string} text The API's come without a capital or a full stop. */
export const sentence = (text) => text.replace(/^./, (first) => first.toUpperCase()).replace(/([^.])$/, "$1.");
