import { TickyardError, explain } from "./error.js";
import { BACKLOG, PASSING, PROTOCOL } from "./protocol.js";
import { Retry } from "./retry.js";

/** @import { Account } from "./account.js" */
/** @import { Guest } from "./guest.js" */
/** @import { Message } from "./protocol.js" */

const WELCOME_WITHIN = 10_000;
const TOKEN_WITHIN = 15_000;
const MISSED_HEARTBEATS = 3;
// A gateway that drops us sooner than this after its welcome earns no quick retry.
const STEADY_AFTER = 5000;

/**
 * @typedef {object} Listener
 * @property {(message: Message) => void} message Each connection starts with a welcome.
 * @property {(packet: ArrayBuffer) => void} packet
 * @property {() => void} broke The connection is being made again.
 * @property {(error: TickyardError) => void} refused The connection is closed for good.
 */

/** The WebSocket to a gateway, which stays signed in and connected from open to close. */
export class Connection {
  /** Whether a gateway has welcomed us and is still there. */
  ready = false;
  /** Whether both ends can use a data channel. */
  webrtc = false;

  #url;
  #identity;
  #capabilities;
  #listener;
  #retry = new Retry(500, 5000);
  /** @type {{socket?: WebSocket} | null} The current try; callbacks of earlier ones are ignored. */
  #attempt = null;
  #heardAt = 0;
  #welcomedAt = 0;
  #allowedSilence = WELCOME_WITHIN;
  #welcomed = false; // since it was opened
  #refused = false; // a token has been, since the last welcome

  /**
   * @param {URL} gateway
   * @param {Guest | Account} identity
   * @param {string[]} capabilities
   * @param {Listener} listener
   */
  constructor(gateway, identity, capabilities, listener) {
    this.#url = new URL("v1/connect", gateway).href.replace(/^http/, "ws");
    this.#identity = identity;
    this.#capabilities = capabilities;
    this.#listener = listener;
  }

  open() {
    if (!this.#attempt) this.#dial();
  }

  close() {
    this.#hangUp();
    this.#attempt = null;
    this.#welcomed = this.#refused = false;
    this.#retry.reset();
  }

  /**
   * Connects again if nothing has come for a while. After a change of network
   * a socket looks open until the heartbeats run out, which is too long in a match.
   * @param {number} silence In ms.
   */
  doubt(silence) {
    if (this.ready && performance.now() - this.#heardAt >= silence) this.#redial();
  }

  /** @param {{type: string} & Record<string, unknown>} message Dropped unless ready. */
  send(message) {
    if (this.ready) this.#attempt?.socket?.send(JSON.stringify(message));
  }

  /** @param {Uint8Array<ArrayBuffer>} packet */
  sendPacket(packet) {
    const socket = this.#attempt?.socket;
    if (this.ready && socket && socket.bufferedAmount <= BACKLOG) socket.send(packet);
  }

  async #dial() {
    /** @type {{socket?: WebSocket}} */
    const attempt = (this.#attempt = {});
    this.#retry.after(TOKEN_WITHIN, () => this.#redial());
    try {
      const token = await this.#identity.token();
      if (attempt === this.#attempt) attempt.socket = this.#connect(token);
    } catch (error) {
      if (attempt === this.#attempt) this.#fail(explain(error, "unreachable", `Cannot connect to ${this.#url}`));
    }
  }

  /** @param {string} token */
  #connect(token) {
    const socket = new WebSocket(this.#url);
    const hello = { type: "hello", protocol: PROTOCOL, capabilities: this.#capabilities, token };
    socket.binaryType = "arraybuffer";
    socket.onopen = () => socket.send(JSON.stringify(hello));
    socket.onclose = () => this.#redial();
    socket.onmessage = ({ data }) => {
      this.#heardAt = performance.now();
      if (typeof data === "string") this.#receive(JSON.parse(data));
      else this.#listener.packet(data);
    };
    this.#heardAt = performance.now();
    this.#allowedSilence = WELCOME_WITHIN;
    this.#watch();
    return socket;
  }

  #watch() {
    const left = this.#heardAt + this.#allowedSilence - performance.now();
    if (left > 0) this.#retry.after(left, () => this.#watch());
    else this.#redial();
  }

  /** @param {Message} message */
  #receive(message) {
    if (message.type === "ping") return this.send({ type: "pong" });
    if (message.type === "error" && message.about === "hello") return this.#fail(new TickyardError(message.code, message.message));
    if (message.type === "welcome") {
      this.ready = this.#welcomed = true;
      this.#refused = false;
      this.webrtc = this.#capabilities.includes("webrtc") && (message.capabilities ?? []).includes("webrtc");
      this.#welcomedAt = performance.now();
      this.#allowedSilence = MISSED_HEARTBEATS * message.heartbeat_ms;
      this.#watch();
    }
    this.#listener.message(message);
  }

  /** @param {TickyardError} error */
  #fail(error) {
    if (this.#mayPass(error)) return this.#redial();
    this.close();
    this.#listener.refused(error);
  }

  /** @param {TickyardError} error */
  #mayPass({ code }) {
    if (code === "no_token") return this.#welcomed; // the outage that broke the socket may hide the studio too
    if (code !== "bad_token") return PASSING.includes(code);
    // The first refusal may be of a stale token. A second is of a fresh one.
    const first = !this.#refused;
    this.#refused = true;
    return this.#identity.discard() && first;
  }

  #redial() {
    if (this.ready && performance.now() - this.#welcomedAt >= STEADY_AFTER) this.#retry.reset();
    this.#hangUp();
    this.#attempt = {};
    this.#retry.backOff(() => this.#dial());
    this.#listener.broke();
  }

  #hangUp() {
    this.ready = false;
    const socket = this.#attempt?.socket;
    if (!socket) return;
    socket.onopen = socket.onclose = socket.onmessage = null;
    socket.close();
  }
}
