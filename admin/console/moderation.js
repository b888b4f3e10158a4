// The buttons for moderation and privacy.

import { asWritten, button, who } from "./actions.js";
import { newKey, path, post } from "./api.js";
import { h } from "./dom.js";
import { input } from "./parts.js";

/** @import { Person } from "./actions.js" */
/** @import { Policy } from "./types.js" */

/** @param {Person} player */
export function rename(player) {
  return button("Rename", player.name || player.id, () => ({
    route: path`players/${player.id}/rename`,
    done: () => "The name is changed.",
    ask: {
      title: ["Rename ", who(player)],
      effect: "The leaderboards change at once, and other players see the name from the next match on.",
      fields: input("Name, or nothing to let them choose again", "name", { maxlength: 24 }),
      body: asWritten,
    },
  }));
}

/** @param {Person} player */
export function erase(player) {
  return button("Erase", player.name || player.id, () => ({
    route: path`players/${player.id}/erase`,
    done: (erasure) => (erasure.finished_at ? "The player is erased." : "The erasure goes on. The Moderation page shows when it has finished."),
    ask: {
      title: ["Erase ", who(player), "?"],
      effect: "Their ratings, profile and reports are deleted, and their results become anonymous. A ban stays. No backup can undo this.",
      destructive: true,
    },
  }));
}

/** @param {Person} player */
export function exportPlayer(player) {
  const route = `${path`players/${player.id}/export`}?limit=1000`;
  return button("Export", player.name || player.id, () => ({
    route,
    followUp: async (data) => {
      while (data.next) {
        const page = await post(`${route}&cursor=${data.next}`, undefined, newKey());
        data.results.push(...page.results);
        data.next = page.next;
      }
      const href = URL.createObjectURL(new Blob([JSON.stringify(data, null, 2)], { type: "application/json" }));
      Object.assign(document.createElement("a"), { href, download: "player.json" }).click();
      URL.revokeObjectURL(href);
    },
    done: () => "The export is in your downloads.",
  }));
}

/** @param {string} id */
export function dismissReport(id) {
  return button("Dismiss", `report ${id}`, () => ({
    route: path`reports/${id}/dismiss`,
    done: () => "The report is dismissed.",
    ask: { title: "Dismiss this report?", effect: "It is deleted, with its chat.", destructive: true },
  }));
}

/**
 * @param {string} queue Empty for the switch that overrides all queues.
 * @param {boolean} isOff
 */
export function switchChat(queue, isOff) {
  const state = isOff ? "on" : "off";
  const where = queue ? `in ${queue}` : "altogether";
  return button(`Turn ${state}`, `chat ${where}`, () => ({
    route: "policy/chat",
    done: () => `Chat is ${state} ${where}.`,
    ask: { title: `Turn chat ${state} ${where}?`, effect: "It applies to running matches too.", body: () => ({ on: isOff, queue }) },
  }));
}

/** @param {Policy} policy */
export function editWords({ words = [] }) {
  return button("Edit", "the blocked words", () => ({
    route: "policy/words",
    done: () => "The word list is replaced.",
    ask: {
      title: "Blocked words",
      effect: "Each word or phrase matches whole words, in any case. A * at either end stands for any letters.",
      fields: h("label", {}, "One on each line", h("textarea", { name: "words", rows: 10, dir: "auto" }, words.join("\n"))),
      body: (form) => ({ words: String(form.get("words")).split("\n").map((word) => word.trim()).filter(Boolean) }),
    },
  }));
}

/** @param {Policy} policy */
export function switchMaintenance({ maintenance }) {
  const ending = { title: "End maintenance?", effect: "Players can queue again at once.", body: () => ({ message: "" }) };
  const starting = {
    title: "Start maintenance?",
    effect: "Nobody can queue until it ends. Running matches play on.",
    destructive: true,
    fields: input("Message for players", "message", { required: true, maxlength: 500 }),
    body: asWritten,
  };
  return button(maintenance ? "End" : "Start", "maintenance", () => ({
    route: "policy/maintenance",
    done: () => (maintenance ? "Maintenance has ended." : "Maintenance has started."),
    ask: maintenance ? ending : starting,
  }));
}
