import { MOODS, iconOf } from "./icons.js";
import { CELEBRATION, KICKOFF, PLAY, TEAMS, sideOf } from "./state.js";

/** @import { Frame, Match } from "../../../web/sdk/tickyard.js" */
/** @import { Sound } from "./sound.js" */
/** @import { Bumper, Goal, State } from "../bumper.js" */

const GO_SECONDS = 0.6;

/** The score, the clock, the banner and the buttons. They are text, so that they are sharp and can be read aloud. */
export class Hud {
  #match;
  #sound;
  #root = document.createElement("div");
  #board = part(this.#root, "div", "board");
  #scores = [part(this.#board, "b", "blue"), part(this.#board, "b", "red")];
  #clock = part(this.#board, "time", "clock");
  #banner = part(this.#root, "div", "banner");
  #title = part(this.#banner, "strong", "title");
  #caption = part(this.#banner, "bdi", "caption");
  /** @type {{team: number, seat: number, own: boolean} | null} */
  #goal = null;
  #kickoffAt = -Infinity; // when the countdown was last seen

  /**
   * @param {HTMLElement} element
   * @param {Match<Bumper>} match
   * @param {Sound} sound
   */
  constructor(element, match, sound) {
    this.#match = match;
    this.#sound = sound;
    this.#root.className = "bumper";
    this.#root.hidden = true;
    this.#banner.setAttribute("role", "status");

    const cheers = part(this.#root, "div", "cheers");
    (match.watching ? [] : MOODS).forEach(({ name }, mood) => {
      const button = Object.assign(part(cheers, "button", "cheer"), { title: `${name} (${mood + 1})`, ariaLabel: name });
      button.append(iconOf(mood));
      button.addEventListener("click", () => match.command("cheer", { mood }));
    });

    const styles = Object.assign(document.createElement("link"), { rel: "stylesheet", href: new URL("hud.css", import.meta.url) });
    styles.addEventListener("load", () => (this.#root.hidden = false));
    element.append(styles, this.#root);
  }

  /** @param {Goal} goal */
  scored(goal) {
    this.#goal = goal;
  }

  /**
   * @param {Frame<Bumper>} frame
   * @param {State} certain The room's own state. A predicted goal may yet be taken back.
   * @param {string} device
   * @param {number} now
   */
  draw({ state, seats }, certain, device, now) {
    const { tickRate, seat } = this.#match;
    const seconds = Math.ceil(state.clock / tickRate);
    write(this.#clock, `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
    this.#clock.classList.toggle("late", seconds <= 10);
    this.#scores.forEach((score, team) => write(score, String(certain.score[team])));
    this.#root.classList.toggle("touch", device === "touch");
    this.#root.classList.toggle("celebrating", state.phase === CELEBRATION);

    if (state.phase === KICKOFF) {
      this.#kickoffAt = now;
      this.#goal = null;
      const team = sideOf(seats[seat]);
      const count = String(Math.max(1, Math.ceil(state.pause / tickRate)));
      if (this.#announce(count, `${this.#subject()} ${TEAMS[team].name}`, team)) this.#sound.beep(false);
    } else if (state.phase === PLAY && now - this.#kickoffAt < GO_SECONDS) {
      if (this.#announce("GO!", "")) this.#sound.beep(true);
    } else if (state.phase === CELEBRATION && this.#goal) {
      const { team, seat: scorer, own } = this.#goal;
      const name = this.#match.roster.find((occupant) => occupant.seat === scorer)?.name;
      this.#announce(own ? "OWN GOAL!" : "GOAL!", name ?? TEAMS[team].name, team);
    } else {
      this.#announce("", "");
    }
  }

  /** Returns how a sentence about the seat begins. A spectator only follows it. */
  #subject() {
    const { watching, roster, seat } = this.#match;
    if (!watching) return "You are";
    return `\u2068${roster.find((occupant) => occupant.seat === seat)?.name ?? "This player"}\u2069 is`;
  }

  /**
   * @param {string} title
   * @param {string} caption
   * @param {number} [team]
   * @returns {boolean} Whether it is news.
   */
  #announce(title, caption, team) {
    write(this.#caption, caption);
    if (!write(this.#title, title)) return false;
    this.#banner.style.setProperty("--team", team === undefined ? "#0c4a4c" : TEAMS[team].dark);
    this.#banner.replaceChildren(this.#title, this.#caption); // which starts their animation again
    return true;
  }
}

/**
 * @param {HTMLElement} parent
 * @param {string} tag
 * @param {string} className
 */
function part(parent, tag, className) {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }));
}

/**
 * Changes an element's text only if it differs, since each change costs a layout.
 * @param {HTMLElement} element
 * @param {string} text
 */
function write(element, text) {
  if (element.textContent === text) return false;
  element.textContent = text;
  return true;
}
