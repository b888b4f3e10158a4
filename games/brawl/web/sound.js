/** @import { State } from "../brawl.js" */
/** @import { Cue } from "./cues.js" */

const MAX_VOICES = 10;
const VOLUME = 0.3;

/** What each kind of item sounds like when it lands, in hertz. */
const KNOCKS = [520, 240, 150, 1300];

/** Small synthesized sounds. */
export class Sound {
  #audio;
  #voices = 0;

  /** @param {AudioContext | undefined} audio */
  constructor(audio) {
    this.#audio = audio;
  }

  /**
   * @param {Cue} event
   * @param {State} state
   * @param {number} seat Ours. What it does, and what is done to it, is louder.
   */
  play({ type, data }, state, seat) {
    const own = ("seat" in data && data.seat === seat) || ("by" in data && data.by === seat);
    const near = own ? 1 : 0.3;
    if (type === "jumped" && own) this.#tone("sine", [260, 560], 0.13, 0.3);
    if (type === "landed" && own) this.#tone("sine", [130, 70], 0.07, 0.35);
    if (type === "grabbed" && own) this.#tone("triangle", [520, 880], 0.07, 0.4);
    if (type === "respawned" && own) this.#tune([523, 784, 1047], 0.3);
    if (type === "thrown") this.#tone("sawtooth", [700, 160], 0.16, 0.14 * near);
    if (type === "zapped") this.#tone("sawtooth", [2400, 500, 1800, 300], 0.15, 0.2 * near);
    if (type === "hit") this.#tone("square", [900, 1500, 500], 0.14, 0.25 * near); // a squeaker
    if (type === "hit") this.#tone("triangle", [190, 50], 0.18, near);
    if (type === "bounced") {
      const pitch = KNOCKS[state.items[data.item].kind];
      this.#tone("triangle", [pitch, pitch * 0.7], 0.06, Math.min(data.speed, 0.3));
    }
    if (type === "knockedOut") {
      if (own && data.seat !== seat) this.#tune([659, 784, 988, 1319], 0.5);
      else this.#tone("triangle", [620, 700, 110], 0.55, 0.6 * near);
    }
  }

  /** @type {(notes: number[], volume: number) => void} */
  #tune(notes, volume) {
    notes.forEach((note, i) => this.#tone("sine", [note, note], 0.3, volume, i * 0.07));
  }

  /**
   * Plays a note that slides through some pitches and dies away.
   * @param {OscillatorType} type
   * @param {number[]} pitches In hertz.
   * @param {number} seconds
   * @param {number} volume
   */
  #tone(type, pitches, seconds, volume, delay = 0) {
    const audio = this.#audio;
    if (audio?.state !== "running" || this.#voices >= MAX_VOICES) return;
    const start = audio.currentTime + delay;
    const [oscillator, envelope] = [new OscillatorNode(audio, { type }), new GainNode(audio)];
    oscillator.frequency.setValueCurveAtTime(pitches, start, seconds);
    envelope.gain.setValueAtTime(volume * VOLUME, start).exponentialRampToValueAtTime(0.001, start + seconds);
    oscillator.connect(envelope).connect(audio.destination);
    oscillator.onended = () => this.#voices--;
    this.#voices++;
    oscillator.start(start);
    oscillator.stop(start + seconds);
  }
}
