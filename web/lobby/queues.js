import { byId } from "./page.js";

/** @import { Client, Queue } from "../sdk/tickyard.js" */

const RETRY_AFTER = 2000;
const MAX_TRIES = 150;
const MAX_PRELOADED = 2;

/**
 * Shows a card for each queue and preloads their games. It asks again while
 * the server does not answer or a game has no pod.
 * @param {Client} client
 * @param {(queues: Queue[]) => void} listed
 */
export async function listQueues(client, listed) {
  let shown = "";
  for (let tries = 1; tries <= MAX_TRIES; tries++) {
    const queues = await client.queues().catch(() => null);
    const text = JSON.stringify(queues);
    if (text !== shown) show(client, queues); // else a button would be replaced under the pointer
    shown = text;
    if (queues) listed(queues);
    if (queues?.length && queues.every(({ bundle }) => bundle)) return;
    await new Promise((resolve) => setTimeout(resolve, RETRY_AFTER * (1 + Math.random())));
  }
}

/**
 * @param {Client} client
 * @param {Queue[] | null} queues
 */
function show(client, queues) {
  if (!queues?.length) {
    byId("queues").textContent = queues ? "This server has no queues yet." : "Cannot reach the server. Trying again…";
    return;
  }
  const main = queues.find(({ bundle }) => bundle);
  byId("queues").replaceChildren(...queues.map((queue) => card(queue, queue === main)));

  const games = new Map(queues.flatMap((queue) => (queue.bundle ? [[queue.bundle, queue]] : [])));
  for (const [bundle, queue] of [...games].slice(0, MAX_PRELOADED)) {
    client.preload(queue);
    import(`${bundle}game.js`).catch(() => {}); // the match reports it
  }
}

/**
 * @param {Queue} queue
 * @param {boolean} main
 */
function card(queue, main) {
  const template = /** @type {HTMLTemplateElement} */ (byId("queue-card"));
  const article = /** @type {HTMLElement} */ (template.content.children[0].cloneNode(true));
  const [title, detail] = article.children[0].children;
  const button = /** @type {HTMLButtonElement} */ (article.children[1]);
  title.textContent = queue.name;
  detail.textContent = queue.bundle ? describe(queue) : "No server is running this game right now";
  button.value = queue.name;
  button.disabled = !queue.bundle;
  button.setAttribute("aria-label", `Play ${queue.name}`);
  for (const element of [article, button]) element.classList.toggle("main", main);
  return article;
}

/** @param {Queue} queue */
function describe({ name, game, teams, teamSize, bots }) {
  let size = `${teams} teams of ${teamSize}`;
  if (teams === 2) size = `${teamSize} against ${teamSize}`;
  else if (teams === 1 || teamSize === 1) size = `Up to ${teams * teamSize} players`;
  return [game !== name && game, size, bots ? "bots fill empty seats" : "people only"].filter(Boolean).join(" · ");
}
