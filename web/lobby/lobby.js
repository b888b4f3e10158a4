// The lobby: it shows the screen that fits the client's status, for any game.

import { Client } from "../sdk/tickyard.js";
import { dropFromAddress, forgetToken, takeToken, tokenInAddress } from "./address.js";
import { showAnnouncement } from "./announcement.js";
import { setUpLeaderboard, showLeaderboard } from "./board.js";
import { setUpChat } from "./chat.js";
import { chosenData, loadChoices } from "./choices.js";
import { setUpFinishedCard } from "./finished.js";
import { joinFriends, isLeader, setUpFriends, showFriends } from "./friends.js";
import { clearHistoryEntry, historyEntry, pushBoard, recordEnding } from "./history.js";
import { chosenName, fillInName, setUpRenaming, showIdentity } from "./identity.js";
import { readImpairment } from "./impair.js";
import { setUpLeaveButton } from "./leave.js";
import { setUpOverlay } from "./overlay.js";
import { byId, showProblem, showScreen } from "./page.js";
import { followProfile } from "./profile.js";
import { showQueues, pollQueues } from "./queues.js";
import { chosenRegion, clearRegionNews, reportLoss, setUpRegions } from "./region.js";
import { followRematch } from "./rematch.js";
import { setUpReports } from "./report.js";
import { scrollToOwnRow, showResult, showNextSteps } from "./result.js";
import { setUpStage, teamNamesIn } from "./stage.js";
import { showWaiting, stopWaiting } from "./waiting.js";

/** @import { Queue, Result, TickyardError } from "../sdk/tickyard.js" */
/** @import { MatchKind } from "./outcome.js" */

const query = new URLSearchParams(location.search);
const token = takeToken();
const { impair, notice } = readImpairment(query);
const webrtc = query.get("webrtc") !== "0";
const client = new Client({ url: new URL(".", location.href), token, remember: true, webrtc, impair, region: chosenRegion() });

/** @type {{queues: Queue[], guests: boolean}} */
let listed = { queues: [], guests: true };
/** What the player is waiting for. The queue is empty if they did not ask for the match. */
let chosen = { queue: "", rematch: false };
/** @type {Result | null} The last, until the player moves on. */
let result = null;
/** @type {MatchKind} That of the last match. Its result does not say why it is unrated. */
let matchKind = "other";

/** @param {string} name */
const queueNamed = (name) => listed.queues.find((queue) => queue.name === name);

/**
 * @param {string} queue
 * @param {string} [rematch] A room.
 */
function join(queue, rematch) {
  chosen = { queue, rematch: rematch !== undefined };
  dropFromAddress("watch");
  clearHistoryEntry();
  showProblem("");
  clearRegionNews();
  client.queue(queue, { name: chosenName(), data: chosenData(queueNamed(queue)?.game), rematch });
}

/** @param {string} name A queue's. The player brings what they picked last time, if that can be found out. */
async function joinByLink(name) {
  listed = await client.queues().catch(() => listed);
  await loadChoices(queueNamed(name));
  if (!client.match) join(name); // After a reload, the client may be back in its seat by now.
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
    allowed: admitted && isLeader(client),
  });
  showFriends(client, queues, admitted);
  byId("home").classList.toggle("private", Boolean(party?.queue));
  if (result) showNextSteps(client, result, queueNamed(result.queue));
  if (["connecting", "queued", "joining"].includes(status)) showWaiting(client, queueNamed(chosen.queue), chosen.rematch);
  else stopWaiting();
}

function showStatus() {
  const { status } = client;
  document.body.dataset.status = status;
  byId("cut-off").hidden = status !== "cut-off";
  if (status === "queued" || status === "joining") showProblem("");
  if (status === "joining") noteMatchKind(); // A match can end before the game has loaded.
  if (status === "playing" || status === "cut-off") showScreen("match");
  if (status === "idle") goHome();
  refresh();
}

function noteMatchKind() {
  if (client.match?.rated) matchKind = "rated";
  else matchKind = chosen.rematch || client.party?.queue ? "chosen" : "other";
}

