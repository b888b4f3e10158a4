import { compile } from "./bundle.js";
import { Connection } from "./connection.js";
import { Emitter } from "./emitter.js";
import { TickyardError } from "./error.js";
import { Guest } from "./guest.js";
import { Impairment, checkConditions } from "./impairment.js";
import { Match } from "./match.js";
import { WEBSOCKET } from "./predictor.js";
import { ANSWER_WITHIN, GIVE_UP_AFTER, PASSING } from "./protocol.js";
import { request } from "./request.js";
import { Retry } from "./retry.js";
import { Seat } from "./seat.js";

/** @import { Conditions } from "./impairment.js" */
/** @import { Assignment, Message, Player, Queue, Result } from "./protocol.js" */

/** @typedef {"idle" | "connecting" | "queued" | "joining" | "playing" | "cut-off"} Status */

/**
 * @typedef {object} ClientEvents
 * @property {Status} status
 * @property {Match} match A match has begun, or is back after a reload.
 * @property {Result} result
 * @property {TickyardError} error The ticket or the seat is lost.
 */

/** One player's way into matches. It is connected only while it has a ticket or a seat. */
export class Client {
  #gateway;
  #guest;
  #connection;
  #impairment;
  /** @type {Emitter<ClientEvents>} */
  #events = new Emitter();
  #retry = new Retry(500, 4000);
  /** @type {Status} */
  #status = "idle";
  /** @type {Player | null} */
  #player = null;
  /** @type {{queue: string, name?: string, data?: object, queued: boolean, cancelled: boolean} | null} */
  #ticket = null;
  /** @type {Seat | null} */
  #seat = null;
  /** @type {Match | null} */
  #match = null;
  #returning; // the page was reloaded, and we have yet to learn whether it had a seat
  #finished = { room: "", at: 0 };
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #deadline;

