// The lobby: it shows the screen that fits the client's status, for any game.

import { Client } from "../sdk/tickyard.js";
import { dropFromAddress, forgetToken, takeToken, tokenInAddress } from "./address.js";
import { showAnnouncement } from "./announcement.js";
import { offerBoard, showBoard } from "./board.js";
import { offerChat } from "./chat.js";
import { chosenData, recallChoices } from "./choices.js";
import { joinFriends, leads, offerFriends, showFriends } from "./friends.js";
import { chosenName, offerName, showIdentity } from "./identity.js";
import { readImpairment } from "./impair.js";
import { offerLeave } from "./leave.js";
import { offerOverlay } from "./overlay.js";
import { byId, showProblem, showScreen } from "./page.js";
import { showQueues, watchQueues } from "./queues.js";
import { showResult, showSequels } from "./result.js";
import { play } from "./stage.js";
import { showWaiting, stopWaiting } from "./waiting.js";

/** @import { Queue, Result } from "../sdk/tickyard.js" */

const query = new URLSearchParams(location.search);
const token = takeToken();
const { impair, notice } = readImpairment(query);
const client = new Client({ url: new URL(".", location.href), token, remember: true, webrtc: query.get("webrtc") !== "0", impair });

/** @type {{queues: Queue[], guests: boolean}} */
let listed = { queues: [], guests: true };
/** What the player last waited for. */
let chosen = { queue: "", rematch: false };
/** @type {Result | null} The last, until the player moves on. */
let result = null;

/** @param {string} name */
const queueNamed = (name) => listed.queues.find((queue) => queue.name === name);

/**
 * @param {string} queue
 * @param {string} [rematch] A room.
 */
function join(queue, rematch) {
  chosen = { queue, rematch: rematch !== undefined };
  dropFromAddress("watch");
  showProblem("");
  client.queue(queue, { name: chosenName(), data: chosenData(queueNamed(queue)?.game), rematch });
}

/** @param {string} name A queue's. The player brings what they picked last time, if that can be found out. */
async function joinByLink(name) {
  listed = await client.queues().catch(() => listed);
  await recallChoices(queueNamed(name));
  if (!client.match) join(name); // after a reload, it may be back in its seat by now
}

/** Brings every screen up to date, without changing which is shown. */
function refresh() {
  const { queues, guests } = listed;
  const { party, status } = client;
  const admitted = guests || token !== undefined;
  showIdentity(client, { token: token !== undefined, guests, rated: queues.some(({ rated }) => rated) });
  const room = queues.filter(({ name }) => name === party?.queue).map((queue) => ({ ...queue, rated: false, waiting: 0 }));
  showQueues(party?.queue ? room : queues, {
    size: party && !party.queue ? party.members.length : 1,
    allowed: admitted && leads(client),
  });
  showFriends(client, queues, admitted);
  byId("home").classList.toggle("private", Boolean(party?.queue));
  if (result) showSequels(client, result, queueNamed(result.queue));
  if (["connecting", "queued", "joining"].includes(status)) showWaiting(client, queueNamed(chosen.queue), chosen.rematch);
  else stopWaiting();
}

function showStatus() {
  const { status } = client;
  document.body.dataset.status = status;
  byId("cut-off").hidden = status !== "cut-off";
  if (status === "queued" || status === "joining") showProblem("");
  if (status === "playing" || status === "cut-off") showScreen("match");
  if (status === "idle") goHome();
  refresh();
}

function costOfLeaving() {
  return client.match?.rated && !client.match.watching ? "It is rated, so leaving counts as a loss." : "";
}

function forgetAddress() {
  dropFromAddress("queue");
  dropFromAddress("watch");
}

function goHome() {
  result = null;
  chosen.rematch = false;
  showScreen("home");
}

client.on("status", showStatus);
client.on("party", refresh);
client.on("announcement", showAnnouncement);
client.on("queued", ({ queue }) => {
  chosen.queue = queue; // the leader may have chosen it
  refresh();
});
client.on("error", (error) => {
  console.error(error, error.cause ?? "");
  if (error.code === "no_guests" && !token) return; // the page says so already
  if (error.code !== "bad_token" || !token) return showProblem(error.message);
  forgetToken();
  showProblem(`Your sign-in was refused: ${error.message}`);
});
client.on("result", (ended) => {
  if (client.status !== "idle") return; // the next match is already on its way
  result = ended;
  refresh();
  showResult(client, ended, queueNamed(ended.queue));
});
client.on("match", (match) => {
  chosen.queue = match.queue;
  play(match).catch((error) => {
    console.error(error);
    client.close();
    showProblem(`The game did not start: ${error.message}. Reload the page to try again. The browser's console says where its game.js failed.`);
  });
});

byId("choice").addEventListener("submit", (event) => {
  event.preventDefault();
  const queue = /** @type {HTMLButtonElement | null} */ (event.submitter)?.value;
  if (queue) join(queue);
});
byId("queues").addEventListener("click", ({ target }) => {
  const { queue } = /** @type {HTMLElement} */ (target).dataset;
  if (queue) showBoard(client, queue);
});
for (const [id, act] of Object.entries({
  start: () => client.party?.queue && join(client.party.queue),
  again: () => result && join(result.queue),
  rematch: () => result && join(result.queue, result.room),
  "result-board": () => result && showBoard(client, result.queue),
  "board-back": () => showScreen(result ? "result" : "home"),
  cancel() {
    forgetAddress();
    client.cancel();
  },
  back() {
    forgetAddress();
    goHome();
  },
})) {
  byId(id).addEventListener("click", act);
}
byId("name").addEventListener("input", refresh);
byId("queues").addEventListener("change", refresh);
addEventListener("hashchange", () => tokenInAddress() && location.reload());

byId("impaired").textContent = notice;
offerName(client);
offerFriends(client);
offerBoard(client);
offerChat(client);
offerOverlay(query.get("overlay") === "1");
offerLeave(client, { cost: costOfLeaving, left: forgetAddress });
client.stayConnected(); // A studio's backend may arrange a match for a player who is only looking at the lobby.
showStatus();
watchQueues(client, (list) => {
  listed = list;
  refresh();
});

const [code, wanted, watched] = [query.get("party"), query.get("queue"), query.get("watch")];
if (code) joinFriends(client, code).then(() => dropFromAddress("party"));
else if (wanted) joinByLink(wanted);
else if (watched) client.watch(watched).catch((error) => showProblem(error.message));

// For the browser's console, and for tests.
Object.assign(globalThis, { tickyard: client });
