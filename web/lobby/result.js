import { teamsOf, verdict } from "./outcome.js";
import { byId, showScreen } from "./page.js";

/** @import { Result } from "../sdk/tickyard.js" */
/** @import { Standings } from "./outcome.js" */

/**
 * Shows how a match ended, team by team if it had teams, with a column for each of the game's own figures.
 * @param {Result} result
 * @param {string | undefined} player Our id.
 */
export function showResult(result, player) {
  const standings = [...(result.standings ?? [])].sort((a, b) => a.rank - b.rank || a.team - b.team || a.seat - b.seat);
  const figures = [...new Set(standings.flatMap((standing) => Object.keys(standing.figures ?? {})))];
  const own = standings.find((standing) => player && standing.player === player);
  const teams = teamsOf(standings);

  const table = /** @type {HTMLTableElement} */ (byId("standings"));
  table.replaceChildren();
  const head = table.createTHead().insertRow();
  for (const title of ["Rank", "Player", "Points", ...figures]) {
    head.appendChild(document.createElement("th")).textContent = title;
  }
  /** @type {(body: HTMLTableSectionElement, members: Standings) => void} */
  const list = (body, members) => {
    for (const standing of members) {
      const row = addPlayer(body, standing, figures, standing === own);
      row.classList.toggle("first", standing.rank === standings[0].rank);
    }
  };
  for (const { team, points, members } of teams) {
    const body = table.createTBody();
    const row = Object.assign(body.insertRow(), { className: "team" });
    const name = team === own?.team ? "Your team" : teams.length === 2 && own ? "The other team" : `Team ${team + 1}`;
    row.appendChild(Object.assign(document.createElement("th"), { colSpan: 2, scope: "rowgroup", textContent: name }));
    row.insertCell().textContent = String(points);
    if (figures.length) row.insertCell().colSpan = figures.length;
    list(body, members);
  }
  if (teams.length === 0) list(table.createTBody(), standings);

  byId("verdict").textContent = verdict(standings, own);
  const oursFirst = [...teams].sort((a, b) => Number(b.team === own?.team) - Number(a.team === own?.team));
  byId("score").textContent = teams.length === 2 ? oursFirst.map(({ points }) => points).join(" – ") : "";
  showScreen("result");
  // Not the button: a player still hammering Space would skip the result.
  byId("verdict").focus();
}

/**
 * @param {HTMLTableSectionElement} body
 * @param {Standings[number]} standing
 * @param {string[]} figures
 * @param {boolean} own
 */
function addPlayer(body, standing, figures, own) {
  const row = body.insertRow();
  row.classList.toggle("own", own);
  row.insertCell().textContent = String(standing.rank);
  const who = Object.assign(row.insertCell(), { className: "name" });
  // bdi keeps a right-to-left name from rearranging what is around it.
  who.appendChild(document.createElement("bdi")).textContent = standing.name;
  if (standing.bot || own) who.appendChild(document.createElement("small")).textContent = standing.bot ? "bot" : "you";
  for (const figure of [standing.points, ...figures.map((name) => standing.figures?.[name] ?? 0)]) {
    row.insertCell().textContent = String(figure);
  }
  return row;
}
