import { byId } from "./page.js";

/** @import { Client } from "../sdk/tickyard.js" */

/**
 * Makes the Leave button work. It asks first if leaving would cost the player something.
 * @param {Client} client
 * @param {() => void} left
 */
export function setUpLeaveButton(client, left) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("forfeit"));
  const leave = () => {
    left();
    client.match?.leave();
  };
  byId("leave").addEventListener("click", () => {
    const warning = warningFor(client);
    if (!warning) return leave();
    byId("forfeit-cost").textContent = warning.cost;
    byId("forfeit-leave").textContent = warning.button;
    dialog.showModal();
  });
  byId("forfeit-leave").addEventListener("click", leave);
  byId("forfeit-stay").addEventListener("click", () => dialog.close());
  dialog.addEventListener("keydown", (event) => event.stopPropagation()); // Otherwise the game would take Space.
  dialog.addEventListener("close", () => byId("leave").blur());
  client.on("match", (match) => match.on("end", () => dialog.close()));
  client.on("finished", () => dialog.close()); // Leaving costs nothing from then on.
}

/** @param {Client} client */
function warningFor({ match, party }) {
  if (!match || match.watching || match.result) return null;
  if (match.rated) return { cost: "It is rated, so leaving counts as a loss.", button: "Leave and lose" };
  if (party?.queue) return { cost: "It is private, so you cannot come back into it.", button: "Leave" };
  return null;
}
