// A button for each change that an operator can make. A reader gets none.

import { Problem, holder, path } from "./api.js";
import { perform } from "./dialog.js";
import { h, isolated } from "./dom.js";
import { counted, sentence } from "./format.js";
import { input, link, select } from "./parts.js";
import { inShownRegion } from "./regions.js";

/** @import { Change } from "./dialog.js" */
/** @import { Choice } from "./parts.js" */
/** @import { Pod, Queue, Region, Room } from "./types.js" */
/** @typedef {{id: string, name?: string}} Person */

/** @type {Choice[]} In seconds. */
const BAN_LENGTHS = [["3600", "An hour"], ["86400", "A day"], ["604800", "A week"], ["2592000", "30 days"], ["0", "For ever"]];

/** @type {Record<string, string>} A button may turn into its opposite and keep the focus, but into no other. */
const UNDOES = { Undrain: "Drain", Resume: "Pause", Unban: "Ban", Open: "Close" };

/**
 * @param {string} verb
 * @param {string} target For those who hear the button without its row.
 * @param {() => Change} change
 */
export function button(verb, target, change) {
  const attributes = { "aria-label": `${verb} ${target}`.trim(), "data-key": UNDOES[verb] ?? verb, onclick: () => perform(verb, change()) };
  return holder?.role === "operator" && h("button", attributes, verb);
}

const reasonField = () => input("Reason, which players are told (optional)", "reason", { maxlength: 200 });

/** @param {FormData} form */
export const asWritten = (form) => Object.fromEntries(form);

/**
 * Names are not unique, so a question gives the id too.
 * @param {Person} person
 */
export const who = ({ id, name }) => (name ? [isolated(name), " (", isolated(id), ")"] : isolated(id));

/**
 * @param {Region} region
 * @param {Region[]} all
 */
export function closeOrOpen({ name, state }, all) {
  if (state === "closed") return button("Open", name, () => ({ route: path`regions/${name}/open`, done: () => `Region ${name} is no longer closed.` }));
  const isLast = all.every((other) => other.name === name || !["open", "full", "unknown"].includes(other.state));
  return ["open", "full"].includes(state) && button("Close", name, () => ({
    route: path`regions/${name}/close`,
    done: ({ warning }) => [`Region ${name} is closed.`, warning && ` ${sentence(warning)}`],
    ask: {
      title: `Close region ${name}?`,
      effect: isLast
        ? "It is the last open region, so no match will start anywhere. Running matches play on."
        : "It starts no more matches, and sends its players to their next best region. Running matches play on.",
      destructive: true,
    },
  }));
}

/** @param {Pod} pod */
export function drainOrUndrain({ id, state, rooms }) {
  if (state === "draining" || state === "drained") {
    return button("Undrain", id, () => ({ route: path`pods/${id}/undrain`, done: () => `Pod ${id} takes rooms again.` }));
  }
  return state !== "lost" && button("Drain", id, () => ({
    route: path`pods/${id}/drain`,
    done: () => `Pod ${id} is draining.`,
    ask: {
      title: `Drain pod ${id}?`,
      effect: `It takes no more rooms, and moves its ${counted(rooms, "room")} to other pods. A room that cannot move is closed when the pod's --drain-for is over.`,
      destructive: true,
    },
  }));
}

/** @param {Queue} queue */
export function pauseOrResume({ name, paused }) {
  if (paused) return button("Resume", name, () => ({ route: path`queues/${name}/resume`, done: () => `The queue ${name} starts matches again.` }));
  return button("Pause", name, () => ({
    route: path`queues/${name}/pause`,
    done: () => `The queue ${name} is paused.`,
    ask: { title: `Pause the queue ${name}${inShownRegion()}?`, effect: "It starts no matches until it is resumed. Its players keep their places.", destructive: true },
  }));
}

/**
 * @param {Room} room
 * @param {Pod[]} pods
 */
export function move({ id, state, pod }, pods) {
  const targets = () => pods.filter((p) => p.state === "ready" && p.id !== pod).map((p) => p.id);
  return state === "running" && button("Move", id, () => ({
    route: path`rooms/${id}/move`,
    done: (moved) => `Room ${id} is on pod ${moved.pod}.`,
    ask: {
      title: `Move room ${id}?`,
      effect: `It leaves pod ${pod} while it plays, and loses no tick.`,
      fields: select("To", "to", [["", "The emptiest pod that can take it"], ...targets()]),
      body: asWritten,
    },
  }));
}

