// What the view knows of the rules. The Go files are the truth.

/** @import { State } from "../brawl.js" */

export const FULL_HEALTH = 10;

/** The footing of a doll that stands on a ledge. */
export const STANDING = 6;

/** Each seat's cloth, its shade, and the yarn of its hair. */
export const CLOTHS = [
  { main: "#ff6b6b", dark: "#b93350", yarn: "#ffd166" },
  { main: "#4cc3ff", dark: "#2273c4", yarn: "#ff8f4d" },
  { main: "#ffd23f", dark: "#cf8a14", yarn: "#8a4b2d" },
  { main: "#6fe08a", dark: "#26965d", yarn: "#f25f8f" },
  { main: "#c08cff", dark: "#7a4bcf", yarn: "#fff1d6" },
  { main: "#ff9a47", dark: "#c95a1b", yarn: "#3fb8af" },
  { main: "#ff9ad5", dark: "#c9539d", yarn: "#7d6bff" },
  { main: "#e9f1f7", dark: "#8fa3bd", yarn: "#e2483d" },
];

/**
 * Returns the seats that have a doll to draw. A doll that is drawn in the past
 * comes and goes later than its seat does.
 * @param {State} state
 */
export function dollsOf({ bodies }) {
  return [...bodies.keys()].filter((seat) => bodies[seat].size.x > 0);
}

/**
 * @param {{roster: {seat: number, name: string}[]}} match
 * @param {number} seat
 */
export function nameOf({ roster }, seat) {
  return roster.find((occupant) => occupant.seat === seat)?.name ?? "";
}
