import { Account } from "./account.js";
import { Calls, disconnectedError } from "./calls.js";
import { Connection } from "./connection.js";
import { Emitter } from "./emitter.js";
import { TickyardError } from "./error.js";
import { Impairment } from "./impairment.js";
import { locate } from "./lookup.js";
import { Match } from "./match.js";
import { WEBSOCKET } from "./predictor.js";
import { ANSWER_WITHIN, GIVE_UP_AFTER } from "./protocol.js";
import { RegionLoader } from "./regionloader.js";
import { Seat } from "./seat.js";
import { Ticket } from "./ticket.js";

/** @import { Detour } from "./detour.js" */
/** @import { Guest } from "./guest.js" */
/** @import { Conditions } from "./impairment.js" */
/** @import { GameTypes } from "./match.js" */
/** @import { Assignment, Loading, Message, Party, Player, Queued, Result } from "./protocol.js" */
/** @import { Region } from "./regions.js" */
/** @import { LossExplainer, RegionChange } from "./router.js" */
/** @import { Outcome } from "./seat.js" */
/** @import { QueueRequest } from "./ticket.js" */

/** @typedef {"idle" | "connecting" | "queued" | "joining" | "playing" | "cut-off"} Status */

/**
 * @typedef {object} LoadEvent
 * @property {string} game
 * @property {string} bundle The URL of the game's files, which ends in a slash.
 * @property {(work: Promise<unknown>) => void} waitUntil Call it within the listener. In a queue with `load_wait`, the
 *   match's start then waits until the work is over, or has failed.
 */

