import { BACKLOG } from "./protocol.js";
import { Retry } from "./retry.js";

// How long a channel may carry no play before another is tried, in ms. It
// doubles each time, for the networks on which UDP never works.
const FIRST_IDLE_TIMEOUT = 5000;
const LONGEST_IDLE_TIMEOUT = 30_000;
// A channel that has carried play for this long resets the waits.
const STABLE_AFTER = 10_000;

// All channels share one count, because a match that is moving has two.
let lastOfferID = 0;

/**
 * @typedef {object} Signaler
 * @property {() => boolean} ready Whether an offer can reach the room now.
 * @property {(id: number, sdp: string) => void} offer
 */

/** The data channel to a room, negotiated again whenever it stops being of use. */
export class Channel {
  #signaler;
  #onPacket;
  #retry = new Retry(1000, LONGEST_IDLE_TIMEOUT);
  /** @type {{id: number, peer: RTCPeerConnection, channel: RTCDataChannel, offer?: RTCSessionDescriptionInit} | null} */
  #current = null;
  /** The newest offer. Whatever comes of an older one is ignored. */
  #offerID = 0;
  #due = true;
  #idleTimeout = FIRST_IDLE_TIMEOUT;
  #usedAt = 0;
  #unusedAt = 0;

  /**
   * @param {Signaler} signaler
   * @param {(packet: ArrayBuffer) => void} onPacket
   */
  constructor(signaler, onPacket) {
    this.#signaler = signaler;
    this.#onPacket = onPacket;
  }

  /**
   * Negotiates if it is time to. A channel can stay open and carry nothing, as
   * after a change of address, so the predictor's view counts too.
   * @param {number} now
   * @param {boolean} inUse Whether play relies on the channel.
   */
  update(now, inUse) {
    if (inUse) this.#usedAt = now;
    else this.#unusedAt = now;
    if (inUse && this.#current && now - this.#unusedAt >= STABLE_AFTER) {
      this.#idleTimeout = FIRST_IDLE_TIMEOUT;
      this.#retry.reset();
    }
    const idle = this.#current !== null && now - this.#usedAt >= this.#idleTimeout;
    if (!(this.#due || idle) || !this.#signaler.ready()) return;
    if (idle) this.#idleTimeout = Math.min(2 * this.#idleTimeout, LONGEST_IDLE_TIMEOUT);
    this.#due = false;
    this.#usedAt = now;
    this.#negotiate();
  }

  /**
   * The offer takes effect only now, because that starts the gathering of
   * candidates, which needs the answer's TURN servers.
   * @param {number} id
   * @param {string} sdp
   * @param {RTCIceServer[]} [iceServers]
   */
  async answered(id, sdp, iceServers) {
    if (id !== this.#current?.id) return;
    const { peer, offer } = this.#current;
    try {
      addIceServers(peer, iceServers ?? []);
      // The browser runs these two in turn.
      await Promise.all([peer.setLocalDescription(offer), peer.setRemoteDescription({ type: "answer", sdp })]);
    } catch {
      this.failed(id);
    }
  }

  /** @param {number | undefined} id Of the offer that came to nothing. */
  failed(id) {
    if (id !== this.#offerID) return;
    this.#drop();
    this.#retry.backOff(() => (this.#due = true));
  }

  /**
   * @param {Uint8Array<ArrayBuffer>} packet
   * @returns {boolean} Whether the channel is open.
   */
  send(packet) {
    const channel = this.#current?.channel;
    if (channel?.readyState !== "open") return false;
    try {
      if (channel.bufferedAmount <= BACKLOG) channel.send(packet);
    } catch {
      this.failed(this.#offerID);
    }
    return true;
  }

  close() {
    this.#offerID = -1; // A negotiation that is under way is now out of date.
    this.#drop();
    this.#retry.reset();
  }

  async #negotiate() {
    this.#drop();
    const id = ++lastOfferID;
    this.#offerID = id;
    try {
      // The room is ICE-lite and learns our address from our checks: no STUN, no trickle.
      const peer = new RTCPeerConnection({ iceServers: [] });
      const channel = peer.createDataChannel("game", { negotiated: true, id: 0, ordered: false, maxRetransmits: 0 });
      this.#current = { id, peer, channel };
      channel.binaryType = "arraybuffer";
      channel.onmessage = ({ data }) => data instanceof ArrayBuffer && this.#onPacket(data);
      channel.onclose = () => this.failed(id);
      peer.onconnectionstatechange = () => peer.connectionState === "failed" && this.failed(id);
      const offer = await peer.createOffer();
      if (id !== this.#current?.id) return;
      this.#current.offer = offer;
      this.#signaler.offer(id, offer.sdp ?? "");
    } catch {
      this.failed(id); // Play goes on over the WebSocket.
    }
  }

  #drop() {
    if (!this.#current) return;
    const { peer, channel } = this.#current;
    channel.onmessage = channel.onclose = peer.onconnectionstatechange = null;
    peer.close();
    this.#current = null;
  }
}

/**
 * Gives a peer every URL that its browser accepts. A browser refuses a whole configuration for
 * one URL, so they are added one at a time.
 * @param {RTCPeerConnection} peer
 * @param {RTCIceServer[]} servers
 */
function addIceServers(peer, servers) {
  /** @type {RTCIceServer[]} */
  const accepted = [];
  for (const server of servers) {
    for (const url of [server.urls].flat()) {
      const candidate = { ...server, urls: [url] };
      try {
        peer.setConfiguration({ iceServers: [...accepted, candidate] });
        accepted.push(candidate);
      } catch (error) {
        console.warn(`Tickyard: this browser does not accept the TURN server ${url}, so it is left out.`, error);
      }
    }
  }
}