/** Shows the result or the leaderboard that the tab's history has, after Back, Forward or a reload. */
function showHistoryEntry() {
  if (client.status === "connecting") return; // After a reload, the player may yet turn out to have a seat.
  if (client.status !== "idle") return clearHistoryEntry();
  const { ending, board } = historyEntry();
  const drawn = result?.id === ending?.result.id;
  result = ending?.result ?? null;
  refresh();
  if (ending && !drawn) showResult(client, ending);
  if (board) showLeaderboard(client, board);
  else showScreen(ending ? "result" : "home");
}

/** @param {string} queue */
function openLeaderboard(queue) {
  pushBoard(queue);
  showLeaderboard(client, queue);
}

/** @param {TickyardError} loss What went with a region. */
function recoverFrom({ message, queue }) {
  showProblem("");
  if (queue) join(queue);
  else clearAddress();
  reportLoss(message);
}

function clearAddress() {
  dropFromAddress("queue");
  dropFromAddress("watch");
}

function goHome() {
  result = null;
  chosen = { queue: "", rematch: false };
  showScreen("home");
}

client.on("status", showStatus);
client.on("status", () => history.state && showHistoryEntry());
client.on("party", refresh);
client.on("loading", refresh);
client.on("announcement", showAnnouncement);
client.on("queued", ({ queue }) => {
  chosen.queue = queue; // A party's leader may have chosen it.
  refresh();
});
client.on("error", (error) => {
  console.error(error, error.cause ?? "");
  if (error.code === "region_lost") return recoverFrom(error);
  if (error.code === "no_guests" && !token) return; // The page says so already.
  if (error.code !== "bad_token" || !token) return showProblem(error.message);
  forgetToken();
  showProblem(`Your sign-in was refused: ${error.message}`);
});
client.on("result", (ended) => {
  if (client.status !== "idle") return; // The next match is already on its way.
  result = ended;
  refresh();
  const ending = { result, queue: queueNamed(ended.queue), kind: matchKind, player: client.player?.id, teamNames: teamNamesIn(ended.room) };
  showResult(client, ending);
  recordEnding(ending);
});
client.on("match", (match) => {
  chosen.queue = match.queue;
  noteMatchKind();
});

byId("choice").addEventListener("submit", (event) => {
  event.preventDefault();
  const queue = /** @type {HTMLButtonElement | null} */ (event.submitter)?.value;
  if (queue) join(queue);
});
byId("queues").addEventListener("click", ({ target }) => {
  const { queue } = /** @type {HTMLElement} */ (target).dataset;
  if (queue) openLeaderboard(queue);
});
for (const [id, act] of Object.entries({
  start: () => client.party?.queue && join(client.party.queue),
  again: () => result && join(result.queue),
  rematch: () => result && join(result.queue, result.room),
  "result-board": () => result && openLeaderboard(result.queue),
  "board-back": () => history.back(),
  cancel() {
    clearAddress();
    client.cancel();
  },
  back() {
    clearAddress();
    clearHistoryEntry();
    goHome();
  },
})) {
  byId(id).addEventListener("click", act);
}
byId("name").addEventListener("input", refresh);
byId("queues").addEventListener("change", refresh);
addEventListener("popstate", showHistoryEntry);
addEventListener("hashchange", () => tokenInAddress() && location.reload());
matchMedia("(orientation: portrait)").addEventListener("change", scrollToOwnRow); // The rows change height when a phone is turned.

byId("impaired").textContent = notice;
fillInName(client);
setUpRenaming(client);
followProfile(client, refresh);
followRematch(client, refresh);
setUpRegions(client);
setUpFriends(client);
setUpLeaderboard(client);
setUpStage(client);
setUpChat(client, (queue) => queueNamed(queue)?.chatOff ?? false);
setUpReports(client);
setUpOverlay(query.get("overlay") === "1");
setUpLeaveButton(client, clearAddress);
setUpFinishedCard(client, { again: join, left: clearAddress });
client.stayConnected(); // A studio's backend may arrange a match for a player who is only looking at the lobby.
showStatus();
pollQueues(client, (list) => {
  listed = list;
  refresh();
});

const [code, wanted, watched] = [query.get("party"), query.get("queue"), query.get("watch")];
if (history.state) showHistoryEntry(); // The player has already done what the address asks for.
else if (code) joinFriends(client, code).then(() => dropFromAddress("party"));
else if (wanted) joinByLink(wanted);
else if (watched) client.watch(watched).catch((error) => showProblem(error.message));

// For the browser's console, and for tests.
Object.assign(globalThis, { tickyard: client });
