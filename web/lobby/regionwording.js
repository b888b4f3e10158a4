// Regions as the lobby speaks of them.

/** @import { Region, RegionChange } from "../sdk/tickyard.js" */

/** @param {string} name */
export function regionTitle(name) {
  return name.toUpperCase();
}

/**
 * Returns a region's ping, or why it cannot be played in.
 * @param {Region} region
 */
export function regionState({ latency, open, reachable }) {
  if (reachable === false) return "Unreachable";
  // The list also calls a region not open when it is down, so only its own answer shows that it is closed.
  if (!open && reachable) return "Closed";
  if (latency !== null) return `${latency} ms`;
  return reachable ? "" : "Measuring…";
}

/**
 * Says why the player was moved. It is in the past tense, so that it stays true. It is empty for a
 * move that needs no explaining.
 * @param {RegionChange} change
 * @param {{inParty: boolean, chosen: string | null}} player With the region that they have chosen, if any.
 */
export function describeMove({ region, reason, from }, { inParty, chosen }) {
  const to = regionTitle(region);
  const left = from ? regionTitle(from) : "Your region";
  const moved = inParty ? `were moved to ${to} with your party` : `were moved to ${to}`;
  switch (reason) {
    case "nearest":
      return from ? `You ${moved}, the nearest open region.` : "";
    case "best":
      if (inParty) return `You ${moved}.`;
      return region === chosen ? "" : `You ${moved}, the best region for you.`;
    case "players":
      return `You ${moved}, to be matched with other players.`;
    case "closed":
      return `${left} was closed to new matches, so you ${moved}.`;
    case "full":
      return `${left} was full, so you ${moved}.`;
    case "down":
      return `${left} could not start matches, so you ${moved}.`;
    case "lost":
      return `${left} stopped responding, so you ${moved}.`;
    case "party":
      return `You were moved to ${to}, to join your friends.`;
    case "watch":
      return `You were moved to ${to}, to watch a match.`;
    case "returned":
      return `${left} could not be reached, so you are in ${to}.`;
    default:
      return "";
  }
}

/**
 * Says why the player is not in the region that they chose, if that is the region's doing.
 * @param {Region | undefined} chosen
 * @param {string | null} current
 */
export function describeUnusableChoice(chosen, current) {
  if (!chosen || chosen.name === current) return "";
  if (chosen.reachable === false) return `You chose ${regionTitle(chosen.name)}, which cannot be reached.`;
  return chosen.open || !chosen.reachable ? "" : `You chose ${regionTitle(chosen.name)}, which is closed to new matches.`;
}
