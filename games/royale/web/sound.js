import { distance } from "./paint.js";

/** @import { GameEvent } from "../../../web/sdk/tickyard.js" */
/** @import { Item, Royale, Vec } from "../royale.js" */

/** @typedef {{pitch: number, seconds: number, ring?: number}} Bang Noise, filtered around a pitch in hertz. A high ring makes it a note. */

/** @type {Partial<Record<Item, Bang>>} */
const SHOTS = {
  pistol: { pitch: 1100, seconds: 0.1 },
  smg: { pitch: 1700, seconds: 0.06 },
  shotgun: { pitch: 380, seconds: 0.3 },
  rifle: { pitch: 700, seconds: 0.4 },
};
const EARSHOT = 20;

/** The island's sounds. They come from where things happen, so a player can hear what a wall hides. */
export class Sound {
  #audio;
  #noise;

  /** @param {AudioContext | undefined} audio */
  constructor(audio) {
    const samples = Float32Array.from({ length: 22050 }, () => 2 * Math.random() - 1);
    this.#audio = audio;
    this.#noise = audio?.createBuffer(1, samples.length, 44100);
    this.#noise?.copyToChannel(samples, 0);
  }

  /**
   * @param {GameEvent<Royale>} event
   * @param {Vec} ear
   */
  play({ type, data }, ear) {
    if (type === "shot") this.#bang(SHOTS[data.weapon], data.from, ear);
    if (type === "hit") this.#bang({ pitch: 2200, seconds: 0.08, ring: 25 }, ear, ear);
    if (type === "fell") this.#bang({ pitch: 160, seconds: 0.45, ring: 4 }, data.at, ear);
    if (type === "took") this.#bang({ pitch: 880, seconds: 0.3, ring: 80 }, ear, ear);
  }

  /** @type {(bang: Bang | undefined, at: Vec, ear: Vec) => void} */
  #bang(bang, at, ear) {
    const audio = this.#audio;
    const loudness = 1 - distance(at, ear) / EARSHOT;
    if (!bang || audio?.state !== "running" || loudness <= 0) return;
    const { pitch, seconds, ring = 1 } = bang;
    const source = new AudioBufferSourceNode(audio, { buffer: this.#noise });
    const filter = new BiquadFilterNode(audio, { type: "bandpass", frequency: pitch, Q: ring });
    const volume = new GainNode(audio, { gain: 0.6 * loudness ** 2 * Math.sqrt(ring) });
    volume.gain.setTargetAtTime(0, audio.currentTime, seconds / 4);
    source.connect(filter).connect(volume).connect(new StereoPannerNode(audio, { pan: (at.x - ear.x) / EARSHOT })).connect(audio.destination);
    source.start(0, 0, seconds);
  }
}
