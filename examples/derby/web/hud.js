// The countdown, the standings, the way to the finish and the tank.

import { cartOf, COLOURS } from "./cart.js";

/** @import { Match } from "../../../web/sdk/tickyard.js" */
/** @import { Derby, State } from "../game.js" */
/** @import { Course } from "./course.js" */

const FULL_TANK = 120;
const PLACES = ["1st", "2nd", "3rd", "4th", "5th", "6th"];

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {HTMLElement} parent
 * @param {Tag} tag
 */
function add(parent, tag, className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }));
}

/** @type {(element: HTMLElement, text: string) => void} */
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Returns the players in the order of the race.
 * @param {Match<Derby>} match
 */
function standings(match) {
  const { racers } = match.confirmed().state; // Places should not flicker.
  const players = match.roster.map(({ seat, name }) => ({ seat, name, ...racers[seat] }));
  const unfinished = Number.MAX_SAFE_INTEGER;
  return players.sort((a, b) => (a.time || unfinished) - (b.time || unfinished) || b.furthest - a.furthest);
}

/**
 * Returns a function that brings it up to date.
 * @param {HTMLElement} element
 * @param {Match<Derby>} match
 * @param {Course} course
 */
export function showHud(element, match, { start, finish }) {
  Object.assign(add(element, "link"), { rel: "stylesheet", href: new URL("hud.css", import.meta.url) });
  const root = add(element, "div", "derby");
  const track = add(root, "div", "track");
  const dots = COLOURS.map(() => add(track, "i"));
  const status = add(root, "p", "status");
  const tank = add(add(root, "div", "tank"), "i");
  const board = add(root, "ol");
  const rows = COLOURS.map(() => add(board, "li")).map((row) => ({ row, name: add(row, "bdi"), time: add(row, "b") }));
  const banner = add(root, "p", "banner");

  /** @param {number} ticks */
  const seconds = (ticks) => ticks / match.tickRate;

  /** @type {(state: State, tick: number) => void} */
  return (state, tick) => {
    const ranked = standings(match);
    const place = ranked.findIndex(({ seat }) => seat === match.seat);
    const own = state.racers[match.seat];
    const elapsed = seconds(tick - state.startsAt);
    const remaining = seconds(state.endsAt - tick);

    write(status, elapsed < 0 ? "Ready" : `${PLACES[place] ?? ""}  ${(seconds(own.time) || elapsed).toFixed(1)}`);
    if (elapsed < 1) write(banner, elapsed < 0 ? `${Math.ceil(-elapsed)}` : "GO!");
    else if (ranked[place]?.time) write(banner, place === 0 ? "Winner!" : `${PLACES[place]} place`);
    else write(banner, own.time === 0 && remaining < 10 ? `${Math.ceil(remaining)} s left` : "");

    tank.style.width = `${(100 * own.fuel) / FULL_TANK}%`;
    dots.forEach((dot, seat) => {
      const { chassis, colour } = cartOf(state, seat);
      const progress = (chassis.pos.x - start.x) / (finish.x - start.x);
      dot.hidden = chassis.mass === 0;
      dot.classList.toggle("own", seat === match.seat);
      Object.assign(dot.style, { background: colour, left: `${100 * Math.max(0, Math.min(progress, 1))}%` });
    });
    rows.forEach(({ row, name, time }, i) => {
      const player = ranked[i];
      row.hidden = !player;
      if (!player) return;
      row.classList.toggle("own", i === place);
      row.style.borderColor = COLOURS[player.seat];
      write(name, player.name);
      write(time, player.time ? seconds(player.time).toFixed(2) : "");
    });
  };
}
