import { BALL, strengthOf } from "./state.js";

/** @import { GameEvent } from "../../../web/sdk/tickyard.js" */
/** @import { Bumper } from "../bumper.js" */

const MAX_VOICES = 12;
const VOLUME = 0.3;

/** Small synthesized sounds. */
export class Sound {
  #audio;
  #voices = 0;

  /** @param {AudioContext | undefined} audio */
  constructor(audio) {
    this.#audio = audio;
  }

  /**
   * @param {GameEvent<Bumper>} event
   * @param {number} team Ours.
   */
  play({ type, data }, team) {
    if (type === "kick" && data.hit) this.#tone("triangle", 260, 55, 0.16, 1);
    if (type === "kick" && !data.hit) this.#tone("sine", 320, 520, 0.07, 0.12);
    if (type === "cheered") this.#tone("sine", 520 + 90 * data.mood, 1100, 0.12, 0.3);
    if (type === "bump") {
      const pitch = data.a === BALL || data.b === BALL ? 420 : 170;
      this.#tone("sine", pitch, pitch * 0.6, 0.09, 0.15 + 0.55 * strengthOf(data.force));
    }
    if (type === "goal") {
      const notes = data.team === team ? [523, 659, 784, 1047, 784, 1047] : [392, 370, 330, 262];
      notes.forEach((note, i) => this.#tone("square", note, note, 0.22, 0.2, i * 0.11));
    }
  }

  /** @param {boolean} last Whether it is the one that starts play. */
  beep(last) {
    this.#tone("triangle", last ? 880 : 440, last ? 880 : 440, last ? 0.4 : 0.12, 0.5);
  }

  /**
   * Plays a note that slides and dies away.
   * @param {OscillatorType} type
   * @param {number} from In hertz.
   * @param {number} to
   * @param {number} seconds
   * @param {number} volume
   */
  #tone(type, from, to, seconds, volume, delay = 0) {
    const audio = this.#audio;
    if (audio?.state !== "running" || this.#voices >= MAX_VOICES) return;
    const start = audio.currentTime + delay;
    const oscillator = new OscillatorNode(audio, { type });
    const envelope = new GainNode(audio);
    oscillator.frequency.setValueAtTime(from, start).exponentialRampToValueAtTime(to, start + seconds);
    envelope.gain.setValueAtTime(volume * VOLUME, start).exponentialRampToValueAtTime(0.001, start + seconds);
    oscillator.connect(envelope).connect(audio.destination);
    oscillator.onended = () => this.#voices--;
    this.#voices++;
    oscillator.start(start);
    oscillator.stop(start + seconds);
  }
}
