// Reporting another player to the operators, during a match or after it.

import { byId, field, isolated, make } from "./page.js";

/** @import { Client, Match } from "../sdk/tickyard.js" */

/** @type {Map<string, string>} The names of the other people in the latest match by their ids, even after they have left it. */
const met = new Map();

/** @param {Client} client */
export function setUpReports(client) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("report"));
  const form = /** @type {HTMLFormElement} */ (byId("report-form"));
  const open = () => {
    form.reset();
    byId("report-player").replaceChildren(...Array.from(met, ([id, name]) => make("option", { value: id }, isolated(name))));
    byId("report-note").textContent = "The recent chat is sent with your report.";
    field("report-send").disabled = false;
    dialog.showModal();
  };
  byId("chat-report").addEventListener("click", open);
  byId("result-report").addEventListener("click", open);
  byId("report-close").addEventListener("click", () => dialog.close());
  byId("report-player").addEventListener("change", () => (field("report-send").disabled = false));
  dialog.addEventListener("keydown", (event) => event.stopPropagation()); // The game must not take what is typed.
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    send(client, new FormData(form));
  });
  client.on("match", (match) => {
    dialog.close();
    met.clear();
    meet(match);
    match.on("roster", () => meet(match));
  });
}

/** @param {Match} match */
function meet({ roster, seat, watching }) {
  for (const other of watching ? [] : roster) {
    if (other.player && other.seat !== seat) met.set(other.player, other.name);
  }
  for (const id of ["chat-report", "result-report"]) byId(id).hidden = met.size === 0;
}

/**
 * A report that fails stays in the form, so that the player can send it again.
 * @param {Client} client
 * @param {FormData} values
 */
async function send(client, values) {
  field("report-send").disabled = true;
  try {
    await client.report(String(values.get("player")), String(values.get("reason")));
    byId("report-note").textContent = "Your report was sent.";
  } catch (error) {
    byId("report-note").textContent = `Not reported: ${/** @type {Error} */ (error).message}`;
    field("report-send").disabled = false;
  }
  byId("report-close").focus();
}
