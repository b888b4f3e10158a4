import { Account } from "./account.js";
import { Calls, broken } from "./calls.js";
import { Connection } from "./connection.js";
import { Emitter } from "./emitter.js";
import { TickyardError } from "./error.js";
import { Impairment } from "./impairment.js";
import { locate } from "./lookup.js";
import { Match } from "./match.js";
import { WEBSOCKET } from "./predictor.js";
import { ANSWER_WITHIN, GIVE_UP_AFTER } from "./protocol.js";
import { Seat } from "./seat.js";
import { Ticket } from "./ticket.js";

/** @import { Guest } from "./guest.js" */
/** @import { Conditions } from "./impairment.js" */
/** @import { GameTypes } from "./match.js" */
/** @import { Assignment, Message, Party, Player, Queued, Result } from "./protocol.js" */
/** @import { Wish } from "./ticket.js" */

/** @typedef {"idle" | "connecting" | "queued" | "joining" | "playing" | "cut-off"} Status */

/**
 * @template {GameTypes} [G=any]
 * @typedef {object} ClientEvents
 * @property {Status} status
 * @property {Party | null} party
 * @property {Queued} queued The player is in a queue, or its figures have changed.
 * @property {Match<G>} match A match has begun, or is back after a reload.
 * @property {Result} result
 * @property {string} announcement An operator's word to the players.
 * @property {TickyardError} error The ticket, the seat or the party is lost, or a studio's token is refused.
 */

/** What a player holds on a cluster (a party, a ticket, a seat), and the connection that they need. */
export class Presence {
  /** @type {Emitter<ClientEvents>} */
  events = new Emitter();
  /** @type {Status} */
  status = "idle";
  /** @type {Player | null} */
  player = null;
  /** @type {Party | null} */
  party = null;

  #gateway;
  #identity;
  #connection;
  #calls;
  #impairment;
  /** @type {string | undefined} The guest's name, as last asked for. */
  #name;
  /** @type {Ticket | null} */
  #ticket = null;
  /** @type {Seat | null} */
  #seat = null;
  /** @type {Match | null} */
  #match = null;
  /** @type {Assignment | null} One that the party's leader found before we heard of the last match's end. */
  #next = null;
  #returning; // the player was already signed in, and we have yet to learn what they hold
  #finished = { room: "", at: 0 };
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #deadline;