/**
 * @template {GameTypes} [G=any]
 * @typedef {object} ClientEvents
 * @property {Status} status
 * @property {Party | null} party
 * @property {{from: Player, text: string}} saidToParty A message in the party's chat, the player's own included.
 * @property {{room: string, players: Player[]}} rematch Who else wants to play the player's last match again has changed.
 * @property {Queued} queued The player is in a queue, or its figures have changed.
 * @property {LoadEvent} load A seat has been found: the time to fetch what the page needs to draw its game.
 * @property {Loading} loading The match's start is being held for players who are loading.
 * @property {Match<G>} match A match has begun, or is back after a reload.
 * @property {Result} finished The player's own result, while their match goes on.
 * @property {Result} result
 * @property {RegionChange} region The client has picked a region, or has arrived in another.
 * @property {Region[]} regions The list of regions, or what is known of one, has changed.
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
  regionLoader;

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
  /** @type {Assignment | null} A seat that was assigned before we heard of the last match's end. */
  #next = null;
  /** The player was already signed in, and we have yet to learn what they hold. */
  #returning;
  /** The page wants a connection even while the player holds nothing. */
  #staysConnected = false;
  /** A gateway has refused the player since the last welcome, so an idle connection is not tried again. */
  #refused = false;
  /** The last seat that ended with a result, or was left. */
  #finished = { room: "", at: 0 };
  /** The room of the last seat that ended in an error. */
  #lostRoom = "";
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #deadline;

  /**
   * @param {URL} home The client's first URL.
   * @param {Guest | Account} identity
   * @param {{webrtc: boolean, conditions: Conditions, region: string | null}} options
   */
  constructor(home, identity, { webrtc, conditions, region }) {
    this.#identity = identity;
    this.#impairment = new Impairment(conditions);
    const capabilities = webrtc && typeof RTCPeerConnection === "function" ? ["webrtc"] : [];
    this.#connection = new Connection(home, identity, capabilities, {
      message: (message) => this.#handle(message),
      packet: (packet) => this.#seat?.receive(WEBSOCKET, packet),
      broke: () => this.#broke(),
      refused: (error) => {
        this.#refused = true;
        this.#fail(error);
      },
      unavailable: () => this.router?.failover.refused(),
      tryTokenElsewhere: () => !(identity instanceof Account) && this.router?.tryTokenElsewhere(),
      beforeFirstDial: () => this.regionLoader.whenDecided(),
    });
    this.regionLoader = new RegionLoader(home, region, this.#connection, {
      isFree: () => !this.#seat && !this.party && !this.#ticket?.sent && !this.#calls.inFlight,
      snapshotSilence: () => this.#seat?.snapshotSilence ?? Infinity,
      isSeated: () => this.#seat !== null,
      proceed: () => {
        this.#proceed();
        this.#update();
      },
      arrived: (change) => this.events.emit("region", change),
      listChanged: (list) => this.events.emit("regions", list),
      lost: (explain) => this.#regionLost(explain),
    });
    this.#calls = new Calls(this.#connection, this.regionLoader, {
      changed: () => this.#update(),
      isPlaying: () => this.#isPlaying(),
      servedElsewhere: (detour, answer) => this.#adopt(detour, answer),
    });
    this.#returning = identity.signedIn;
    this.regionLoader.start(identity.signedIn);
    this.#update();
  }

  /** It is null in a game with no regions. */
  get router() {
    return this.regionLoader.router;
  }

  get queued() {
    return this.#ticket?.queued ?? null;
  }

  get loading() {
    return this.#seat?.live ? this.#seat.loading : null;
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
   * @param {QueueRequest} request
   * @param {string} [name]
   */
  queue(request, name) {
    if (this.#seat?.live && !this.#seat.result) return;
    this.#name = name;
    this.#newTicket(request);
    this.#seat?.leave();
    this.#sendWaiting();
    this.#update();
  }

  /**
   * @param {string} room
   * @param {string} [name]
   */
  watch(room, name) {
    if (this.#seat?.assignment.watching || this.#seat?.result) this.#seat.leave();
    if (this.#seat?.live || this.#ticket) throw new TickyardError("busy", "Leave your match or your queue before you watch another.");
    return this.call({ type: "watch", room }, name);
  }

  /** @param {boolean} wanted */
  stayConnected(wanted) {
    this.#staysConnected = wanted;
    this.#update();
  }

  /** @param {string | null} name */
  setRegion(name) {
    this.regionLoader.prefer(name);
    if (this.#ticket?.sent) this.#ticket.ask(); // The gateway moves the ticket, with the time that it has waited.
    this.#update();
  }

  cancel() {
    this.#returning = false;
    if (this.#seat?.status === "joining") this.#seat.leave();
    // A ticket that the gateway has not confirmed is withdrawn by hanging up, if nothing else needs the connection.
    if (this.#connection.ready && (this.queued || this.party || this.#staysConnected)) this.#ticket?.cancel();
    else this.#dropTicket();
    this.#update();
  }

  /**
   * Sends a request, connecting first if need be, and resolves to its answer.
   * @param {Parameters<Calls["add"]>[0]} request
   * @param {string} [name]
   */
  call(request, name) {
    this.#name = name ?? (this.#ticket ? this.#name : undefined);
    const answer = this.#calls.add(request);
    this.#sendCalls();
    this.#update();
    return answer;
  }

  close() {
    this.#staysConnected = false;
    this.#connection.close(); // The router must not hear that nothing is held, since a reload goes back to it.
    this.#dropAll(new TickyardError("closed", "The client was closed."));
    this.#seat?.release({});
    this.#update();
  }

  /** @param {Message} message */
  #handle(message) {
    if (this.#followRedirect(message)) return;
    this.regionLoader.handle(message);
    if (message.type === "queued" && !this.#ticket && this.party) this.#newTicket(null);
    const before = this.queued;
    this.#ticket?.handle(message);
    this.#seat?.handle(message);
    this.#calls.handle(message);
    if (message.type === "welcome") this.#welcomed(message);
    if (message.type === "announcement") this.events.emit("announcement", message.text);
    if (message.type === "said_party") this.events.emit("saidToParty", { from: message.player, text: message.text });
    if (message.type === "rematch") this.events.emit("rematch", { room: message.room, players: message.players ?? [] });
    if (message.type === "party") this.#renamed(message);
    if (message.type === "party") this.#setParty(message.party ?? null);
    if (message.type === "assigned") this.#takeSeat(message.assignment);
    this.#update();
    if (this.queued && this.queued !== before) this.events.emit("queued", this.queued);
  }

  /**
   * Goes to another region if the message says to, and returns whether it did.
   * @param {Message} message
   */
  #followRedirect(message) {
    if (!this.router) return false;
    if (message.type === "redirect" && !this.#isPlaying()) {
      this.router.follow(message);
      this.#releaseUnplayedSeat();
      return true;
    }
    if (message.type !== "error" || message.code !== "wrong_region" || message.about !== "queue") return false;
    const { region, url } = message;
    // Only a redirect takes a party along.
    if (!region || !url || this.party || !this.#ticket?.hop()) return false;
    this.router.follow({ region, url, reason: "closed" });
    return true;
  }

  /**
   * Goes on in the region where a party was joined or a match is watched.
   * @param {Detour} detour
   * @param {Message} answer
   */
  #adopt(detour, answer) {
    const joinsParty = answer.type === "party";
    this.#dropTicket();
    this.#releaseUnplayedSeat();
    if (this.party) this.#connection.send({ type: "party_leave" });
    this.router?.expect(detour.region, joinsParty ? "party" : "watch");
    this.#connection.takeOver(detour.connection, { ...detour.welcome, ...(joinsParty && { party: answer.party }) });
    this.#handle(answer);
  }

  /** Whether the player has a part in a match, as a spectator or a finisher has not. */
  #isPlaying() {
    const seat = this.#seat;
    return Boolean(seat?.live && !seat.assignment.watching && !seat.result);
  }

  /** Lets go of a seat that is not being played, since it is in a region that the client leaves. */
  #releaseUnplayedSeat() {
    this.#next = null;
    this.#seat?.release({ result: this.#seat.result ?? undefined });
  }

  /**
   * Drops what was held in a region that is down. The player's own ticket goes on in the next.
   * @param {LossExplainer} explain
   */
  #regionLost(explain) {
    const { party } = this;
    const seat = this.#seat?.live && !this.#seat.result ? this.#seat.assignment : null;
    const error = explain(seat, party, this.#ticket?.queue);
    this.#next = null;
    if (party) this.#dropTicket();
    this.#setParty(null);
    this.#seat?.release({ error });
    this.#update();
    if (party && !seat) this.events.emit("error", error);
  }

  /** @param {{player: Player, token?: string, party?: Party, assignment?: Assignment}} welcome */
  #welcomed({ player, token, party, assignment }) {
    if (token && !(this.#identity instanceof Account)) this.#identity.renew(token);
    this.player = player;
    this.#refused = false;
    const toTake = assignment && this.#shouldReturnTo(assignment);
    if (toTake || party) this.#returning = false;
    if (toTake) this.#takeSeat(assignment);
    const partyChanged = this.#differsFromParty(party ?? null);
    if (partyChanged) this.party = party ?? null;
    this.router?.welcomed();
    this.#proceed();
    if (partyChanged) this.events.emit("party", this.party);
  }

  /** @param {{player?: Player, token?: string}} answer It has both if the guest has taken another name in their party. */
  #renamed({ player, token }) {
    if (!player || !token || this.#identity instanceof Account) return;
    this.#identity.renew(token, player.name);
    this.player = player;
  }

  /** Sends what has waited for a welcome, or for the choice of a region. */
  #proceed() {
    // A returning player who holds nothing here may hold something in the region that is about to be chosen.
    if (this.#connection.ready && this.regionLoader.decided) this.#returning = false;
    this.#sendWaiting();
  }

  /** @param {Assignment} assignment A seat that a welcome names. */
  #shouldReturnTo({ room, arranged }) {
    // A gateway can name a seat for a moment after its room has freed it.
    const justFinished = room === this.#finished.room && performance.now() - this.#finished.at < ANSWER_WITHIN;
    if (justFinished || room === this.#lostRoom) return false;
    // A page that is only staying connected would take the match away from the tab that queued for it.
    return arranged || this.#holdsAnything();
  }

  /** @param {Party | null} party */
  #setParty(party) {
    if (!this.#differsFromParty(party)) return;
    this.party = party;
    this.events.emit("party", party);
  }

  /** @param {Party | null} party */
  #differsFromParty(party) {
    return JSON.stringify(party) !== JSON.stringify(this.party);
  }

  /** Sends the calls that are waiting. A new name signs in as a new guest first, unless that would abandon a seat or a party. */
  #sendCalls() {
    if (this.#returning) return;
    if (!this.#seat && !this.party && this.#name !== undefined) {
      const renamed = this.#identity.rename(this.#name);
      if (renamed) this.#connection.close();
    }
    if (this.regionLoader.decided) this.#calls.flush();
  }

  /** Sends the calls that are waiting, and then the ticket, unless an old seat has yet to be released. */
  #sendWaiting() {
    if (this.#ticket || this.#calls.pending) this.#sendCalls();
    const mayQueue = !this.#returning && !this.#seat && !this.#calls.unsent && this.regionLoader.decided;
    if (mayQueue && !this.#ticket?.sent) this.#ticket?.ask();
  }

  /** @param {QueueRequest | null} request */
  #newTicket(request) {
    this.#dropTicket();
    this.#ticket = new Ticket(request, this.#connection, this.regionLoader, (error) => {
      this.#dropTicket();
      this.#update();
      if (error) this.events.emit("error", error);
    });
  }

  #dropTicket() {
    this.#ticket?.close();
    this.#ticket = null;
  }

  /** @param {Assignment} assignment */
  #takeSeat(assignment) {
    if (this.#seat?.assignment.watching && !assignment.watching) { // The player's own seat comes before one that they only watch.
      this.#next = assignment;
      return this.#seat.release({});
    }
    if (this.#seat) {
      const { live, result, assignment: held } = this.#seat;
      const isAnother = assignment.room !== held.room || (result !== null && assignment.seat !== held.seat);
      const isNext = assignment.watching ? !live : isAnother;
      if (isNext) this.#next = assignment;
      if (isNext && result) this.#seat.leave(); // Their party has queued again while they watched on.
      return;
    }
    const request = this.#ticket?.cancelled ? null : (this.#ticket?.request ?? null);
    this.#dropTicket();
    this.#match = null;
    this.#next = null;
    const located = { ...assignment, bundle: locate(this.#connection.gateway, assignment.bundle) };
    const seat = new Seat(located, this.#connection, this.#impairment, {
      began: (predictor) => {
        this.#match = new Match(seat, predictor, (text, teamOnly) => this.#say(seat, text, teamOnly));
        this.events.emit("match", this.#match);
      },
      load: () => this.#load(located),
      held: (loading) => this.events.emit("loading", loading),
      finished: (result) => this.events.emit("finished", result),
      changed: () => this.#update(),
      released: (outcome) => this.#released(assignment.watching ? "" : assignment.room, request, outcome),
    });
    this.#seat = seat;
    seat.loadAssets();
  }

  /**
   * Returns a promise of the end of all that the page wants to load, if it wants to load anything.
   * @param {Assignment} assignment
   */
  #load({ game, bundle }) {
    /** @type {Promise<unknown>[]} */
    const work = [];
    this.events.emit("load", { game, bundle, waitUntil: (promise) => void work.push(promise) });
    return work.length > 0 ? Promise.allSettled(work) : undefined;
  }

  /**
   * @param {string} room Empty for one that was only watched.
   * @param {QueueRequest | null} request What led to the seat, if the player asked for it here.
   * @param {Outcome} outcome
   */
  #released(room, request, { result, error, again: arenaClosed }) {
    this.#seat = null;
    if (room && error) this.#lostRoom = room;
    if (room && !error) this.#finished = { room, at: performance.now() };
    const neverBegan = error?.code === "too_late" || (error?.code === "seat_lost" && !this.#match);
    const queueAgain = request && (arenaClosed || neverBegan);
    if (queueAgain) this.#newTicket(request);
    if (this.#next) this.#takeSeat(this.#next);
    this.#sendWaiting();
    this.#update();
    if (result) this.events.emit("result", result);
    if (error && !queueAgain) this.events.emit("error", error);
  }

  /**
   * @param {Seat} seat
   * @param {string} text
   * @param {boolean} teamOnly
   */
  async #say(seat, text, teamOnly) {
    if (!seat.live) throw new TickyardError("left", "The match is over.");
    if (!this.#connection.ready) throw disconnectedError();
    await this.call({ type: teamOnly ? "say_team" : "say", text });
  }

  #broke() {
    this.#seat?.disconnected();
    this.#calls.disconnected();
    this.#ticket?.disconnected();
    this.#update();
  }

  /** @param {TickyardError} error */
  #fail(error) {
    // A guest who was only looking for an old seat has lost nothing.
    const lost = this.#ticket || this.party || this.#seat?.result || (this.#returning && this.#identity instanceof Account);
    const seatReportsIt = this.#seat?.live && !this.#seat.result;
    this.#connection.close(); // This withdraws a ticket, even if the page stays connected.
    this.#dropAll(error);
    this.#seat?.release({ error });
    this.#update();
    if (lost && !seatReportsIt) this.events.emit("error", error);
  }

  /** @param {TickyardError} why */
  #dropAll(why) {
    this.#returning = false;
    this.#next = null;
    this.#dropTicket();
    this.#calls.fail(why);
    this.#setParty(null);
  }

  #holdsAnything() {
    return Boolean(this.party || this.#ticket || this.#seat || this.#calls.pending || this.#returning);
  }

  /** Brings the connection, the deadline and the status in line with what is held. */
  #update() {
    if (this.router && this.#connection.ready) this.router.holding = Boolean(this.party || this.queued || this.#seat);
    const listens = this.#staysConnected && this.#identity.signedIn && !this.#refused;
    if ((listens || this.#holdsAnything()) && !this.regionLoader.resuming) this.#connection.open();
    else this.#connection.close();
    this.router?.update();

    const status = this.#currentStatus();
    if (status === this.status) return;
    clearTimeout(this.#deadline);
    if (status === "connecting") {
      const message = () => `No answer from ${this.#connection.gateway.host} for ${GIVE_UP_AFTER / 1000} seconds. Check your connection.`;
      this.#deadline = setTimeout(() => this.#fail(new TickyardError("unreachable", message())), GIVE_UP_AFTER);
    }
    this.status = status;
    this.events.emit("status", status);
  }

  /** @returns {Status} */
  #currentStatus() {
    const seated = this.#seat?.status;
    if (seated && seated !== "leaving" && seated !== "released") return seated;
    if (this.queued) return "queued";
    return this.#ticket || this.#returning || (this.party && !this.#connection.ready) ? "connecting" : "idle";
  }
}
