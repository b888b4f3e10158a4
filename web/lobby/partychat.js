// Chat in a party or a private room.

import { takeMessage, whyUnsent } from "./chat.js";
import { byId, field, isolated, make } from "./page.js";

/** @import { Client } from "../sdk/tickyard.js" */

const MAX_LINES = 50;

/** @param {Client} client */
export function setUpPartyChat(client) {
  let code = client.party?.code;
  client.on("party", (party) => {
    if (party?.code !== code) byId("party-log").replaceChildren();
    code = party?.code;
  });
  client.on("saidToParty", ({ from, text }) => {
    addLine(from.id === client.player?.id ? "own" : "", make("b", {}, isolated(from.name), ":"), " ", isolated(text));
  });
  byId("party-chat").addEventListener("submit", (event) => {
    event.preventDefault();
    const input = field("party-text");
    const text = takeMessage(input);
    if (!text) return;
    client.sayToParty(text).catch((error) => {
      input.value ||= text; // The player can try again without typing it.
      addLine("unsent", whyUnsent(error));
    });
  });
}

/**
 * @param {string} className
 * @param {...(Node | string)} parts
 */
function addLine(className, ...parts) {
  const log = byId("party-log");
  log.append(make("p", { className }, ...parts));
  if (log.children.length > MAX_LINES) log.firstElementChild?.remove();
  log.scrollTop = log.scrollHeight;
}
