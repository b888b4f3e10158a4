import { ITEMS, isWeapon } from "./items.js";
import { distance } from "./paint.js";

/** @import { Frame, Match } from "../../../web/sdk/tickyard.js" */
/** @import { Eliminated, Royale, State } from "../royale.js" */

const FEED_LINES = 4;
const SWAP_BUTTONS = { keyboard: "E", touch: "Swap", gamepad: "X" };

const MARKUP = `
  <div class="top"><b class="alive"></b><span class="storm"></span><b class="kills"></b></div>
  <div class="side"><ol class="feed"></ol></div>
  <strong class="banner" role="status"></strong>
  <div class="bottom">
    <div class="notes"><p class="prompt"></p></div>
    <div class="vitals">
      <bdi class="who"></bdi><b class="weapon"></b>
      <progress class="armour" max="50" aria-label="Armour"></progress>
      <progress class="health" max="100" aria-label="Health"></progress>
    </div>
  </div>`;

/** The counts, the kill feed, the minimap and the player's health. */
export class Hud {
  #match;
  #root = Object.assign(document.createElement("div"), { className: "royale", hidden: true, innerHTML: MARKUP });
  /** @type {Map<number, string>} A player's name outlasts their seat, for the feed. */
  #names = new Map();

  /**
   * @param {HTMLElement} element
   * @param {Match<Royale>} match
   * @param {HTMLCanvasElement} minimap
   */
  constructor(element, match, minimap) {
    this.#match = match;
    this.#part("side").prepend(minimap);
    const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href: new URL("hud.css", import.meta.url) });
    link.onload = () => (this.#root.hidden = false);
    element.append(link, this.#root);
    const noteNames = () => match.roster.forEach(({ seat, name }) => this.#names.set(seat, name));
    noteNames();
    match.on("roster", noteNames);
  }

  /** @param {Eliminated} event */
  announce({ victim, killer, weapon }) {
    /** @param {number} seat */
    const name = (seat) => Object.assign(document.createElement("bdi"), { textContent: this.#names.get(seat) ?? "" });
    const how = Object.assign(document.createElement("i"), { textContent: killer === victim ? "is out" : ITEMS[weapon].label });
    const row = document.createElement("li");
    row.append(...(killer === victim ? [name(victim), how] : [name(killer), how, name(victim)]));
    row.classList.toggle("own", [victim, killer].includes(this.#match.seat));
    row.onanimationend = () => row.remove();
    const feed = this.#part("feed");
    feed.append(row);
    if (feed.childElementCount > FEED_LINES) feed.firstElementChild?.remove();
  }

  /**
   * @param {Frame<Royale>} frame
   * @param {number} watched
   * @param {keyof typeof SWAP_BUTTONS} device
   */
  draw(frame, watched, device) {
    const { state, tick } = frame;
    const { seat, tickRate, constants } = this.#match;
    const fighter = state.fighters[watched];
    const playing = watched === seat && state.bodies[seat].radius > 0;
    // The public view of a replay or of the lab has nobody's record.
    for (const name of ["vitals", "kills"]) this.#part(name).hidden = !frame.sees("records", watched);
    this.#say("alive", `${state.alive} alive`);
    this.#say("kills", `${state.records[watched].kills} ${state.records[watched].kills === 1 ? "kill" : "kills"}`);
    this.#say("storm", describeStorm(state, tick, tickRate));
    this.#say("banner", tick < constants.countdown ? String(Math.ceil((constants.countdown - tick) / tickRate)) : "");
    const offered = playing && !this.#match.watching && this.#weaponInReach(state);
    this.#say("prompt", offered ? `${SWAP_BUTTONS[device]}: take the ${ITEMS[offered].label}` : "");
    this.#say("who", watched === seat ? "" : `Watching ${this.#names.get(watched) ?? ""}`);
    this.#say("weapon", ITEMS[fighter.weapon].label + (fighter.concealed ? " · hidden" : ""));
    Object.assign(this.#part("health"), { value: fighter.health });
    Object.assign(this.#part("armour"), { value: fighter.armour });
    this.#root.classList.toggle("touch", device === "touch");
    this.#root.classList.toggle("soaked", distance(state.bodies[watched].pos, state.storm.safe.centre) > state.storm.safe.radius && playing);
  }

  /** @param {State} state */
  #weaponInReach({ loot, bodies, fighters }) {
    const { seat, constants } = this.#match;
    const { weapon } = fighters[seat];
    const near = loot.find(({ pos, item }) => isWeapon(item) && item !== weapon && distance(pos, bodies[seat].pos) < constants.reach);
    return weapon !== "pistol" && near?.item;
  }

  /** @param {string} name */
  #part(name) {
    return /** @type {HTMLElement} */ (this.#root.querySelector(`.${name}`));
  }

  /** @type {(name: string, text: string) => void} */
  #say(name, text) {
    const part = this.#part(name);
    if (part.textContent !== text) part.textContent = text;
  }
}

/** @type {(state: State, tick: number, tickRate: number) => string} */
function describeStorm({ storm }, tick, tickRate) {
  if (storm.stages === 0) return "Get ready";
  if (tick >= storm.closedAt) return "Storm closed";
  if (tick >= storm.closesAt) return "Storm closing";
  return `Storm in ${Math.ceil((storm.closesAt - tick) / tickRate)} s`;
}
