// Chat during a match.

import { byId, field, isolated, make } from "./page.js";
import { loadSaved, save } from "./saved.js";
import { watchAddress } from "./watch.js";

/** @import { Client, Match } from "../sdk/tickyard.js" */

const MAX_LINES = 30;
const MAX_TEXT = 200;
const FRESH_FOR = 8000;

let muted = loadSaved("localStorage", "muted") === "1";
let teamOnly = false;
/** @type {(queue: string) => boolean} */
let isOffIn = () => false;

/**
 * @param {Client} client
 * @param {(queue: string) => boolean} chatIsOff
 */
export function setUpChat(client, chatIsOff) {
  isOffIn = chatIsOff;
  addEventListener("keydown", (event) => {
    const onControl = event.target instanceof Element && event.target.closest("#match :is(button, input, a)");
    if (event.key !== "Enter" || event.repeat || onControl || !client.match || client.match.watching) return;
    event.preventDefault();
    setOpen(true);
  });
  byId("chat-open").addEventListener("click", () => setOpen(byId("chat-form").hidden !== false));
  byId("stage").addEventListener("pointerdown", () => setOpen(false));
  byId("chat").addEventListener("keydown", (event) => {
    if (byId("chat-form").hidden) return;
    event.stopPropagation(); // The game and the overlay must not take what is typed.
    if (event.key === "Escape" && !event.isComposing) setOpen(false);
  });
  byId("chat-form").addEventListener("submit", (event) => {
    event.preventDefault();
    if (client.match) send(client.match);
  });
  byId("chat-team").addEventListener("click", () => {
    setTeamOnly(!teamOnly);
    byId("chat-text").focus();
  });
  byId("chat-mute").addEventListener("click", () => {
    setMuted(!muted);
    save("localStorage", "muted", muted ? "1" : "");
    setOpen(false);
  });
  byId("chat-share").addEventListener("click", async () => {
    const address = watchAddress(client.match?.room ?? "");
    const copied = await navigator.clipboard?.writeText(address).then(() => true, () => false);
    addLine("notice", copied ? "Copied. Anybody can watch at " : "Anybody can watch at ", make("code", {}, address));
  });
  setMuted(muted);
}

/**
 * Shows what is said until the match ends.
 * @param {Match} match
 */
export function showChat(match) {
  byId("chat-log").replaceChildren();
  field("chat-text").value = "";
  byId("chat-text").hidden = isOffIn(match.queue);
  byId("chat-mute").hidden = isOffIn(match.queue);
  byId("chat-share").hidden = !match.watchable;
  setTeamOnly(false);
  offerTeam(match);
  match.on("roster", () => offerTeam(match));
  match.on("said", ({ from, text, teamOnly: toTeam }) => {
    const own = from.seat === match.seat;
    const ally = from.team === match.roster.find(({ seat }) => seat === match.seat)?.team;
    if (own || !muted) addLine(own ? "own" : ally ? "ally" : "rival", make("b", {}, isolated(from.name), toTeam ? " (team):" : ":"), " ", isolated(text));
  });
  match.on("restored", () => addLine("notice", "The server was lost, so the match has gone back a moment."));
  match.on("closing", (ms) => addLine("notice", `This server stops in ${Math.round(ms / 1000)} s. You will be taken to another.`));
  match.on("end", () => setOpen(false));
}

/**
 * Offers to tell only the team, while it has another person. An offer that was taken up stays, so that a message is
 * never sent to everybody because a team-mate has left.
 * @param {Match} match
 */
function offerTeam({ roster, seat, queue }) {
  const team = roster.find((occupant) => occupant.seat === seat)?.team;
  const hasAlly = roster.some((occupant) => occupant.team === team && occupant.seat !== seat && !occupant.bot);
  byId("chat-team").hidden = isOffIn(queue) || (!hasAlly && !teamOnly);
}

/** @param {boolean} on */
function setTeamOnly(on) {
  teamOnly = on;
  byId("chat-team").ariaPressed = String(on);
  field("chat-text").placeholder = on ? "Tell your team" : "Say something";
}

/** @param {Match} match */
function send(match) {
  const input = field("chat-text");
  const text = takeMessage(input);
  setOpen(false);
  if (!text) return;
  const sent = teamOnly ? match.sayToTeam(text) : match.say(text);
  sent.catch((error) => {
    input.value ||= text; // The player can try again without typing it.
    addLine("notice", whyUnsent(error));
  });
}

/**
 * Empties a field, and returns what it held as one line that is short enough to send.
 * @param {HTMLInputElement} input
 */
export function takeMessage(input) {
  const text = [...input.value.replace(/\s+/g, " ").trim()].slice(0, MAX_TEXT).join("");
  input.value = "";
  return text;
}

/** @param {{code: string, message: string}} error */
export function whyUnsent({ code, message }) {
  return code === "too_fast" ? "Not sent: wait a moment between messages." : `Not sent: ${message}`;
}

/**
 * @param {string} className
 * @param {...(Node | string)} parts
 */
function addLine(className, ...parts) {
  const log = byId("chat-log");
  const line = log.appendChild(make("p", { className }, ...parts));
  if (log.children.length > MAX_LINES) log.firstElementChild?.remove();
  log.scrollTop = log.scrollHeight;
  setTimeout(() => line.classList.add("old"), FRESH_FOR);
}

/** @param {boolean} open */
function setOpen(open) {
  byId("chat-form").hidden = !open;
  byId("chat").classList.toggle("open", open);
  byId("chat-open").ariaExpanded = String(open);
  byId("chat-log").scrollTop = byId("chat-log").scrollHeight;
  if (open) byId("chat-text").focus();
  else if (byId("chat").contains(document.activeElement)) /** @type {HTMLElement} */ (document.activeElement).blur();
}

/** @param {boolean} on */
function setMuted(on) {
  muted = on;
  byId("chat").classList.toggle("muted", on);
  byId("chat-mute").textContent = on ? "Unmute" : "Mute";
  if (on) byId("chat-log").replaceChildren();
}
