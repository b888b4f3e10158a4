import { byId, showScreen } from "./page.js";

/** @import { Result } from "../sdk/tickyard.js" */

/**
 * Shows how a match ended, with a column for each of the game's own figures.
 * @param {Result} result
 * @param {string | undefined} player Our id.
 */
export function showResult(result, player) {
  const standings = [...(result.standings ?? [])].sort((a, b) => a.rank - b.rank || a.team - b.team || a.seat - b.seat);
  const figures = [...new Set(standings.flatMap((standing) => Object.keys(standing.figures ?? {})))];
  const own = standings.find((standing) => player && standing.player === player);

  const table = /** @type {HTMLTableElement} */ (byId("standings"));
  table.replaceChildren();
  const head = table.createTHead().insertRow();
  for (const title of ["Rank", "Player", "Points", ...figures]) {
    head.appendChild(document.createElement("th")).textContent = title;
  }
  const body = table.createTBody();
  for (const standing of standings) {
    const row = body.insertRow();
    row.classList.toggle("own", standing === own);
    row.classList.toggle("first", standing.rank === standings[0].rank);
    row.insertCell().textContent = String(standing.rank);
    const who = row.insertCell();
    // bdi keeps a right-to-left name from rearranging what is around it.
    who.appendChild(document.createElement("bdi")).textContent = standing.name;
    if (standing.bot || standing === own) {
      who.appendChild(document.createElement("small")).textContent = standing.bot ? "bot" : "you";
    }
    for (const figure of [standing.points, ...figures.map((name) => standing.figures?.[name] ?? 0)]) {
      row.insertCell().textContent = String(figure);
    }
  }
  byId("verdict").textContent = verdict(standings, own);
  showScreen("result");
  // Not the button: a player still hammering Space would skip the result.
  byId("verdict").focus();
}

/**
 * @param {Result["standings"]} standings Best first.
 * @param {Result["standings"][number] | undefined} own
 */
function verdict(standings, own) {
  if (!own) return "Match over";
  const teams = new Set(standings.map(({ team }) => team));
  const winners = new Set(standings.filter(({ rank }) => rank === standings[0].rank).map(({ team }) => team));
  if (own.rank === standings[0].rank) return winners.size > 1 ? "A draw" : "You win!";
  return teams.size === 2 ? "You lose" : `You placed #${own.rank}`;
}