  /**
   * @param {object} [options]
   * @param {string | URL} [options.url] The gateway; by default, the page's origin.
   * @param {boolean} [options.webrtc] False keeps play on the WebSocket.
   * @param {Partial<Conditions>} [options.impair] Lag, jitter and loss to add to game packets.
   * @throws {RangeError} If `impair` is out of range.
   */
  constructor({ url = location.origin, webrtc = true, impair = {} } = {}) {
    this.#impairment = new Impairment(checkConditions(impair));
    this.#gateway = new URL(String(url).replace(/\/?$/, "/"));
    this.#guest = new Guest(this.#gateway);
    const capabilities = webrtc && typeof RTCPeerConnection === "function" ? ["webrtc"] : [];
    this.#connection = new Connection(this.#gateway, this.#guest, capabilities, {
      message: (message) => this.#handle(message),
      packet: (packet) => this.#seat?.receive(WEBSOCKET, packet),
      broke: () => this.#broke(),
      refused: (error) => this.#fail(error),
    });
    this.#returning = this.#guest.signedIn;
    this.#settle();
  }

  get status() {
    return this.#status;
  }

  /** Who the gateway last said we are. */
  get player() {
    return this.#player;
  }

  /** The match being played. */
  get match() {
    return this.#seat?.live ? this.#match : null;
  }

  /**
   * @template {keyof ClientEvents} Type
   * @param {Type} type
   * @param {(value: ClientEvents[Type]) => void} listener
   * @returns {() => void} Removes the listener.
   */
  on(type, listener) {
    return this.#events.on(type, listener);
  }

  /** @returns {Promise<Queue[]>} */
  async queues() {
    const { items } = await request(new URL("v1/queues", this.#gateway));
    return (items ?? []).map((/** @type {any} */ { name, game, teams, team_size, bots, bundle }) => ({
      name, game, teams, teamSize: team_size, bots, bundle: bundle && this.#locate(bundle),
    }));
  }

  /**
   * Fetches and compiles a queue's game ahead of its match.
   * @param {Queue} queue
   */
  preload({ bundle }) {
    if (bundle) compile(bundle).catch(() => {}); // the match tries again, and reports
  }

  /**
   * Asks for a match. It does nothing during one, and a player who turns out
   * to hold a seat goes back to it instead.
   * @param {string} queue
   * @param {object} [options]
   * @param {string} [options.name] The guest's name. Another name is another player.
   * @param {object} [options.data] Fields of the game's player data.
   */
  queue(queue, { name, data } = {}) {
    if (this.#seat?.live) return;
    if (this.#ticket?.cancelled) this.#connection.close(); // its answer must not be taken for this one's
    this.#ticket = { queue, name, data, queued: false, cancelled: false };
    this.#ask();
    this.#settle();
  }

  /** Stops waiting for a match. If one was found just before, it still begins. */
  cancel() {
    this.#returning = false;
    if (this.#seat?.status === "joining") this.#seat.leave();
    if (this.#ticket?.queued) {
      this.#ticket.cancelled = true;
      this.#connection.send({ type: "cancel" });
      this.#retry.after(ANSWER_WITHIN, () => this.#dropTicket());
    } else {
      this.#dropTicket();
    }
  }

  /** Disconnects. A seat stays the player's for a while, as after closing the page. */
  close() {
    this.#returning = false;
    this.#ticket = null;
    this.#seat?.release({});
    this.#settle();
  }

  /** @param {Message} message */
  #handle(message) {
    this.#seat?.handle(message);
    switch (message.type) {
      case "welcome":
        this.#player = message.player;
        this.#returning = false;
        if (message.assignment) this.#take(message.assignment);
        else this.#ask();
        break;
      case "queued":
        if (!this.#ticket || this.#ticket.cancelled) break;
        this.#ticket.queued = true;
        this.#retry.reset();
        break;
      case "cancelled":
        if (this.#ticket?.cancelled) this.#ticket = null;
        break;
      case "assigned":
        this.#take(message.assignment);
        break;
      case "error":
        if (message.about !== "queue" || !this.#ticket) break;
        if (PASSING.includes(message.code)) this.#askLater();
        else this.#fail(new TickyardError(message.code, message.message));
    }
    this.#settle();
  }

  /** Sends the ticket, until the gateway answers. It waits for an old seat to be settled first. */
  #ask() {
    const ticket = this.#ticket;
    if (!ticket || ticket.cancelled || this.#seat || this.#returning) return;
    if (ticket.name !== undefined && this.#guest.rename(ticket.name)) this.#connection.close();
    this.#connection.send({ type: "queue", queue: ticket.queue, data: ticket.data });
    this.#retry.after(ANSWER_WITHIN, () => this.#ask());
  }

  #askLater() {
    if (!this.#ticket || this.#ticket.cancelled) return;
    this.#ticket.queued = false;
    this.#retry.backOff(() => this.#ask());
  }

  #dropTicket() {
    this.#ticket = null;
    this.#settle();
  }

  /** @param {Assignment} assignment */
  #take(assignment) {
    if (this.#seat) return;
    // The directory can name a seat for a moment after its room has let it go.
    const { room, at } = this.#finished;
    if (assignment.room === room && performance.now() - at < ANSWER_WITHIN) return this.#askLater();
    this.#ticket = this.#match = null;
    const seat = new Seat({ ...assignment, bundle: this.#locate(assignment.bundle) }, this.#connection, this.#impairment, {
      began: (predictor) => this.#events.emit("match", (this.#match = new Match(seat, predictor))),
      changed: () => this.#settle(),
      released: ({ result, error }) => {
        this.#seat = null;
        if (!error) this.#finished = { room: assignment.room, at: performance.now() };
        this.#ask();
        this.#settle();
        if (result) this.#events.emit("result", result);
        if (error) this.#events.emit("error", error);
      },
    });
    this.#seat = seat;
  }

  #broke() {
    this.#seat?.disconnected();
    // The gateway withdraws the ticket of a connection that closes.
    if (this.#ticket?.cancelled) this.#ticket = null;
    if (this.#ticket) this.#ticket.queued = false;
    this.#settle();
  }

  /** @param {TickyardError} error */
  #fail(error) {
    const asked = this.#ticket !== null;
    this.#ticket = null;
    this.#returning = false;
    this.#seat?.release({ error });
    this.#settle();
    if (asked) this.#events.emit("error", error);
  }

  /** Brings the connection, the timers and the status in line with the ticket and the seat. */
  #settle() {
    if (this.#ticket || this.#seat || this.#returning) this.#connection.open();
    else this.#connection.close();
    if (!this.#ticket) this.#retry.reset();

    const status = this.#currentStatus();
    if (status === this.#status) return;
    clearTimeout(this.#deadline);
    if (status === "connecting") {
      const message = `No answer from ${this.#gateway.host} for ${GIVE_UP_AFTER / 1000} seconds. Check your connection.`;
      this.#deadline = setTimeout(() => this.#fail(new TickyardError("unreachable", message)), GIVE_UP_AFTER);
    }
    this.#events.emit("status", (this.#status = status));
  }

  /** @returns {Status} */
  #currentStatus() {
    const seated = this.#seat?.status;
    if (seated && seated !== "leaving" && seated !== "released") return seated;
    if (this.#ticket?.queued) return "queued";
    return this.#ticket || this.#returning ? "connecting" : "idle";
  }

  /** @param {string} path From the gateway's root, which may itself be under a path. */
  #locate(path) {
    return new URL(path.replace(/^\//, ""), this.#gateway).href;
  }
}