/** @param {Room} room */
export function close({ id, state, players }) {
  return state !== "ended" && button("Close", id, () => ({
    route: path`rooms/${id}/close`,
    done: () => `Room ${id} is closed.`,
    ask: {
      title: `Close room ${id}?`,
      effect: `The match ends at once for ${counted(players, "player")}, without a result. This cannot be undone.`,
      destructive: true,
      fields: reasonField(),
      body: asWritten,
    },
  }));
}

/** @param {Person} player */
export function kick(player) {
  return button("Kick", player.name || player.id, () => ({
    route: path`players/${player.id}/kick`,
    done: () => [who(player), " is being removed."],
    ask: {
      title: ["Kick ", who(player), "?"],
      effect: "They lose their seat, or their place in the queue, and can queue again.",
      destructive: true,
      fields: reasonField(),
      body: asWritten,
    },
  }));
}

/** @param {Person} player */
export function ban(player) {
  return button("Ban", player.name || player.id, () => ({
    route: path`players/${player.id}/ban`,
    done: () => [who(player), " is banned."],
    ask: {
      title: ["Ban ", who(player), "?"],
      effect: "They are turned out at once, and kept out. A guest can come back as another guest.",
      destructive: true,
      fields: [reasonField(), select("For", "seconds", BAN_LENGTHS, "86400")],
      body: (form) => ({ reason: form.get("reason"), seconds: Number(form.get("seconds")) }),
    },
  }));
}

/** @param {string} id */
export function unban(id) {
  return button("Unban", id, () => ({
    route: path`players/${id}/unban`,
    done: () => [isolated(id), " is no longer banned."],
    ask: { title: ["Unban ", isolated(id), "?"], effect: "They can play again at once." },
  }));
}

/** @param {{room?: string, player?: Person}} to Without either, everybody. */
export function announce({ room, player }) {
  return button("Announce", "", () => ({
    route: "announcements",
    done: () => "The announcement is on its way.",
    ask: {
      title: ["Announce to ", player ? who(player) : room ? `room ${room}` : "everybody"],
      effect: "It is shown to those who are playing, queued or in a party now.",
      fields: input("Text", "text", { required: true, maxlength: 500 }),
      body: (form) => ({ text: form.get("text"), room, player: player?.id }),
    },
  }));
}

/** @param {Queue[]} queues */
export function createMatch(queues) {
  const entrant = () => h("div", { class: "entrant" },
    input("Player's id", "id"), input("Name (optional)", "name"), input("Team", "team", { type: "number", min: 0, placeholder: "any" }));
  const add = (/** @type {{target: HTMLElement}} */ { target }) => target.insertAdjacentElement("beforebegin", entrant())?.querySelector("input")?.focus();
  return button("Create a match", "", () => ({
    route: "matches",
    done: (room) => ["The match is in room ", link("room", room.id), "."],
    ask: {
      title: `Create a match${inShownRegion()}`,
      effect: "Its players have 30 s to connect. Teams count from 0.",
      fields: [
        select("Queue", "queue", queues.map((q) => q.name)),
        entrant(), entrant(), h("button", { type: "button", onclick: add }, "Add a player"),
        input("Options to set over the queue's (optional)", "options", { placeholder: '{"goals": 3}' }),
        select("Result", "rated", [["", "Not rated"], ["yes", "Rated"]]),
      ],
      body: newMatch,
    },
  }));
}

/** @param {FormData} form */
function newMatch(form) {
  const [ids, names, teams] = ["id", "name", "team"].map((name) => form.getAll(name));
  const players = ids.flatMap((id, i) => (id ? [{ id, name: names[i], team: teams[i] ? Number(teams[i]) : undefined }] : []));
  if (players.length === 0) throw new Problem(422, "give the id of at least one player");
  try {
    return { queue: form.get("queue"), players, options: JSON.parse(String(form.get("options") || "{}")), rated: Boolean(form.get("rated")) };
  } catch {
    throw new Problem(422, 'the options must be JSON, as in {"goals": 3}');
  }
}
