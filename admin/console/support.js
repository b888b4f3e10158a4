// The buttons that correct ratings and end seasons.

import { asWritten, button, who } from "./actions.js";
import { path } from "./api.js";
import { input, select } from "./parts.js";

/** @import { Person } from "./actions.js" */
/** @import { Queue, Result } from "./types.js" */

/**
 * @param {Person} player
 * @param {Queue[]} queues
 */
export function setRating(player, queues) {
  const rated = queues.filter((q) => q.rated).map((q) => q.name);
  return rated.length > 0 && button("Set rating", player.name || player.id, () => ({
    route: path`players/${player.id}/rating`,
    done: () => "The rating is set.",
    ask: {
      title: ["Set the rating of ", who(player)],
      effect: "The leaderboard goes by the skill less three times the doubt.",
      fields: [
        select("Queue", "queue", rated),
        input("Skill", "mu", { type: "number", step: "any", required: true }),
        input("Doubt (optional)", "sigma", { type: "number", step: "any", min: 0.01 }),
      ],
      body: (form) => ({ queue: form.get("queue"), mu: Number(form.get("mu")), sigma: Number(form.get("sigma")) || undefined }),
    },
  }));
}

/** @param {Result} result */
export function voidMatch({ id, voided }) {
  return !voided && button("Void", id, () => ({
    route: path`matches/${id}/void`,
    done: () => "The match is void.",
    ask: { title: "Void this match?", effect: "Its rating changes are taken back. Profiles stay as they are. This cannot be undone.", destructive: true },
  }));
}

/** @param {string} queue */
export function endSeason(queue) {
  return button("End season", queue, () => ({
    route: path`queues/${queue}/seasons`,
    done: (season) => `The season ${season.name} has ended.`,
    ask: {
      title: `End this season of ${queue}?`,
      effect: "Its leaderboard stays readable, and everybody's rating starts afresh. This cannot be undone.",
      destructive: true,
      fields: input("A name for the season that ends", "name", { required: true, maxlength: 32, placeholder: "2027-spring" }),
      body: asWritten,
    },
  }));
}
