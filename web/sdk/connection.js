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
/** How long a region that is on trial has to accept the socket. */
const ACCEPT_WITHIN = 3000;
/** After this many moves with no stable connection between them, each waits as a reconnection does. */
const MAX_HASTY_MOVES = 5;

/**
 * @typedef {object} Listener
 * @property {(message: Message) => void} message Each connection starts with a welcome.
 * @property {(packet: ArrayBuffer) => void} packet
 * @property {() => void} broke The connection is being made again.
 * @property {(error: TickyardError) => void} refused The connection is closed for good.
 * @property {() => void} [unavailable] The gateway has refused a hello for now.
 * @property {() => boolean | undefined} [tryTokenElsewhere] The token was refused. True if the connection has been moved to try it again.
 * @property {() => Promise<void> | undefined} [beforeFirstDial] What a guest who has just signed in waits for, if anything.
 */

/**
 * @typedef {object} Move
 * @property {string} [transfer] A redirect's token. It goes in each hello until a welcome comes.
 * @property {() => void} [failed] Puts the new region on trial: if the first try there fails, this is called in place of a retry.
 */

/** The WebSocket to a gateway, which stays signed in and connected from open to close. */
export class Connection {
  /** Whether a gateway has welcomed us and is still there. */
  ready = false;
  /** Whether both ends can use a data channel. */
  webrtc = false;
  /** The root of the gateway that the next socket goes to. */
  gateway;
  /** How often the gateway pings, in ms. */
  heartbeat = 0;

  #identity;
  #capabilities;
  #listener;
  #retry = new Retry(200, 5000);
  /** @type {{socket?: WebSocket} | null} The current try; callbacks of earlier ones are ignored. */
  #attempt = null;
  /** @type {Move} That which has yet to end in a welcome. */
  #move = {};
  #hastyMoves = 0;
  /** When the socket last delivered anything, or was dialled. */
  #heardAt = 0;
  /** The same for all of the sockets to this gateway. Dialling again does not count. */
  #gatewayHeardAt = 0;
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
    this.gateway = gateway;
    this.#identity = identity;
    this.#capabilities = capabilities;
    this.#listener = listener;
  }

  open() {
    if (this.#attempt) return;
    this.#gatewayHeardAt = performance.now();
    this.#dial();
  }

  close() {
    this.#hangUp();
    this.#attempt = null;
    this.#move = {};
    this.#hastyMoves = 0;
    this.#everWelcomed = false;
    this.#tokenRefused = false;
    this.#retry.reset();
  }

  /** Whether it is between `open` and `close`. */
  get wanted() {
    return this.#attempt !== null;
  }

  /** How long ago the socket last delivered anything, in ms. */
  get silence() {
    return performance.now() - this.#heardAt;
  }

  /** How long ago the gateway last said anything, on any socket, in ms. */
  get gatewaySilence() {
    return performance.now() - this.#gatewayHeardAt;
  }

  /**
   * Goes to another region's gateway. To the listener, that is a break and a reconnection.
   * @param {URL} gateway
   * @param {Move} [move]
   */
  moveTo(gateway, { transfer = this.#move.transfer, failed } = {}) {
    this.gateway = gateway;
    if (!this.#attempt) return;
    this.#move = { transfer, failed };
    this.#gatewayHeardAt = performance.now();
    this.#abandonSocket();
    this.#hastyMoves++;
    if (this.#hastyMoves > MAX_HASTY_MOVES) this.#retry.backOff(() => this.#dial());
    else this.#dial();
    this.#listener.broke();
  }

  /**
   * Opens a second connection for the same player, to a region that is on trial.
   * @param {URL} gateway
   * @param {Listener} listener A failure to arrive counts as a break.
   */
  openAnother(gateway, listener) {
    const other = new Connection(gateway, this.#identity, this.#capabilities, listener);
    other.#move = { failed: listener.broke };
    other.#everWelcomed = true; // So a refusal there does not cost a guest their token.
    other.open();
    return other;
  }

  /**
   * Closes this connection's socket, and goes on with that of another, which has been welcomed.
   * @param {Connection} other It is closed.
   * @param {Message} welcome
   */
  takeOver(other, welcome) {
    const socket = /** @type {WebSocket} */ (other.#attempt?.socket);
    other.#attempt = null;
    other.close();
    this.#abandonSocket();
    this.#listener.broke();
    this.gateway = other.gateway;
    this.#attempt = { socket };
    this.#listenTo(socket);
    this.#noteHeard();
    this.#receive(welcome);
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
    const isNewGuest = !this.#identity.signedIn;
    try {
      const token = await this.#identity.token(this.gateway);
      const wait = isNewGuest && this.#listener.beforeFirstDial?.();
      if (wait) await wait;
      if (attempt === this.#attempt) attempt.socket = this.#connect(token);
    } catch (error) {
      if (attempt === this.#attempt) this.#fail(explain(error, "unreachable", `Cannot connect to ${this.#url}`));
    }
  }

  get #url() {
    return new URL("v1/connect", this.gateway).href.replace(/^http/, "ws");
  }

  /** @param {string} token */
  #connect(token) {
    const socket = new WebSocket(this.#url);
    const hello = { type: "hello", protocol: PROTOCOL, capabilities: this.#capabilities, token, transfer: this.#move.transfer };
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.#allowedSilence = WELCOME_WITHIN;
      socket.send(JSON.stringify(hello));
    };
    this.#listenTo(socket);
    this.#heardAt = performance.now();
    this.#allowedSilence = this.#move.failed ? ACCEPT_WITHIN : WELCOME_WITHIN;
    this.#checkSilence();
    return socket;
  }

  /** @param {WebSocket} socket */
  #listenTo(socket) {
    socket.onclose = () => this.#redial();
    socket.onmessage = ({ data }) => {
      this.#noteHeard();
      if (typeof data === "string") this.#receive(JSON.parse(data));
      else this.#listener.packet(data);
    };
  }

  #noteHeard() {
    this.#heardAt = performance.now();
    this.#gatewayHeardAt = this.#heardAt;
  }

  #checkSilence() {
    const left = this.#heardAt + this.#allowedSilence - performance.now();
    if (left > 0) this.#retry.after(left, () => this.#checkSilence());
    else this.#redial();
  }

  /** @param {Message} message */
  #receive(message) {
    if (message.type === "ping") return this.send({ type: "pong" });
    if (message.type === "error" && message.about === "hello") return this.#refused(new TickyardError(message.code, message.message));
    if (message.type === "welcome") {
      this.ready = true;
      this.heartbeat = message.heartbeat_ms;
      this.#move = {};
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
  #refused(error) {
    if (error.code === "unavailable") this.#listener.unavailable?.();
    // If another region has welcomed the player, the fault is this region's.
    if (this.#move.failed && this.#everWelcomed) return this.#redial();
    if (error.code === "bad_token" && this.#listener.tryTokenElsewhere?.()) return;
    this.#fail(error);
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
    const { failed } = this.#move;
    if (failed) return failed();
    this.#abandonSocket();
    this.#retry.backOff(() => this.#dial());
    this.#listener.broke();
  }

  /** Hangs up, and stays wanted. */
  #abandonSocket() {
    if (this.ready && performance.now() - this.#welcomedAt >= STABLE_AFTER) {
      this.#retry.reset();
      this.#hastyMoves = 0;
    }
    this.#hangUp();
    this.#attempt = {};
  }

  #hangUp() {
    this.ready = false;
    const socket = this.#attempt?.socket;
    if (!socket) return;
    socket.onopen = socket.onclose = socket.onmessage = null;
    socket.close();
  }
}
