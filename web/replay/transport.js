// The controls under the picture, and their keys.

import { byId, field, make } from "../lobby/page.js";

/** @import { Occupant } from "../sdk/tickyard.js" */
/** @import { Playback } from "./playback.js" */
/** @import { Stage } from "./stage.js" */

const SKIP = 5; // seconds

/**
 * @param {number} ticks
 * @param {number} tickRate
 */
export function clock(ticks, tickRate) {
  const seconds = Math.floor(ticks / tickRate);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** @type {(id: string, text: string) => void} */
export function write(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text; // each change costs a layout
}

export class Transport {
  #playback;
  #stage;
  /** @type {{match: object, roster: Occupant[]} | undefined} What the list of seats shows. */
  #listed;
  #dragging = false;

  /**
   * @param {Playback} playback
   * @param {Stage} stage
   * @param {AbortSignal} signal Lets go of the controls.
   */
  constructor(playback, stage, signal) {
    this.#playback = playback;
    this.#stage = stage;
    field("seek").max = String(playback.length);
    playback.speed = Number(field("speed").value);

    byId("toggle").addEventListener("click", () => this.#toggle(), { signal });
    byId("seek").addEventListener("input", () => playback.seek(field("seek").valueAsNumber), { signal });
    byId("seek").addEventListener("pointerdown", () => (this.#dragging = true), { signal });
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (this.#dragging = false), { signal });
    byId("speed").addEventListener("input", () => (playback.speed = Number(field("speed").value)), { signal });
    byId("follow").addEventListener("input", () => (stage.chosen = Number(field("follow").value)), { signal });
    byId("secrets").hidden = !playback.game.secrets;
    field("sight").value = stage.sight;
    byId("sight").addEventListener("input", () => (stage.sight = /** @type {Stage["sight"]} */ (field("sight").value)), { signal });
    document.addEventListener("keydown", (event) => this.#press(event), { signal });
  }

  /** Whether the seek bar is being held, so that time should stand still. */
  get held() {
    return this.#dragging;
  }

  #toggle() {
    if (this.#playback.paused) this.#playback.play();
    else this.#playback.pause();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    event.stopPropagation(); // or a game's Controls would take the arrows and Space
    const { key } = event;
    const target = document.activeElement; // A clicked list has just given up the focus, though it is the event's target.
    const ownKey = target instanceof HTMLSelectElement || (target instanceof Element && target.matches("button, summary") && key === " ");
    if (ownKey || event.ctrlKey || event.metaKey || event.altKey) return;
    const playback = this.#playback;
    const { position, length, game } = playback;
    /** @type {number | undefined} */
    const goal = {
      ArrowLeft: position - SKIP * game.tickRate, ArrowRight: position + SKIP * game.tickRate,
      ",": position - 1, ".": position + 1, Home: 1, End: length,
    }[key];
    if (key === "," || key === ".") playback.pause();
    if (goal !== undefined) playback.seek(goal);
    else if (key !== " ") return;
    else if (!event.repeat) this.#toggle();
    event.preventDefault();
  }

  show() {
    const { position, length, firstTick, paused, game } = this.#playback;
    const [now, end] = [position, length].map((ticks) => clock(firstTick + ticks, game.tickRate));
    const seek = field("seek");
    if (!this.#dragging) seek.valueAsNumber = Math.ceil(position);
    seek.style.setProperty("--played", String((position - 1) / Math.max(1, length - 1)));
    if (seek.ariaValueText !== `${now} of ${end}`) seek.ariaValueText = `${now} of ${end}`;
    write("time", `${now} / ${end}`);
    write("tick", `tick ${firstTick + Math.ceil(position)}`);
    write("toggle", paused ? "Play" : "Pause");

    const { match } = this.#stage;
    if (!match || (match === this.#listed?.match && match.roster === this.#listed.roster)) return;
    this.#listed = { match, roster: match.roster };
    byId("follow").replaceChildren(...match.roster.map(({ seat, name, bot }) =>
      make("option", { value: String(seat), selected: seat === match.seat }, `${seat + 1}. \u2068${name}\u2069${bot ? " (bot)" : ""}`)));
  }
}
