// What the view knows of the rules. The Go files are the truth.

export const KICKOFF = 0;
export const PLAY = 1;
export const CELEBRATION = 2;

/** In a bump, these stand beside the seats. */
export const BALL = 8;
export const WALL = 9;

export const FULL_STICK = 7;

export const TEAMS = [
  { name: "Blue", light: "#b5ecff", main: "#2fb4ff", dark: "#1160c4" },
  { name: "Red", light: "#ffc9b8", main: "#ff5f66", dark: "#b81f4b" },
];

/**
 * Returns the side that a seat plays on, 0 or 1, however many teams its queue made.
 * @param {{team: number}} seat
 */
export function sideOf({ team }) {
  return team % 2;
}

/**
 * Returns a bump's force as a share of a hard one.
 * @param {number} force
 */
export function strengthOf(force) {
  return Math.min(force / 0.25, 1);
}
