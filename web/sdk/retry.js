/**
 * Returns from half of a wait to all of it. That spreads out the players who
 * lost the same server at the same moment.
 * @param {number} wait
 */
export function jitter(wait) {
  return (wait * (1 + Math.random())) / 2;
}

/** Holds at most one pending attempt, and waits longer after each that fails. */
export class Retry {
  #first;
  #longest;
  #failures = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /**
   * @param {number} first The longest first wait, in ms.
   * @param {number} longest
   */
  constructor(first, longest) {
    this.#first = first;
    this.#longest = longest;
  }

  /**
   * Schedules an attempt after a failure.
   * @param {() => void} attempt
   */
  backOff(attempt) {
    const ceiling = Math.min(this.#first * 2 ** this.#failures, this.#longest);
    this.#failures++;
    this.after(jitter(ceiling), attempt);
  }

  /**
   * @param {number} wait In ms.
   * @param {() => void} attempt
   */
  after(wait, attempt) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(attempt, wait);
  }

  /** Drops the pending attempt, and forgets the failures. */
  reset() {
    clearTimeout(this.#timer);
    this.#failures = 0;
  }
}
