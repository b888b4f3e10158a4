// Playing with friends: making or joining a party or a private room, and being in one.

import { partyLink } from "./address.js";
import { chosenData } from "./choices.js";
import { titleOf } from "./games.js";
import { chosenName } from "./identity.js";
import { byId, field, isolated, make, nameWith, showProblem } from "./page.js";
import { setUpPartyChat } from "./partychat.js";
import { botsOf, showSetup } from "./setup.js";

/** @import { Client, Party, Queue } from "../sdk/tickyard.js" */

const COPIED_FOR = 2000;

/**
 * Whether the player is the one to press Play: alone, or a party's leader.
 * @param {Client} client
 */
export function isLeader({ party, player }) {
  return !party || party.members[0].id === player?.id;
}

/**
 * @param {Client} client
 * @param {string} code
 */
export function joinFriends(client, code) {
  // People paste the whole link as readily as the code.
  return attempt(client.joinParty(code.match(/[?&]party=([^&#]*)/)?.[1] ?? code, { name: chosenName() }));
}

/** @param {Client} client */
export function setUpFriends(client) {
  byId("create-party").addEventListener("click", () => attempt(client.createParty({ name: chosenName() })));
  byId("create-room").addEventListener("click", () => attempt(client.createPrivateRoom(field("room-queue").value, { name: chosenName() })));
  byId("join").addEventListener("submit", (event) => {
    event.preventDefault();
    joinFriends(client, field("join-code").value);
  });
  byId("leave-party").addEventListener("click", () => leave(client));
  byId("copy").addEventListener("click", copyLink);
  byId("teams").addEventListener("change", ({ target }) => {
    const { value } = /** @type {HTMLInputElement} */ (target);
    if (client.party) attempt(client.joinParty(client.party.code, { data: sentChoices.data, team: value ? Number(value) : undefined }));
  });
  byId("members").addEventListener("click", ({ target }) => {
    const remove = /** @type {Element} */ (target).closest("button");
    if (remove) attempt(client.removeFromParty(remove.value));
  });
  setUpPartyChat(client);
  explainLosses(client);
}

/** Whether the player has asked to leave their party, and has yet to be answered. */
let leaving = false;

/** @param {Client} client */
async function leave(client) {
  leaving = true;
  await attempt(client.leaveParty());
  leaving = false;
}

/**
 * Says why the party's panel has gone. If the client knows the cause, its error follows and takes this one's place.
 * @param {Client} client
 */
function explainLosses(client) {
  let wasInParty = false;
  client.on("party", (party) => {
    if (party && !wasInParty) showProblem("");
    if (!party && wasInParty && !leaving) showProblem("You are no longer in the party. You were removed, or lost your connection to it.");
    wasInParty = party !== null;
  });
}

/** @type {{code?: string, data?: Record<string, number>}} What the party was last told. */
let sentChoices = {};

/**
 * Keeps the party told of the player's choices. Data for the wrong game would
 * be refused, so it goes only where there is one game that they could play.
 * @param {Client} client
 * @param {Queue[]} queues
 */
function sendChoices(client, queues) {
  const { party, player, status } = client;
  if (!party) sentChoices = {};
  const games = new Set(queues.filter(({ name }) => !party?.queue || name === party.queue).map(({ game }) => game));
  const data = games.size === 1 ? chosenData([...games][0]) : undefined;
  if (!party || !data || status !== "idle") return;
  const choices = { code: party.code, data };
  if (JSON.stringify(choices) === JSON.stringify(sentChoices)) return;
  sentChoices = choices;
  attempt(client.joinParty(party.code, { data, team: party.members.find(({ id }) => id === player?.id)?.team }));
}

/** @param {Promise<unknown>} change */
async function attempt(change) {
  showProblem("");
  byId("friends").ariaBusy = "true";
  await change.catch((error) => showProblem(error.message));
  byId("friends").ariaBusy = "false";
}

async function copyLink() {
  const link = field("party-link");
  link.select();
  // A page on plain HTTP has no navigator.clipboard, but may still copy its selection.
  const copied = document.execCommand("copy") || (await navigator.clipboard?.writeText(link.value).then(() => true, () => false));
  byId("copy").textContent = copied ? "Copied" : "Copy it by hand";
  if (copied) byId("copy").focus();
  setTimeout(() => (byId("copy").textContent = "Copy link"), COPIED_FOR);
}

/**
 * @param {Client} client
 * @param {Queue[]} queues
 * @param {boolean} admitted Whether the player may sign in.
 */
export function showFriends(client, queues, admitted) {
  const { party } = client;
  const entered = party && byId("party").hidden;
  byId("friends").hidden = party !== null || !admitted;
  byId("party").hidden = !party;
  if (party) showParty(client, party, queues.find(({ name }) => name === party.queue));
  byId("party-chat").hidden = chatIsOff(party, queues);
  if (entered) byId("party-title").focus();
  sendChoices(client, queues);

  const menu = /** @type {HTMLSelectElement} */ (byId("room-queue"));
  const names = queues.filter(({ bundle }) => bundle).map(({ name }) => name);
  if (names.join() !== Array.from(menu.options, ({ value }) => value).join()) menu.replaceChildren(...names.map((name) => new Option(titleOf(name), name)));
  field("create-room").disabled = names.length === 0;
}

/**
 * @param {Client} client
 * @param {Party} party
 * @param {Queue | undefined} queue A private room's.
 */
function showParty(client, party, queue) {
  const { code, members } = party;
  const ownID = client.player?.id;
  byId("party-title").textContent = party.queue ? `Private room · ${titleOf(party.queue)}` : "Your party";
  byId("party-code").textContent = code;
  byId("party-code").style.setProperty("--length", String(code.length)); // A code that names its region needs smaller type.
  if (field("party-link").value !== partyLink(code)) field("party-link").value = partyLink(code);
  showMembers(party, ownID);
  showTeams(party, queue, ownID);
  showSetup(client, party, queue, isLeader(client));

  const bots = queue ? botsOf(party, queue) : 0;
  const missing = queue && bots === 0 ? queue.minPlayers - members.length : 0;
  byId("start").hidden = !party.queue || !isLeader(client);
  field("start").disabled = missing > 0;
  let note = /** @type {(string | Node)[]} */ (["Pick a game when everybody is here. You will be on one team."]);
  const absent = members.find(({ id, away, playing }) => id !== ownID && (playing || (away && !party.queue)));
  if (missing > 0) note = [`Waiting for ${missing} more ${missing === 1 ? "player" : "players"}.`];
  else if (!isLeader(client) && members[0].away) note = ["Waiting for ", isolated(members[0].name), " to come back."];
  else if (isLeader(client) && absent) note = [isolated(absent.name), ` is ${stateOf(absent)}. Wait for them, or remove them.`];
  else if (!isLeader(client)) note = ["Waiting for ", isolated(members[0].name), party.queue ? " to start." : " to pick a game."];
  else if (party.queue) note = [`Start when everybody is here. ${bots > 0 && !queue?.host?.bots ? "Bots will fill any empty seats." : ""}`];
  byId("party-note").replaceChildren(...note);
}

/**
 * A party has no queue of its own, so its chat is off only when that of every queue is.
 * @param {Party | null} party
 * @param {Queue[]} queues
 */
function chatIsOff(party, queues) {
  const deciding = queues.filter(({ name }) => !party?.queue || name === party.queue);
  return deciding.length > 0 && deciding.every(({ chatOff }) => chatOff);
}

/** @param {Party["members"][number]} member */
function stateOf({ away, playing }) {
  if (away) return "away";
  return playing ? "in a match" : "";
}

/** What the list of members was made from. */
let shownMembers = "";

/**
 * Draws the members only if they have changed, so that no button is replaced under the pointer or the focus.
 * @param {Party} party
 * @param {string | undefined} ownID
 */
function showMembers({ members, queue }, ownID) {
  const source = JSON.stringify([members, queue, ownID]);
  if (source === shownMembers) return;
  shownMembers = source;
  const leads = members[0].id === ownID;
  byId("members").replaceChildren(...members.map((member, i) => {
    const { id, name, team, away, playing } = member;
    const row = make("li", {}, make("span", {}, ...nameWith(name, i === 0 && (queue ? "host" : "leader"), id === ownID ? "you" : stateOf(member))));
    row.classList.toggle("leader", i === 0);
    row.classList.toggle("away", Boolean(away));
    row.classList.toggle("playing", Boolean(playing) && !away && id !== ownID);
    if (queue && team !== undefined) row.append(make("b", {}, `Team ${team + 1}`));
    if (leads && i > 0) row.append(make("button", { type: "button", value: id, ariaLabel: `Remove ${name}` }, "Remove"));
    return row;
  }));
}

/**
 * @param {Party} party
 * @param {Queue | undefined} queue
 * @param {string | undefined} ownID
 */
function showTeams({ members }, queue, ownID) {
  byId("teams").hidden = !queue || queue.teams < 2 || queue.teamSize < 2;
  if (!queue) return;
  const choices = [undefined, ...Array(queue.teams).keys()];
  const list = byId("team-choices");
  if (list.children.length !== choices.length) {
    list.replaceChildren(...choices.map(teamChoice));
  }
  const own = members.find(({ id }) => id === ownID)?.team;
  list.querySelectorAll("input").forEach((input, i) => {
    const team = choices[i];
    input.checked = team === own;
    input.disabled = team !== undefined && team !== own && members.filter((member) => member.team === team).length >= queue.teamSize;
  });
}

/** @param {number | undefined} team */
function teamChoice(team) {
  const radio = Object.assign(document.createElement("input"), { type: "radio", name: "team", value: String(team ?? "") });
  return make("label", {}, radio, team === undefined ? "Any" : `Team ${team + 1}`);
}
