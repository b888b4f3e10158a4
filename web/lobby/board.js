// A rated queue's leaderboard.

import { titleOf } from "./games.js";
import { byId, field, make, nameWith, showScreen } from "./page.js";
import { rating } from "./wording.js";

/** @import { Client, Ranked } from "../sdk/tickyard.js" */

const PAGE = 10;

let shown = { queue: "", season: "", offset: 0 };

/** @param {Client} client */
export function setUpLeaderboard(client) {
  byId("board-previous").addEventListener("click", () => showPage(client, { ...shown, offset: Math.max(0, shown.offset - PAGE) }));
  byId("board-next").addEventListener("click", () => showPage(client, { ...shown, offset: shown.offset + PAGE }));
  byId("board-season").addEventListener("change", () => showPage(client, { ...shown, season: field("board-season").value, offset: 0 }));
}

/**
 * @param {Client} client
 * @param {string} queue
 */
export function showLeaderboard(client, queue) {
  byId("board-title").textContent = `Leaderboard · ${titleOf(queue)}`;
  byId("board-note").textContent = "Loading…";
  for (const id of ["board-season", "board-table", "board-previous", "board-next"]) byId(id).hidden = true;
  showScreen("board");
  return showPage(client, { queue, season: "", offset: 0 });
}

/**
 * @param {Client} client
 * @param {typeof shown} page
 */
async function showPage(client, page) {
  shown = page;
  try {
    const { players, total, own, seasons = [] } = await client.leaderboard(page.queue, { season: page.season, offset: page.offset, limit: PAGE });
    if (shown !== page) return;
    offerSeasons(seasons, page.season);
    const rows = own && !players.some(({ id }) => id === own.id) ? [...players, own].sort((a, b) => a.rank - b.rank) : players;
    byId("board-rows").replaceChildren(...rows.map((ranked) => row(ranked, ranked.id === own?.id)));
    byId("board-table").hidden = rows.length === 0;
    byId("board-note").textContent = describeTotal(total, page.season);
    for (const id of ["board-previous", "board-next"]) byId(id).hidden = total <= PAGE;
    field("board-previous").disabled = page.offset === 0;
    field("board-next").disabled = page.offset + PAGE >= total;
  } catch (error) {
    if (shown !== page) return;
    byId("board-table").hidden = true; // Its rows are those of another page or season.
    byId("board-note").textContent = `The leaderboard did not load: ${/** @type {Error} */ (error).message}`;
  }
}

/**
 * @param {number} total
 * @param {string} season Empty for the one that is being played.
 */
function describeTotal(total, season) {
  if (total > 0) return `${total} rated ${total === 1 ? "player" : "players"}`;
  return season ? "Nobody has a rating in that season." : "Nobody has a rating yet. Be the first!";
}

/**
 * @param {string[]} past Oldest first.
 * @param {string} chosen Empty for the season that is being played.
 */
function offerSeasons(past, chosen) {
  const options = ["", ...[...past].reverse()].map((name) => make("option", { value: name, selected: name === chosen }, name || "This season"));
  byId("board-season").replaceChildren(...options);
  byId("board-season").hidden = past.length === 0;
}

/**
 * @param {Ranked} ranked
 * @param {boolean} own
 */
function row({ rank, name, score, matches }, own) {
  return make(
    "tr", { className: `${own ? "own" : ""} ${rank === 1 ? "first" : ""}` },
    make("td", {}, String(rank)), make("td", { className: "name" }, ...nameWith(name, own && "you")),
    make("td", {}, rating(score)), make("td", {}, String(matches)),
  );
}
