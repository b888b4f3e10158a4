// What a result means, whatever the game.

/** @import { Result } from "../sdk/tickyard.js" */

/** @typedef {Result["standings"]} Standings */

/**
 * How a match began: as a rated one, against rivals whom the player chose, or in another or an unknown way.
 * @typedef {"rated" | "chosen" | "other"} MatchKind
 */

const COULD_NOT_RATE = "A player was missing or a server failed, so this match is not rated.";

/**
 * Returns the teams, best first, or none if everybody played for themselves. A
 * team's points are those that its members share, or their sum if they differ.
 * @param {Standings} standings Best first.
 */
export function teamsOf(standings) {
  const teams = [...new Set(standings.map(({ team }) => team))].map((team) => standings.filter((standing) => standing.team === team));
  if (teams.length < 2 || teams.length === standings.length) return [];
  const shared = teams.every((members) => members.every(({ points }) => points === members[0].points));
  return teams.map((members) => ({
    team: members[0].team,
    members,
    points: shared ? members[0].points : members.reduce((sum, { points }) => sum + points, 0),
  }));
}

/**
 * Returns a player's place as in a race, where the one who follows two in first place is third. The API's ranks may skip
 * no number. Team-mates count once.
 * @param {Standings} standings
 * @param {Standings[number]} standing
 */
export function placeAmong(standings, { rank }) {
  const ahead = standings.filter((other) => other.rank < rank);
  const rivals = teamsOf(standings).length ? new Set(ahead.map(({ team }) => team)).size : ahead.length;
  return Math.max(rank, rivals + 1); // An early result does not list those who are ahead.
}

/**
 * @param {Standings} standings Best first.
 * @param {Standings[number] | undefined} own
 */
export function verdict(standings, own) {
  if (!own) return "Match over";
  // A team stands where its best player does, as it does for ratings.
  const leaders = teamsOf(standings).map(({ members }) => members[0]);
  const ours = leaders.find(({ team }) => team === own.team) ?? own;
  const teams = new Set(standings.map(({ team }) => team));
  const winners = new Set(standings.filter(({ rank }) => rank === standings[0].rank).map(({ team }) => team));
  if (ours.rank === standings[0].rank) return winners.size > 1 ? "A draw" : "You win!";
  if (teams.size === 2) return "You lose";
  if (leaders.length === 0) return `You placed #${placeAmong(standings, own)}`;
  return `Your team placed #${1 + leaders.filter(({ rank }) => rank < ours.rank).length}`;
}

/**
 * Returns the heading of a team's rows.
 * @param {number} team
 * @param {{own: number | undefined, count: number, names: string[]}} teams The player's, how many played, and what the game calls them.
 */
export function teamHeading(team, { own, count, names }) {
  const name = names[team];
  if (team === own) return name ? `${name} (your team)` : "Your team";
  return name ?? (count === 2 && own !== undefined ? "The other team" : `Team ${team + 1}`);
}

/** @param {Result} result An early one, which has only the player's own standing. */
export function placeOf({ standings: [own], entrants }) {
  return own.rank === 1 ? `You came first of ${entrants}!` : `You placed #${own.rank} of ${entrants}`;
}

/**
 * What to say of the player's rating until its change is known.
 * @param {Pick<Result, "rated" | "early">} result
 * @param {{rated: boolean} | undefined} queue
 * @param {MatchKind} kind
 */
export function ratingNote(result, queue, kind) {
  if (result.rated) return "Working out your rating…";
  if (!queue?.rated) return "";
  if (kind === "chosen") return "A match against rivals you chose is not rated.";
  if (result.early) return "If the match is rated, your rating changes when it ends.";
  return kind === "rated" ? COULD_NOT_RATE : "This match is not rated.";
}

/**
 * What to say when a result was told as rated, and no change to the player's rating was found.
 * @param {Pick<Result, "rated"> | null} recorded The stored result, if there is one yet.
 */
export function recordedRatingNote(recorded) {
  if (recorded && !recorded.rated) return COULD_NOT_RATE;
  return "If your rating changes, the leaderboard will show it shortly.";
}
