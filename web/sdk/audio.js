// A match's audio context, and the player's choice to mute it.

const STORAGE_KEY = "tickyard.sound";

/** Keeps an audio context running while the player wants sound and the browser allows it. */
export class MatchAudio {
  /** @readonly */
  context = new AudioContext();

  #muted = false;

  /**
   * @param {string} game Its name.
   * @param {AbortSignal} signal Closes the context.
   */
  constructor(game, signal) {
    try {
      const choice = localStorage.getItem(STORAGE_KEY);
      // Bumper and brawl once stored the choice under their own names.
      this.#muted = choice ? choice === "off" : localStorage.getItem(`${game}.muted`) === "true";
    } catch {
      // Without storage the choice lasts for one match.
    }
    // A browser plays nothing until the player has touched the page, and iOS interrupts the context for a call or another app.
    for (const type of ["keydown", "pointerup", "touchend"]) addEventListener(type, () => this.#applyChoice(), { signal, capture: true });
    document.addEventListener("visibilitychange", () => this.#applyChoice(), { signal });
    this.context.addEventListener("statechange", () => this.#muted && this.#applyChoice(), { signal });
    signal.addEventListener("abort", () => this.context.close());
    this.#applyChoice();
  }

  get muted() {
    return this.#muted;
  }

  toggle() {
    this.#muted = !this.#muted;
    this.#applyChoice();
    try {
      localStorage.setItem(STORAGE_KEY, this.#muted ? "off" : "on");
    } catch {
      // As in the constructor.
    }
  }

  #applyChoice() {
    const applied = this.#muted ? this.context.suspend() : this.context.resume();
    applied.catch(() => {}); // The context has closed, or the browser refuses until the next touch.
  }
}
