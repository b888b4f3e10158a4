// The match's screen: the game, and what the lobby lays over it.

import { showChat } from "./chat.js";
import { showLinkStats } from "./overlay.js";
import { byId } from "./page.js";
import { wantsShapes } from "./query.js";
import { setUpSeatMenu } from "./watch.js";

/** @import { Client } from "../sdk/tickyard.js" */

/** @param {Client} client */
export function setUpStage(client) {
  client.mount(byId("stage"), { overlay: "none", shapes: wantsShapes() }); // The lobby has an overlay of its own.
  client.on("match", (match) => {
    byId("rated").hidden = !match.rated;
    showLinkStats(match);
    showChat(match);
    setUpSeatMenu(match);
  });
  // A clicked button would keep the focus, and with it the Enter that opens the chat.
  byId("match").addEventListener("click", ({ target, detail }) => {
    const byPointer = detail > 0;
    if (byPointer) /** @type {Element} */ (target).closest("button")?.blur();
  });
}
