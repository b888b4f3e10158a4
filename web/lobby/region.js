// The player's region: its ping, the menu that changes it, and why they were moved. A game with no regions shows none of it.

import { showAnnouncement } from "./announcement.js";
import { isLeader } from "./friends.js";
import { byId, make } from "./page.js";
import { describeMove, describeUnusableChoice, regionState, regionTitle } from "./regionwording.js";
import { loadSaved, save } from "./saved.js";

/** @import { Client, Region, RegionChange } from "../sdk/tickyard.js" */

/** How often the regions are measured while the menu is open, or the page says that one is closed or unreachable. In ms. */
const MEASURE_EVERY = 15_000;
/** If a match begins before news has been on the screen for this long, it stays over the match for the rest. In ms. */
const TIME_TO_READ = 7000;

/** @type {string | null} Null for automatic. */
let chosen = loadSaved("localStorage", "region") || null;
/** What was lost with a region, the player's last move, and when either was first shown. */
let news = { loss: "", move: "", at: 0 };
let redraw = () => {};

/** The region that the player has chosen, on this visit or an earlier one. */
export function chosenRegion() {
  return chosen;
}

export function clearRegionNews() {
  news = { loss: "", move: "", at: 0 };
  redraw();
}

/** @param {string} loss What went with a region that is down. */
export function reportLoss(loss) {
  news = { loss, move: "", at: performance.now() };
  redraw();
}

/** @param {Client} client */
export function setUpRegions(client) {
  const menu = /** @type {HTMLDetailsElement} */ (byId("region"));
  redraw = () => draw(client);
  for (const type of /** @type {const} */ (["regions", "status", "party"])) client.on(type, redraw);
  client.on("region", (change) => noteMove(client, change));
  client.on("result", clearRegionNews);
  client.on("match", () => {
    const left = news.at + TIME_TO_READ - performance.now();
    if (left > 0 && newsText()) showAnnouncement(newsText(), left);
    clearRegionNews();
  });

  byId("region-choices").addEventListener("change", ({ target }) => {
    chosen = /** @type {HTMLInputElement} */ (target).value || null;
    save("localStorage", "region", chosen ?? "");
    client.setRegion(chosen);
    clearRegionNews();
  });
  menu.addEventListener("toggle", () => menu.open && client.measureRegions());
  menu.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    menu.open = false;
    menu.querySelector("summary")?.focus();
  });
  setInterval(() => {
    const isSeen = !document.hidden && !byId("home").hidden;
    const showsFault = client.regions.some(({ name, open, reachable }) => (name === chosen || name === client.region) && (!open || reachable === false));
    if (isSeen && (menu.open || showsFault)) client.measureRegions();
  }, MEASURE_EVERY);
  redraw();
}

/**
 * @param {Client} client
 * @param {RegionChange} change
 */
function noteMove(client, change) {
  const isExplained = news.loss && change.reason === "lost";
  const move = isExplained ? `You were moved to ${regionTitle(change.region)}.` : describeMove(change, { inParty: client.party !== null, chosen });
  news = { loss: news.loss, move, at: performance.now() };
  redraw();
}

function newsText() {
  return `${news.loss} ${news.move}`.trim();
}

/** @param {Client} client */
function draw(client) {
  const { regions, region: name, status } = client;
  const current = regions.find((region) => region.name === name);
  const choice = regions.find((region) => region.name === chosen);
  const [title, state] = current ? [regionTitle(current.name), regionState(current)] : ["", "Measuring…"];
  const noneAnswers = regions.every(({ reachable }) => reachable === false);

  byId("region").hidden = regions.length === 0;
  setText("region-name", title);
  setText("region-ping", !current && noneAnswers ? "None can be reached" : state);
  setText("region-rule", ruleFor(client, choice));
  drawChoices(regions, choice);

  setText("region-news", newsText() || describeUnusableChoice(choice, name));
  setText("waiting-news", newsText());
  // While the client connects, it may be on its way to another region.
  byId("waiting-region").hidden = !current || status === "connecting";
  setText("waiting-region", ["Region", title, state && `· ${state}`].join(" "));
}

/**
 * @param {Client} client
 * @param {Region | undefined} choice
 */
function ruleFor(client, choice) {
  if (client.party && !isLeader(client)) return "You play where your party does. Your choice applies once you lead or leave it.";
  if (client.party) return choice ? "Your party plays in the region that you choose, if it can." : "A party plays where its worst ping is lowest.";
  return choice ? "You wait in the region that you choose, even if others have more players." : "If few players are near you, you may be moved to meet others.";
}

/**
 * Brings the menu up to date in place, so that no choice is replaced under the pointer or the focus.
 * @param {Region[]} regions
 * @param {Region | undefined} choice
 */
function drawChoices(regions, choice) {
  const list = byId("region-choices");
  const names = ["", ...regions.map(({ name }) => name)];
  if (names.join() !== Array.from(list.querySelectorAll("input"), ({ value }) => value).join()) list.replaceChildren(...names.map(option));
  list.querySelectorAll("label").forEach((label, i) => {
    const region = regions[i - 1];
    const radio = /** @type {HTMLInputElement} */ (label.control);
    radio.checked = region === choice;
    // The checked one stays enabled, because the keyboard enters the group by it.
    radio.disabled = Boolean(region) && !radio.checked && (!region.open || region.reachable === false);
    /** @type {HTMLElement} */ (label.lastElementChild).textContent = region ? regionState(region) : "";
  });
}

/** @param {string} name Empty for automatic. */
function option(name) {
  const radio = Object.assign(document.createElement("input"), { type: "radio", name: "region", value: name });
  const title = make("span", { translate: !name }, name ? regionTitle(name) : "Automatic");
  return make("label", {}, radio, title, document.createElement("small"));
}

/**
 * Leaves text that has not changed alone, since a screen reader would read it out again.
 * @param {string} id
 * @param {string} text
 */
function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}
