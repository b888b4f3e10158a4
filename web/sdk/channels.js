import { Channel } from "./channel.js";

/** The data channels to the pod that has a room and, while the room moves, to the next. */
export class Channels {
  /** @type {Map<string, Channel>} */
  #channels = new Map();
  #ready;
  #offer;
  #onPacket;

  /**
   * @param {() => boolean} ready Whether an offer can reach the room now.
   * @param {(host: string, id: number, sdp: string) => void} offer
   * @param {(packet: ArrayBuffer) => void} onPacket
   */
  constructor(ready, offer, onPacket) {
    this.#ready = ready;
    this.#offer = offer;
    this.#onPacket = onPacket;
  }

  /** @param {string} host One that the room is moving to. */
  add(host) {
    if (this.#channels.has(host)) return;
    this.#channels.set(host, new Channel({ ready: this.#ready, offer: (id, sdp) => this.#offer(host, id, sdp) }, this.#onPacket));
  }

  /**
   * Closes the channels to every pod but one.
   * @param {string} host The one that has the room.
   */
  keepOnly(host) {
    for (const [other, channel] of this.#channels) {
      if (other === host) continue;
      channel.close();
      this.#channels.delete(other);
    }
    this.add(host);
  }

  /** @param {(channel: Channel) => void} call */
  each(call) {
    this.#channels.forEach(call);
  }

  /**
   * @param {Uint8Array<ArrayBuffer>} packet
   * @returns {boolean} Whether any channel is open.
   */
  send(packet) {
    const sent = [...this.#channels.values()].map((channel) => channel.send(packet));
    return sent.includes(true);
  }
}
