// The queues' cards.

import { showChoices } from "./choices.js";
import { aboutGame, titleOf } from "./games.js";
import { byId, make, pause } from "./page.js";
import { describeQueue } from "./wording.js";

/** @import { Client, Queue } from "../sdk/tickyard.js" */

const POLL_EVERY = 2500;
const MAX_PRELOADED = 2;

/**
 * Lists the queues, and again every few seconds while somebody is looking at them.
 * @param {Client} client
 * @param {(list: {queues: Queue[], guests: boolean}) => void} listed
 */
export async function pollQueues(client, listed) {
  let everListed = false;
  for (;;) {
    const visible = !document.hidden && !byId("home").hidden;
    if (visible || !everListed) {
      const list = await client.queues().catch(() => null);
      byId("queues-note").textContent = noteAbout(list);
      if (list) {
        everListed = true;
        showMaintenance(list.maintenance ?? "");
        preload(client, list.queues);
        listed(list);
      }
    }
    await pause(POLL_EVERY * (1 + Math.random()));
  }
}

/** @param {{queues: Queue[]} | null} list Null if the request failed. */
function noteAbout(list) {
  if (!list) return "Cannot reach the server. Trying again…";
  return list.queues.length > 0 ? "" : "This server has no queues yet.";
}

/** @param {string} message Empty while players can queue. */
function showMaintenance(message) {
  const notice = byId("maintenance");
  notice.hidden = message === "";
  if (notice.textContent !== message) notice.textContent = message; // A screen reader would read it out again.
}

/** @type {Set<string>} */
const preloaded = new Set();

/**
 * @param {Client} client
 * @param {Queue[]} queues
 */
function preload(client, queues) {
  for (const queue of queues) {
    if (!queue.bundle || preloaded.has(queue.bundle) || preloaded.size >= MAX_PRELOADED) continue;
    preloaded.add(queue.bundle);
    client.preload(queue);
  }
}

/**
 * Brings the cards up to date in place, so that no button is replaced under the pointer or the focus.
 * @param {Queue[]} queues
 * @param {{size: number, allowed: boolean}} party How many would be queued, and whether this player may do it.
 */
export function showQueues(queues, { size, allowed }) {
  const list = byId("queues");
  const template = /** @type {HTMLTemplateElement} */ (byId("queue-card"));
  while (list.children.length > queues.length) list.lastElementChild?.remove();
  while (list.children.length < queues.length) list.append(template.content.children[0].cloneNode(true));

  const main = queues.find(({ bundle }) => bundle);
  queues.forEach((queue, i) => {
    const card = list.children[i];
    const part = (/** @type {string} */ selector) => /** @type {HTMLButtonElement} */ (card.querySelector(selector));
    const obstacle = whyUnplayable(queue, size);
    part("h2").textContent = titleOf(queue.name);
    part(".rules").textContent = obstacle || describeQueue({ ...queue, name: titleOf(queue.name), game: titleOf(queue.game) });
    showAbout(card, queues.find(({ game }) => game === queue.game) === queue ? aboutGame(queue.game) : {});
    part(".tags").replaceChildren(...tagsOf(queue));
    showChoices(part(".choices"), queue);
    Object.assign(part(".play"), { value: queue.name, disabled: !allowed || obstacle !== "", ariaLabel: `Play ${titleOf(queue.name)}` });
    Object.assign(part(".ranks"), { hidden: !queue.rated, ariaLabel: `Leaderboard of ${queue.name}` });
    part(".ranks").dataset.queue = queue.name;
    for (const element of [card, part(".play")]) element.classList.toggle("main", queue === main);
  });
}

/**
 * @param {Element} card
 * @param {ReturnType<typeof aboutGame>} about
 */
function showAbout(card, { description, picture }) {
  const image = /** @type {HTMLImageElement} */ (card.querySelector(".picture"));
  const sentence = /** @type {HTMLElement} */ (card.querySelector(".about"));
  image.hidden = !picture;
  if (picture && image.getAttribute("src") !== picture) image.src = picture;
  sentence.hidden = !description;
  sentence.textContent = description ?? "";
}

/**
 * @param {Queue} queue
 * @param {number} size
 */
function whyUnplayable({ bundle, teamSize }, size) {
  if (!bundle) return "No server is running this game right now";
  return size > teamSize ? `A party of ${size} does not fit on one team here. A private room would do` : "";
}

/** @param {Queue} queue */
function tagsOf({ rated, arena, paused, waiting }) {
  return Object.entries({ rated: rated && "Rated", arena: arena && "Arena", paused: paused && "Paused", waiting: waiting > 0 && `${waiting} waiting` })
    .flatMap(([className, text]) => (text ? [make("span", { className }, text)] : []));
}
