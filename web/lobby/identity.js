// Who is playing: a guest with a name of their choosing, or the holder of a studio's token.

import { byId, field, isolated } from "./page.js";
import { loadSaved, save } from "./saved.js";

/** @import { Client } from "../sdk/tickyard.js" */

const MAX_NAME = 24;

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
 * @param {Client} client
 * @param {{token: boolean, guests: boolean, rated: boolean}} site Whether the page has a token, guests may play, and any queue is rated.
 */
export function showIdentity(client, { token, guests, rated }) {
  const { player, party } = client;
  byId("guest").hidden = token || !guests;
  byId("members-only").hidden = token || guests;
  byId("tagline").hidden = token || !guests;
  byId("account").hidden = !token || !player;
  byId("account-name").textContent = player?.name ?? "";
  // A member takes a new name by joining anew, which would cost a leader the lead.
  field("name").readOnly = party !== null && party.members[0].id === player?.id;
  byId("name-note").replaceChildren(...(rated ? ratingNote(client) : []));
}

/** @param {Client} client */
function ratingNote({ guest }) {
  if (!guest) return [];
  if (guest.name === typedName()) return guest.remembered ? [] : ["This window is a separate guest, whose rating ends when it closes."];
  const warning = "Another name is another player, with a rating of their own.";
  if (!guest.remembered) return [warning];
  return guest.name ? [`${warning} Type `, isolated(guest.name), " to get yours back."] : [`${warning} Clear the name to get yours back.`];
}
