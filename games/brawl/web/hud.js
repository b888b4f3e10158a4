import { CLOTHS, dollsOf, nameOf } from "./state.js";

/** @import { Frame, Match } from "../../../web/sdk/tickyard.js" */
/** @import { Sound } from "./sound.js" */
/** @import { Brawl, KnockedOut, State } from "../brawl.js" */

const HINTS = {
  keyboard: "Arrows or WASD to run and aim · Space to jump · X or J to grab and throw · C or L to zap · Down to drop",
  touch: "Drag to run, aim and drop · Throw also grabs",
  gamepad: "Stick to run, aim and drop · A to jump · X to grab and throw · Y to zap",
};
const OPENING_SECONDS = 2;
const NEWS_SECONDS = 2;
const HINT_SECONDS = 9;

/** The scores, the clock and the news. They are text, so that they are sharp and can be read aloud. */
export class Hud {
  #match;
  #sound;
  #root = document.createElement("div");
  #board = part(this.#root, "div", "board");
  #clock = part(this.#board, "time", "clock");
  #scores = CLOTHS.map(() => part(this.#board, "b", "score"));
  #banner = part(this.#root, "div", "banner");
  #title = part(this.#banner, "bdi", "title");
  #caption = part(this.#banner, "bdi", "caption");
  #hint = part(this.#root, "p", "hint");
  #mute = Object.assign(part(this.#root, "button", "mute"), { title: "Mute (M)", ariaLabel: "Mute" });
  #firstTick;
  #news = { text: "", tick: 0 };

  /**
   * @param {HTMLElement} element
   * @param {Match<Brawl>} match
   * @param {Sound} sound
   */
  constructor(element, match, sound) {
    this.#match = match;
    this.#sound = sound;
    this.#firstTick = match.confirmed().tick;
    Object.assign(this.#root, { className: "brawl", hidden: true });
    this.#banner.setAttribute("role", "status");
    this.#scores.forEach((score, seat) => score.style.setProperty("--cloth", CLOTHS[seat].main));
    this.#scores[match.seat].classList.add("own");
    this.#mute.addEventListener("click", () => sound.toggle());

    const styles = Object.assign(document.createElement("link"), { rel: "stylesheet", href: new URL("hud.css", import.meta.url) });
    styles.addEventListener("load", () => (this.#root.hidden = false));
    element.append(styles, this.#root);
  }

  /**
   * Announces a knock-out if the player had a part in it.
   * @param {KnockedOut} knockOut
   * @param {number} tick
   */
  knockedOut({ seat, by, fell }, tick) {
    const match = this.#match;
    if (seat === match.seat && by === seat) this.#news = { text: fell ? "You fell off" : "Knocked out", tick };
    else if (seat === match.seat) this.#news = { text: `Knocked out by ${this.#name(by)}`, tick };
    else if (by === match.seat) this.#news = { text: `You knocked out ${this.#name(seat)}`, tick };
  }

  /**
   * Returns a name to put in a sentence, which one from right to left must not turn around.
   * @param {number} seat
   */
  #name(seat) {
    return `\u2068${nameOf(this.#match, seat)}\u2069`;
  }

  /**
   * @param {Frame<Brawl>} frame
   * @param {State} certain The room's own state. A predicted point may yet be taken back.
   * @param {keyof typeof HINTS} device
   */
  draw({ state, tick }, certain, device) {
    const { tickRate, seat: own } = this.#match;
    /** @type {(since: number, seconds: number) => boolean} */
    const within = (since, seconds) => tick >= since && tick < since + seconds * tickRate;

    const left = Math.ceil(state.clock / tickRate);
    write(this.#clock, certain.winner ? "End" : `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`);
    this.#clock.classList.toggle("late", left <= 10);
    const seats = dollsOf(certain);
    const best = Math.max(1, ...certain.dolls.map(({ score }) => score));
    this.#scores.forEach((element, seat) => {
      write(element, seats.includes(seat) ? String(certain.dolls[seat].score) : "");
      element.classList.toggle("leads", certain.dolls[seat].score === best);
    });
    write(this.#hint, !this.#match.watching && within(this.#firstTick, HINT_SECONDS) ? HINTS[device] : "");
    if (this.#mute.ariaPressed !== String(this.#sound.muted)) this.#mute.ariaPressed = String(this.#sound.muted);

    let [title, caption] = ["", within(this.#news.tick, NEWS_SECONDS) ? this.#news.text : ""];
    if (certain.winner) title = certain.winner - 1 === own ? "You win!" : `${this.#name(certain.winner - 1)} wins!`;
    else if (within(0, OPENING_SECONDS)) [title, caption] = ["Brawl!", `First to ${state.target} wins`];
    write(this.#title, title);
    write(this.#caption, caption);
  }
}

/** @type {(parent: HTMLElement, tag: string, className: string) => HTMLElement} */
function part(parent, tag, className) {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }));
}

/**
 * Changes an element's text only if it differs, since each change costs a layout.
 * @type {(element: HTMLElement, text: string) => boolean}
 */
function write(element, text) {
  if (element.textContent === text) return false;
  element.textContent = text;
  return true;
}
