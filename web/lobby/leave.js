import { byId } from "./page.js";

/** @import { Client } from "../sdk/tickyard.js" */

/**
 * Makes the Leave button work. It asks first if leaving would be a loss.
 * @param {Client} client
 * @param {{cost: () => string, left: () => void}} match The cost of leaving is empty if there is none.
 */
export function setUpLeaveButton(client, { cost, left }) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("forfeit"));
  const leave = () => {
    left();
    client.match?.leave();
  };
  byId("leave").addEventListener("click", () => {
    byId("forfeit-cost").textContent = cost();
    if (cost()) dialog.showModal();
    else leave();
  });
  byId("forfeit-leave").addEventListener("click", leave);
  byId("forfeit-stay").addEventListener("click", () => dialog.close());
  dialog.addEventListener("keydown", (event) => event.stopPropagation()); // Otherwise the game would take Space.
  dialog.addEventListener("close", () => byId("leave").blur());
  client.on("match", (match) => match.on("end", () => dialog.close()));
}
