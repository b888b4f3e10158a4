// Reporting another player to the operators.

import { byId, isolated, make } from "./page.js";

/** @import { Client, Match } from "../sdk/tickyard.js" */

/**
 * @param {Client} client
 * @param {(text: string) => void} tell Says how it went.
 */
export function setUpReports(client, tell) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("report"));
  const form = /** @type {HTMLFormElement} */ (byId("report-form"));
  byId("chat-report").addEventListener("click", () => {
    const others = client.match ? otherPeople(client.match) : [];
    if (others.length === 0) return tell("There is nobody else to report.");
    form.reset();
    byId("report-player").replaceChildren(...others.map(({ player, name }) => make("option", { value: player }, isolated(name))));
    dialog.showModal();
  });
  dialog.addEventListener("keydown", (event) => event.stopPropagation()); // The game must not take what is typed.
  byId("report-cancel").addEventListener("click", () => dialog.close());
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    dialog.close();
    const values = new FormData(form);
    client.report(String(values.get("player")), String(values.get("reason"))).then(
      () => tell("Your report was sent."),
      (error) => tell(`Not reported: ${error.message}`),
    );
  });
}

/** @param {Match} match */
const otherPeople = ({ roster, seat }) => roster.filter((occupant) => !occupant.bot && occupant.seat !== seat);
