const LONGEST_STRIDE = 1000;

/**
 * Times how long no snapshot has come. Time in which the page did not run
 * hardly counts, so that a phone that wakes up gets its chance to reconnect.
 */
export class Silence {
  /** In ms, as last measured. */
  length = 0;

  #snapshots = 0;
  #measuredAt;

  /** @param {number} now */
  constructor(now) {
    this.#measuredAt = now;
  }

  /**
   * @param {number} snapshots How many there have been.
   * @param {number} now
   * @returns {boolean} Whether one is new.
   */
  count(snapshots, now) {
    if (snapshots === this.#snapshots) return false;
    [this.#snapshots, this.#measuredAt, this.length] = [snapshots, now, 0];
    return true;
  }

  /** @param {number} now */
  measure(now) {
    this.length += Math.min(now - this.#measuredAt, LONGEST_STRIDE);
    this.#measuredAt = now;
    return this.length;
  }
}