  /**
   * @param {URL} gateway
   * @param {Guest | Account} identity
   * @param {{webrtc: boolean, conditions: Conditions}} links
   */
  constructor(gateway, identity, { webrtc, conditions }) {
    this.#gateway = gateway;
    this.#identity = identity;
    this.#impairment = new Impairment(conditions);
    const capabilities = webrtc && typeof RTCPeerConnection === "function" ? ["webrtc"] : [];
    this.#connection = new Connection(gateway, identity, capabilities, {
      message: (message) => this.#handle(message),
      packet: (packet) => this.#seat?.receive(WEBSOCKET, packet),
      broke: () => this.#broke(),
      refused: (error) => this.#fail(error),
    });
    this.#calls = new Calls(this.#connection, () => this.#settle());
    this.#returning = identity.signedIn;
    this.#settle();
  }

  get queued() {
    return this.#ticket?.queued ?? null;
  }

  get match() {
    return this.#seat?.live ? this.#match : null;
  }

  /** Resolves once the gateway has said who a returning player is, or has failed to. */
  async returned() {
    if (!this.#returning) return;
    await new Promise((resolve) => {
      const stop = this.events.on("status", () => resolve(stop()));
    });
  }

  /**
   * @param {Wish} wish
   * @param {string} [name]
   */
  queue(wish, name) {
    if (this.#seat?.live) return;
    this.#name = name;
    this.#wait(wish);
    this.#ask();
    this.#settle();
  }

  /**
   * @param {string} room
   * @param {string} [name]
   */
  watch(room, name) {
    if (this.#seat?.assignment.watching) this.#seat.leave();
    if (this.#seat?.live || this.#ticket) throw new TickyardError("busy", "Leave your match or your queue before you watch another.");
    return this.call({ type: "watch", room }, name);
  }

  cancel() {
    this.#returning = false;
    if (this.#seat?.status === "joining") this.#seat.leave();
    // Alone, and not yet queued, it is enough to hang up.
    if (this.#connection.ready && (this.queued || this.party)) this.#ticket?.cancel();
    else this.#dropTicket();
    this.#settle();
  }

  /**
   * Sends a request, connecting first if need be, and resolves to its answer.
   * @param {Parameters<Calls["add"]>[0]} request
   * @param {string} [name]
   */
  call(request, name) {
    this.#name = name ?? (this.#ticket ? this.#name : undefined);
    const answer = this.#calls.add(request);
    this.#flush();
    this.#settle();
    return answer;
  }

  close() {
    this.#dropAll(new TickyardError("closed", "The client was closed."));
    this.#seat?.release({});
    this.#settle();
  }

  /** @param {Message} message */
  #handle(message) {
    if (message.type === "queued" && !this.#ticket && this.party) this.#wait(null);
    const before = this.queued;
    this.#ticket?.handle(message);
    this.#seat?.handle(message);
    this.#calls.handle(message);
    if (message.type === "welcome") this.#welcomed(message);
    if (message.type === "announcement") this.events.emit("announcement", message.text);
    if (message.type === "party") this.#setParty(message.party ?? null);
    if (message.type === "assigned") this.#take(message.assignment);
    this.#settle();
    if (this.queued && this.queued !== before) this.events.emit("queued", this.queued);
  }

  /** @param {{player: Player, token?: string, party?: Party, assignment?: Assignment}} welcome */
  #welcomed({ player, token, party, assignment }) {
    if (token && !(this.#identity instanceof Account)) this.#identity.renew(token);
    this.player = player;
    this.#returning = false;
    // The directory can name a seat for a moment after its room has let it go.
    const stale = assignment?.room === this.#finished.room && performance.now() - this.#finished.at < ANSWER_WITHIN;
    if (assignment && !stale) this.#take(assignment);
    const changed = this.#noteParty(party ?? null);
    this.#ask();
    if (changed) this.events.emit("party", this.party);
  }

  /** @param {Party | null} party */
  #setParty(party) {
    if (this.#noteParty(party)) this.events.emit("party", party);
  }

  /**
   * @param {Party | null} party
   * @returns {boolean} Whether it is news.
   */
  #noteParty(party) {
    if (JSON.stringify(party) === JSON.stringify(this.party)) return false;
    this.party = party;
    return true;
  }

  /** Sends the calls that are waiting, as the player whom they name. A new name would abandon a seat or a party. */
  #flush() {
    if (this.#returning) return;
    const free = !this.#seat && !this.party;
    if (free && this.#name !== undefined && this.#identity.rename(this.#name)) this.#connection.close();
    this.#calls.flush();
  }

  /** Sends those, and then the ticket, which waits for an old seat to be settled. */
  #ask() {
    if (this.#ticket || this.#calls.pending) this.#flush();
    if (!this.#returning && !this.#seat) this.#ticket?.ask();
  }

  /** @param {Wish | null} wish */
  #wait(wish) {
    this.#dropTicket();
    this.#ticket = new Ticket(wish, this.#connection, (error) => {
      this.#dropTicket();
      this.#settle();
      if (error) this.events.emit("error", error);
    });
  }

  #dropTicket() {
    this.#ticket?.close();
    this.#ticket = null;
  }

  /** @param {Assignment} assignment */
  #take(assignment) {
    if (this.#seat?.assignment.watching && !assignment.watching) { // a seat of one's own comes first
      this.#next = assignment;
      return this.#seat.release({});
    }
    if (this.#seat) {
      if (assignment.watching ? !this.#seat.live : assignment.room !== this.#seat.assignment.room) this.#next = assignment;
      return;
    }
    const wish = this.#ticket?.cancelled ? null : (this.#ticket?.wish ?? null);
    this.#dropTicket();
    this.#match = this.#next = null;
    const located = { ...assignment, bundle: locate(this.#gateway, assignment.bundle) };
    const seat = new Seat(located, this.#connection, this.#impairment, {
      began: (predictor) => this.events.emit("match", (this.#match = new Match(seat, predictor, (text) => this.#say(seat, text)))),
      changed: () => this.#settle(),
      released: (outcome) => this.#released(assignment.watching ? "" : assignment.room, wish, outcome),
    });
    this.#seat = seat;
  }

  /**
   * @param {string} room Empty for one that was only watched.
   * @param {Wish | null} wish What led to the seat, if the player asked for it here.
   * @param {{result?: Result, error?: TickyardError, again?: boolean}} outcome
   */
  #released(room, wish, { result, error, again: evicted }) {
    this.#seat = null;
    if (!error && room) this.#finished = { room, at: performance.now() };
    const again = wish && (evicted || error?.code === "too_late" || (error?.code === "seat_lost" && !this.#match));
    if (again) this.#wait(wish);
    if (this.#next) this.#take(this.#next);
    this.#ask();
    this.#settle();
    if (result) this.events.emit("result", result);
    if (error && !again) this.events.emit("error", error);
  }

  /**
   * @param {Seat} seat
   * @param {string} text
   */
  async #say(seat, text) {
    if (!seat.live) throw new TickyardError("left", "The match is over.");
    if (!this.#connection.ready) throw broken();
    await this.call({ type: "say", text });
  }

  #broke() {
    this.#seat?.disconnected();
    this.#calls.disconnected();
    this.#ticket?.disconnected();
    this.#settle();
  }

  /** @param {TickyardError} error */
  #fail(error) {
    // A guest who was only looking for an old seat has lost nothing.
    const lost = this.#ticket || this.party || (this.#returning && this.#identity instanceof Account);
    const told = this.#seat?.live;
    this.#dropAll(error);
    this.#seat?.release({ error });
    this.#settle();
    if (lost && !told) this.events.emit("error", error);
  }

  /** @param {TickyardError} why */
  #dropAll(why) {
    this.#returning = false;
    this.#next = null;
    this.#dropTicket();
    this.#calls.fail(why);
    this.#setParty(null);
  }

  /** Brings the connection, the deadline and the status in line with what is held. */
  #settle() {
    if (this.party || this.#ticket || this.#seat || this.#calls.pending || this.#returning) this.#connection.open();
    else this.#connection.close();

    const status = this.#currentStatus();
    if (status === this.status) return;
    clearTimeout(this.#deadline);
    if (status === "connecting") {
      const message = `No answer from ${this.#gateway.host} for ${GIVE_UP_AFTER / 1000} seconds. Check your connection.`;
      this.#deadline = setTimeout(() => this.#fail(new TickyardError("unreachable", message)), GIVE_UP_AFTER);
    }
    this.events.emit("status", (this.status = status));
  }

  /** @returns {Status} */
  #currentStatus() {
    const seated = this.#seat?.status;
    if (seated && seated !== "leaving" && seated !== "released") return seated;
    if (this.queued) return "queued";
    return this.#ticket || this.#returning || (this.party && !this.#connection.ready) ? "connecting" : "idle";
  }
}
