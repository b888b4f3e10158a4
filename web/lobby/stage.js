// The match's screen: the game, and what the lobby lays over it.

import { loadGameModule } from "../sdk/gamemodule.js";
import { showChat } from "./chat.js";
import { showLinkStats } from "./overlay.js";
import { byId } from "./page.js";
import { wantsShapes } from "./query.js";
import { setUpSeatMenu } from "./watch.js";

/** @import { Client, Match } from "../sdk/tickyard.js" */

/** What the game of the last match calls its teams. */
let teamNames = { room: "", names: /** @type {string[]} */ ([]) };

/** @param {Client} client */
export function setUpStage(client) {
  client.mount(byId("stage"), { overlay: "none", shapes: wantsShapes() }); // The lobby has an overlay of its own.
  client.on("match", (match) => {
    byId("rated").hidden = !match.rated;
    showLinkStats(match);
    showChat(match);
    setUpSeatMenu(match);
    noteTeamNames(match);
  });
  // A clicked button would keep the focus, and with it the Enter that opens the chat.
  byId("match").addEventListener("click", ({ target, detail }) => {
    const byPointer = detail > 0;
    if (byPointer) /** @type {Element} */ (target).closest("button")?.blur();
  });
}

/** @param {string} room */
export function teamNamesIn(room) {
  return teamNames.room === room ? teamNames.names : [];
}

/** @param {Match} match */
async function noteTeamNames({ room, bundle }) {
  const game = await loadGameModule(bundle).catch(() => null); // The client reports a game that does not load.
  teamNames = { room, names: Array.from(game?.teamNames ?? [], String) };
}
