// The lobby: it shows the screen that fits the client's status, for any game.

import { Client } from "../sdk/tickyard.js";
import { readImpairment } from "./impair.js";
import { offerOverlay } from "./overlay.js";
import { byId, showProblem, showScreen } from "./page.js";
import { listQueues } from "./queues.js";
import { showResult } from "./result.js";
import { play } from "./stage.js";

/** @import { Queue, Status } from "../sdk/tickyard.js" */

const NAME_KEY = "tickyard.name";
const MAX_NAME = 24;

const address = new URL(location.href);
const { impair, notice } = readImpairment(address.searchParams);
const client = new Client({ url: new URL(".", address), webrtc: address.searchParams.get("webrtc") !== "0", impair });
const nameField = /** @type {HTMLInputElement} */ (byId("name"));
/** @type {Queue[]} */
let queues = [];
let chosen = "";

/** @param {string} queue */
function join(queue) {
  // maxlength would count UTF-16 units, and could cut an emoji in half.
  const name = [...nameField.value.trim()].slice(0, MAX_NAME).join("");
  try {
    localStorage.setItem(NAME_KEY, name);
  } catch {
    // Without storage the name is only not remembered.
  }
  chosen = queue;
  showProblem("");
  client.queue(queue, { name });
}

function savedName() {
  try {
    return localStorage.getItem(NAME_KEY) ?? "";
  } catch {
    return "";
  }
}

/** @param {Status} status */
function showStatus(status) {
  document.body.dataset.status = status;
  byId("cut-off").hidden = status !== "cut-off";
  if (status === "idle") return showScreen("home");
  if (status === "playing" || status === "cut-off") return showScreen("match");
  const bots = queues.find(({ name }) => name === chosen)?.bots;
  const [title, detail] = {
    connecting: ["Connecting…", "Waiting for the server to answer."],
    queued: ["Looking for players…", `You are in the ${chosen} queue. ${bots ? "Bots will fill any empty seats." : ""}`],
    joining: ["Match found", "Taking your seat…"],
  }[status];
  byId("waiting-title").textContent = title;
  byId("waiting-detail").textContent = detail;
  showScreen("waiting");
}

/** Keeps a reload from queueing a player who has chosen to stop. */
function forgetQueue() {
  address.searchParams.delete("queue");
  history.replaceState(null, "", address);
}

client.on("status", showStatus);
client.on("error", (error) => {
  console.error(error, error.cause ?? "");
  showProblem(error.message);
});
client.on("result", (result) => showResult(result, client.player?.id));
client.on("match", (match) => {
  chosen = match.queue;
  play(match).catch((error) => {
    console.error(error);
    client.close();
    showProblem(`The game did not start: ${error.message}. Reload the page to try again.`);
  });
});

byId("choice").addEventListener("submit", (event) => {
  event.preventDefault();
  const queue = /** @type {HTMLButtonElement | null} */ (event.submitter)?.value;
  if (queue) join(queue);
});
byId("again").addEventListener("click", () => (chosen ? join(chosen) : showScreen("home")));
for (const [id, stop] of Object.entries({
  cancel: () => client.cancel(),
  leave: () => client.match?.leave(),
  back: () => showScreen("home"),
})) {
  byId(id).addEventListener("click", () => {
    forgetQueue();
    stop();
  });
}

byId("impaired").textContent = notice;
offerOverlay(address.searchParams.get("overlay") === "1");
nameField.value = savedName();
showStatus(client.status);
const wanted = address.searchParams.get("queue");
if (wanted) join(wanted);
listQueues(client, (listed) => {
  queues = listed;
  if (client.status === "queued") showStatus("queued");
});

// For the browser's console, and for tests.
Object.assign(globalThis, { tickyard: client });
