// The screen after a match.

import { isLeader } from "./friends.js";
import { placeAmong, placeOf, ratingNote, recordedRatingNote, teamHeading, teamsOf, verdict } from "./outcome.js";
import { byId, make, nameWith, pause, showScreen } from "./page.js";
import { showRematch } from "./rematch.js";
import { rating, ratingChange } from "./wording.js";

/** @import { Client, Queue, Result } from "../sdk/tickyard.js" */
/** @import { Ending } from "./history.js" */
/** @import { Standings } from "./outcome.js" */

/** The waits before each look for a result's rating changes, in ms. */
const FETCH_WAITS = [150, 350, 500, 1000, 2000, 4000];

let shownID = "";

/**
 * Shows how a match ended, and then what it did to the ratings.
 * @param {Client} client
 * @param {Ending} ending
 */
export async function showResult(client, { result, queue, kind, player, teamNames }) {
  const arena = queue?.arena ?? false;
  shownID = result.id;
  draw(result, player, arena, teamNames);
  const played = everyone(result).some((standing) => standing.player === player);
  byId("again").textContent = played ? "Play again" : "Play";
  byId("rating").textContent = played ? ratingNote(result, queue, kind) : "";
  showScreen("result");
  scrollToOwnRow();
  if (!result.rated) return;

  const recorded = await fetchRecordedResult(client, result.id);
  if (shownID !== result.id) return;
  if (recorded) draw(recorded, player, arena, teamNames);
  const change = recorded && everyone(recorded).find((standing) => standing.player === player)?.rating;
  if (!played) return;
  if (!change) return byId("rating").replaceChildren(recordedRatingNote(recorded));
  const [before, after] = [change.before.score, change.after.score];
  byId("rating").replaceChildren(`Your rating: ${rating(before)} → `, make("b", {}, rating(after)), " ", changeOf(change));
}

/** Somebody who only watched has no row, and is shown the winners. */
export function scrollToOwnRow() {
  const table = byId("standings");
  (table.querySelector(".own") ?? table.querySelector("tbody tr"))?.scrollIntoView({ block: "center" });
}

/** @param {Result} result */
function everyone({ standings, finishers = [] }) {
  return [...standings, ...finishers];
}

/**
 * @param {Client} client
 * @param {string} id
 */
async function fetchRecordedResult(client, id) {
  for (const wait of FETCH_WAITS) {
    await pause(wait);
    const recorded = await client.result(id).catch(() => null);
    if (recorded || shownID !== id) return recorded;
  }
  return null;
}

/** @param {NonNullable<Standings[number]["rating"]>} change */
function changeOf({ before, after }) {
  return make("span", { className: after.score < before.score ? "fall" : "rise" }, ratingChange(before.score, after.score));
}

/**
 * Draws the standings, team by team if there were teams, with a column for each of the game's own figures.
 * @param {Result} result
 * @param {string | undefined} player Our id.
 * @param {boolean} arena
 * @param {string[]} teamNames
 */
function draw(result, player, arena, teamNames) {
  const standings = everyone(result).sort((a, b) => a.rank - b.rank || a.team - b.team || a.seat - b.seat);
  const figures = [...new Set(standings.flatMap((standing) => Object.keys(standing.figures ?? {})))];
  const own = standings.find((standing) => player && standing.player === player);
  const teams = teamsOf(standings);
  const bestRank = result.early ? 1 : standings[0]?.rank;

  /** @param {Standings[number]} standing */
  const playerRow = (standing) => make(
    "tr", { className: `${standing === own ? "own" : ""} ${standing.rank === bestRank && !arena ? "first" : ""}` },
    make("td", {}, String(placeAmong(standings, standing))),
    make(
      "td", { className: "name" },
      ...nameWith(standing.name, standing.bot && "bot", standing === own && "you", standing.left && !arena && "left"),
      standing.rating ? make("small", {}, changeOf(standing.rating)) : "",
    ),
    ...[standing.points, ...figures.map((name) => standing.figures?.[name] ?? 0)].map((figure) => make("td", {}, String(figure))),
  );
  /** @param {(typeof teams)[number]} team */
  const teamRow = ({ team, points }) => make(
    "tr", { className: "team" },
    make("th", { colSpan: 2, scope: "rowgroup" }, teamHeading(team, { own: own?.team, count: teams.length, names: teamNames })),
    make("td", {}, String(points)),
    ...(figures.length ? [make("td", { colSpan: figures.length })] : []),
  );
  byId("standings").replaceChildren(
    make("thead", {}, make("tr", {}, ...["Rank", "Player", "Points", ...figures].map((title) => make("th", {}, title)))),
    ...teams.map((team) => make("tbody", {}, teamRow(team), ...team.members.map(playerRow))),
    ...(teams.length ? [] : [make("tbody", {}, ...standings.map(playerRow))]),
  );

  byId("verdict").textContent = result.early ? placeOf(result) : arena ? "Your time in the arena" : verdict(standings, own);
  const oursFirst = [...teams].sort((a, b) => Number(b.team === own?.team) - Number(a.team === own?.team));
  byId("score").textContent = teams.length === 2 ? oursFirst.map(({ points }) => points).join(" – ") : "";
}

/**
 * Offers what can come next, which changes with the party.
 * @param {Client} client
 * @param {Result} result
 * @param {Queue | undefined} queue
 */
export function showNextSteps(client, result, queue) {
  const { party, player } = client;
  const stayed = result.standings.filter(({ bot, left }) => !bot && !left);
  const mayQueue = isLeader(client) && !party?.queue;
  byId("rematch").hidden = !mayQueue || queue?.arena || stayed.length < 2 || !stayed.some((standing) => standing.player === player?.id);
  showRematch(result, queue);
  byId("again").hidden = !mayQueue;
  byId("result-board").hidden = !queue?.rated;
  byId("back").textContent = party?.queue ? "Back to the room" : party ? "Back to the party" : "Lobby";
  byId("back").classList.toggle("main", !mayQueue);
}
