// Who is playing: a guest with a name of their choosing, or the holder of a studio's token.

import { byId, field, isolated, pause, showProblem } from "./page.js";
import { loadSaved, save } from "./saved.js";

/** @import { Client } from "../sdk/tickyard.js" */

const MAX_NAME = 24;
/** The least time between two renames, in ms. */
const RENAME_EVERY = 200;

let renaming = false;
/** The last name that the gateway refused, which is not sent again by itself. */
let refusedName = "";

function typedName() {
  // maxlength would count UTF-16 units, and could cut an emoji in half.
  return [...field("name").value.trim()].slice(0, MAX_NAME).join("");
}

/** Returns the name to play under, and offers it next time. */
export function chosenName() {
  save("localStorage", "name", typedName());
  return typedName();
}

/** @param {Client} client */
export function fillInName(client) {
  field("name").value = client.guest?.name ?? loadSaved("localStorage", "name");
}

/**
 * Keeps a party told of the name as it is typed, since its leader may press Play at any moment.
 * @param {Client} client
 */
export function setUpRenaming(client) {
  client.on("party", () => sendName(client));
  byId("name").addEventListener("input", () => {
    if (refusedName) showProblem("");
    refusedName = "";
    sendName(client);
  });
  byId("name").addEventListener("keydown", (event) => {
    if (event.key === "Enter" && client.party) event.preventDefault(); // A leader's Enter would queue everybody.
  });
}

/** @param {Client} client */
async function sendName(client) {
  if (renaming) return;
  renaming = true;
  while (client.party && client.guest && !["", client.guest.name, refusedName].includes(typedName())) {
    const name = chosenName();
    await client.renameInParty(name).catch((error) => {
      refusedName = name;
      showProblem(error.message);
    });
    if (client.guest?.name !== name) refusedName = name; // The gateway has trimmed it differently.
    await pause(RENAME_EVERY);
  }
  renaming = false;
}

/**
 * @param {Client} client
 * @param {{token: boolean, guests: boolean, rated: boolean}} site Whether the page has a token, guests may play, and any queue is rated.
 */
export function showIdentity(client, { token, guests, rated }) {
  const { player } = client;
  byId("guest").hidden = token || !guests;
  byId("members-only").hidden = token || guests;
  byId("tagline").hidden = token || !guests;
  byId("account").hidden = !token || !player;
  byId("account-name").textContent = player?.name ?? "";
  byId("name-note").replaceChildren(...(rated ? ratingNote(client) : []));
}

/** @param {Client} client */
function ratingNote(client) {
  const { guest, party } = client;
  if (!party && guest?.name !== typedName() && client.isGuestInUse(typedName())) {
    return ["You are already in another tab. Here you would be a separate guest, with a new rating that ends when this tab closes."];
  }
  if (!guest) return [];
  if (party || guest.name === typedName()) return guest.remembered ? [] : ["This window is a separate guest, whose rating ends when it closes."];
  const warning = "Another name is another player, with a rating of their own.";
  if (!guest.remembered) return [warning];
  return guest.name ? [`${warning} Type `, isolated(guest.name), " to get yours back."] : [`${warning} Clear the name to get yours back.`];
}
