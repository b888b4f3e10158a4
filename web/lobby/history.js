// What the lobby keeps in the tab's history, so that Back and a reload work on a result and on a leaderboard.

/** @import { Queue, Result } from "../sdk/tickyard.js" */
/** @import { MatchKind } from "./outcome.js" */

/**
 * A result, with what its screen needs and a reloaded page does not know yet.
 * @typedef {object} Ending
 * @property {Result} result
 * @property {Queue | undefined} queue The result's, if it is known.
 * @property {MatchKind} kind
 * @property {string | undefined} player Our id.
 * @property {string[]} teamNames What the game calls its teams.
 */

/** @returns {{ending?: Ending, board?: string}} The board is a queue's name. It lies over the result, if there is one. */
export function historyEntry() {
  return history.state ?? {};
}

/** @param {Ending} ending */
export function recordEnding(ending) {
  history.replaceState({ ending }, "");
}

/** @param {string} board A queue's name. */
export function pushBoard(board) {
  history.pushState({ ...historyEntry(), board }, "");
}

export function clearHistoryEntry() {
  if (history.state) history.replaceState(null, "");
}
