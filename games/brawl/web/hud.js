import { CLOTHS, dollsOf, nameOf } from "./state.js";

/** @import { Frame, Match } from "../../../web/sdk/tickyard.js" */
/** @import { Brawl, KnockedOut, State } from "../brawl.js" */

const OPENING_SECONDS = 2;
const NEWS_SECONDS = 2;

/** The scores, the clock and the news. They are text, so that they are sharp and can be read aloud. */
export class Hud {
  #match;
  #root = document.createElement("div");
  #board = part(this.#root, "div", "board");
  #clock = part(this.#board, "time", "clock");
  #scores = CLOTHS.map(() => part(this.#board, "b", "score"));
  #banner = part(this.#root, "div", "banner");
  #title = part(this.#banner, "bdi", "title");
  #caption = part(this.#banner, "bdi", "caption");
  #news = { text: "", tick: 0 };

  /**
   * @param {HTMLElement} element
   * @param {Match<Brawl>} match
   */
  constructor(element, match) {
    this.#match = match;
    Object.assign(this.#root, { className: "brawl", hidden: true });
    this.#banner.setAttribute("role", "status");
    this.#scores.forEach((score, seat) => score.style.setProperty("--cloth", CLOTHS[seat].main));
    this.#scores[match.seat].classList.add("own");

    const styles = Object.assign(document.createElement("link"), { rel: "stylesheet", href: new URL("hud.css", import.meta.url) });
    styles.addEventListener("load", () => (this.#root.hidden = false));
    element.append(styles, this.#root);
  }

  /**
   * Announces a knock-out if the player, or the one whom a spectator follows, had a part in it.
   * @param {KnockedOut} knockOut
   * @param {number} tick
   */
  knockedOut({ seat, by, fell }, tick) {
    if (seat !== this.#match.seat && by !== this.#match.seat) return;
    this.#news = { text: this.#describe(seat, by, fell), tick };
  }

  /** @type {(seat: number, by: number, fell: boolean) => string} */
  #describe(seat, by, fell) {
    if (by === seat && this.#isYou(seat)) return fell ? "You fell off" : "Knocked out";
    if (by === seat) return `${this.#name(seat)} ${fell ? "fell off" : "is knocked out"}`;
    if (this.#isYou(seat)) return `Knocked out by ${this.#name(by)}`;
    return `${this.#isYou(by) ? "You" : this.#name(by)} knocked out ${this.#name(seat)}`;
  }

  /** @param {number} seat */
  #isYou(seat) {
    return seat === this.#match.seat && !this.#match.watching;
  }

  /**
   * Returns a name to put in a sentence, which one from right to left must not turn around.
   * @param {number} seat
   */
  #name(seat) {
    return `\u2068${nameOf(this.#match, seat) || "Somebody"}\u2069`;
  }

  /**
   * @param {Frame<Brawl>} frame
   * @param {State} certain The room's own state. A predicted point may yet be taken back.
   */
  draw({ state, tick }, certain) {
    const { tickRate } = this.#match;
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

    let [title, caption] = ["", within(this.#news.tick, NEWS_SECONDS) ? this.#news.text : ""];
    if (certain.winner) title = this.#isYou(certain.winner - 1) ? "You win!" : `${this.#name(certain.winner - 1)} wins!`;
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
