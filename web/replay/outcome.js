// How a replay's match ended, in words.

/** @import { Header, Standing } from "./file.js" */

const MAX_NAMES = 4;

/**
 * Returns what to say on a replay's last tick.
 * @param {Pick<Header, "standings" | "closed" | "capped">} header
 * @param {{ended: boolean, faulty: boolean}} last Whether the rules ended the match in that tick, and whether the replay stops early.
 */
export function outcomeOf({ standings, closed, capped }, { ended, faulty }) {
  if (closed) return "The match had no result.";
  if (capped || faulty) {
    return `The match went on after this tick.${standings.length ? ` In the end: ${describe(standings, "")}` : ""}`;
  }
  // A match that the rules did not end has a result only if it was forfeited.
  if (standings.length === 0) return `The match ended${ended ? "" : " by forfeit"}. This replay does not say who won.`;
  return describe(standings, ended ? "" : " by forfeit");
}

/** @type {(standings: Standing[], how: string) => string} */
function describe(standings, how) {
  const leavers = standings.filter(({ left }) => left);
  const stayers = standings.filter(({ left }) => !left);
  if (stayers.length === 0) return "Everybody left, so nobody won.";
  const best = Math.min(...stayers.map(({ rank }) => rank));
  const first = stayers.filter(({ rank }) => rank === best);
  const isDraw = first.some(({ team }) => team !== first[0].team);
  const verdict = isDraw ? `${list(first)} drew${how}.` : `${list(first)} won${how}.`;
  return leavers.length ? `${verdict} ${list(leavers)} left.` : verdict;
}

/** @param {Standing[]} standings */
function list(standings) {
  const names = standings.map(({ name, seat }) => `\u2068${name || `Seat ${seat + 1}`}\u2069`);
  const shown = names.length > MAX_NAMES ? [...names.slice(0, MAX_NAMES - 1), `${names.length - MAX_NAMES + 1} others`] : names;
  return new Intl.ListFormat("en-GB").format(shown);
}
