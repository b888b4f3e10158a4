import { TickyardError, explain } from "./error.js";
import { BACKLOG, PROTOCOL, TEMPORARY } from "./protocol.js";
import { Retry } from "./retry.js";

/** @import { Account } from "./account.js" */
/** @import { Guest } from "./guest.js" */
/** @import { Message } from "./protocol.js" */

const WELCOME_WITHIN = 10_000;
const TOKEN_WITHIN = 15_000;
const MISSED_HEARTBEATS = 3;
// A connection that lasts this long resets the backoff. One that a gateway drops sooner counts as another failure.
const STABLE_AFTER = 5000;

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
  #retry = new Retry(200, 5000);
  /** @type {{socket?: WebSocket} | null} The current try; callbacks of earlier ones are ignored. */
  #attempt = null;
  #heardAt = 0;
  #welcomedAt = 0;
  #allowedSilence = WELCOME_WITHIN;
  /** Whether any gateway has welcomed us since `open`. */
  #everWelcomed = false;
  /** Whether a token has been refused since the last welcome. */
  #tokenRefused = false;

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
    this.#everWelcomed = false;
    this.#tokenRefused = false;
    this.#retry.reset();
  }

  /** How long ago the socket last delivered anything, in ms. */
  get silence() {
    return performance.now() - this.#heardAt;
  }

  /** Replaces a socket that is open, as if it had broken. */
  reconnect() {
    if (this.ready) this.#redial();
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
    const attempt = {};
    this.#attempt = attempt;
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
    this.#checkSilence();
    return socket;
  }

  #checkSilence() {
    const left = this.#heardAt + this.#allowedSilence - performance.now();
    if (left > 0) this.#retry.after(left, () => this.#checkSilence());
    else this.#redial();
  }

  /** @param {Message} message */
  #receive(message) {
    if (message.type === "ping") return this.send({ type: "pong" });
    if (message.type === "error" && message.about === "hello") return this.#fail(new TickyardError(message.code, message.message));
    if (message.type === "welcome") {
      this.ready = true;
      this.#everWelcomed = true;
      this.#tokenRefused = false;
      this.webrtc = this.#capabilities.includes("webrtc") && (message.capabilities ?? []).includes("webrtc");
      this.#welcomedAt = performance.now();
      this.#allowedSilence = MISSED_HEARTBEATS * message.heartbeat_ms;
      this.#checkSilence();
    }
    this.#listener.message(message);
  }

  /** @param {TickyardError} error */
  #fail(error) {
    if (this.#shouldRetry(error)) return this.#redial();
    this.close();
    this.#listener.refused(error);
  }

  /** @param {TickyardError} error */
  #shouldRetry({ code }) {
    // The outage that broke the socket may have cut off the studio's server too.
    if (code === "no_token") return this.#everWelcomed;
    if (code !== "bad_token") return TEMPORARY.includes(code);
    // The first refusal may be of a stale token. A second is of a fresh one.
    const first = !this.#tokenRefused;
    this.#tokenRefused = true;
    const renewable = this.#identity.discard();
    return renewable && first;
  }

  #redial() {
    if (this.ready && performance.now() - this.#welcomedAt >= STABLE_AFTER) this.#retry.reset();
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
