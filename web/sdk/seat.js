import { Channels } from "./channels.js";
import { Emitter } from "./emitter.js";
import { TickyardError, explain } from "./error.js";
import { asResult } from "./lookup.js";
import { Predictor, WEBRTC, WEBSOCKET } from "./predictor.js";
import { ANSWER_WITHIN, GIVE_UP_AFTER, TEMPORARY } from "./protocol.js";
import { Retry, jitter } from "./retry.js";
import { Silence } from "./silence.js";

/** @import { Connection } from "./connection.js" */
/** @import { Impairment } from "./impairment.js" */
/** @import { Frame, MatchEvents } from "./match.js" */
/** @import { Assignment, Loading, Message, Occupant, Result } from "./protocol.js" */

// What the seat does as the time without a snapshot grows, in ms. The Go client has the same timings.

// A silent join asks the cluster to restore the room. It is sent sooner if the gateway has lost the room too.
const SILENT_WHEN_DETACHED_AFTER = 250;
const SILENT_AFTER = 1000;
const CUT_OFF_AFTER = 1500;
// After a change of network a socket looks open until its heartbeats run out. It is not
// replaced sooner than this, because a frozen pod's rooms come back after about 3 s.
const REPLACE_SOCKET_AFTER = 4000;
// Silent joins are repeated this often at first, and later every tenth of the
// silence, because all the players of a pod send them together.
const POLL_EVERY = 200;
const CHECK_EVERY = 25;
// A player who has finished is free already, so they wait no longer to hear that they have left.
const LEAVE_FINISHED_WITHIN = 2000;

/** @typedef {{result?: Result, error?: TickyardError, again?: boolean}} Outcome With `again`, an arena was closed and the player should queue again. */

/**
 * @typedef {object} Listener
 * @property {(predictor: Predictor) => void} began The first snapshot has come.
 * @property {() => Promise<unknown> | undefined} load Starts loading the page's own assets, if it has any.
 * @property {(loading: Loading) => void} held The room is waiting for players to load.
 * @property {(result: Result) => void} finished The rules have finished the seat.
 * @property {() => void} changed The status may have changed.
 * @property {(outcome: Outcome) => void} released The seat is no longer ours.
 */

/** A seat in a room, from its assignment until it is released. It outlives its links. */
export class Seat {
  /** @type {Emitter<MatchEvents>} */
  events = new Emitter();
  /** @type {Occupant[]} */
  roster = [];
  /** @type {"joining" | "playing" | "cut-off" | "leaving" | "released"} */
  status = "joining";
  assignment;
  snapshotRate = 0;
  /** The seat that a spectator has chosen to follow. */
  followed = -1;
  /** @type {{drawn: Frame, confirmed: Frame} | null} The frames as they were when play stopped. */
  lastFrames = null;
  /** @type {Result | null} The player's own, once the rules have finished their seat. */
  result = null;
  /** @type {Loading | null} Set while the room holds its start. */
  loading = null;

  #connection;
  #impairment;
  #listener;
  #channels;
  #retry = new Retry(100, 4000);
  #silence = new Silence(performance.now());
  #session = crypto.getRandomValues(new Uint32Array(4)).join("-");
  /** @type {Predictor | null} */
  #predictor = null;
  /** @type {string | undefined} The room's proof that it has told the player their result. */
  #resultToken;
  /** A join has been answered, so later ones continue its session. */
  #resume = false;
  /** The room has answered a join on this socket. */
  #attached = false;
  /** The gateway has since failed to reach the room. */
  #detached = false;
  /** The room sends a spectator only what the followed seat sees, so it must be told of another. */
  #followsAView = false;
  #hadSnapshot = false;
  /** The page's assets are loading, and the room will wait for them. */
  #awaitsAssets = false;
  /** Until then the room waits for the player to load, so their silence is no fault. */
  #loadBy;
  #stepping = false;
  #steppedAt = 0;
  /** No silent join is sent before this time. */
  #pollAt = 0;
  #epoch = 0;
  /** @type {ArrayBuffer | null} The last to come on the WebSocket, which the impairment may have dropped. */
  #lastPacket = null;
  #timer = setInterval(() => this.#checkSilence(), CHECK_EVERY);
  /** @type {ReturnType<typeof setInterval> | undefined} */
  #ticker;

  /**
   * @param {Assignment} assignment With its bundle as a whole URL.
   * @param {Connection} connection
   * @param {Impairment} impairment
   * @param {Listener} listener
   */
  constructor(assignment, connection, impairment, listener) {
    this.assignment = assignment;
    this.#connection = connection;
    this.#impairment = impairment;
    this.#listener = listener;
    this.#channels = new Channels(
      () => this.live && this.#attached && connection.webrtc && !assignment.watching && !this.loading,
      (host, id, sdp) => connection.send({ type: "offer", host, id, sdp }),
      (packet) => this.receive(WEBRTC, packet),
    );
    this.#loadBy = performance.now() + (assignment.load_wait_ms ?? 0);
    this.#load();
  }

  /** Has the page load its own assets. If the room holds its start, the seat is not joined until they have come. */
  async loadAssets() {
    const assets = this.#listener.load();
    if (!assets || !this.assignment.load_wait_ms || this.assignment.watching) return;
    this.#awaitsAssets = true;
    await assets;
    this.#stopAwaitingAssets();
  }

  /** Whether the predictor is still wanted. */
  get live() {
    return this.status !== "leaving" && this.status !== "released";
  }

  /** How long ago the last snapshot came, in ms. It is infinite unless the match is under way. */
  get snapshotSilence() {
    return this.live && this.#hadSnapshot ? this.#silence.length : Infinity;
  }

  /** @param {Message} message */
  handle(message) {
    if ("room" in message && message.room !== this.assignment.room) return;
    switch (message.type) {
      case "welcome":
        if (message.assignment?.room === this.assignment.room && !this.assignment.watching) this.assignment.token = message.assignment.token;
        return this.#join();
      case "joined":
        this.snapshotRate = message.snapshot_rate;
        this.#followsAView = message.follow !== undefined;
        if (this.followed < 0) this.followed = message.follow ?? -1;
        this.#setRoster(message.roster);
        this.#moveTo(message);
        return this.#joined(message.epoch ?? 0);
      case "moving":
        return this.#channels.add(message.host);
      case "moved":
        return this.#moveTo(message);
      case "closing":
        return this.events.emit("closing", message.in_ms ?? 0);
      case "roster":
        return this.#setRoster(message.roster);
      case "said":
        return this.events.emit("said", { from: message.from, text: message.text, ...(message.team_only && { teamOnly: true }) });
      case "answer":
        return this.#channels.each((channel) => channel.answered(message.id, message.sdp, message.ice_servers));
      case "detached":
        return this.#rejoinSoon();
      case "loading":
        return this.#startIsHeld({ waitingFor: message.waiting ?? 0, startsWithin: message.in_ms ?? 0 });
      case "finished":
        this.#resultToken = message.result_token;
        return this.#finished(asResult(message.result));
      case "ended":
        this.#catchUp();
        this.#finished(asResult(message.own_result ?? message.result));
        return this.release({ result: asResult(message.result), again: message.again });
      case "left":
        return this.release({ error: new TickyardError(message.code, message.message) });
      case "error":
        if (message.about === "offer") return this.#channels.each((channel) => channel.failed(message.id));
        if (message.about !== "join") return;
        if (TEMPORARY.includes(message.code)) return this.#rejoinSoon();
        return this.release({ error: new TickyardError(message.code, message.message) });
    }
  }

  /** The WebSocket is gone for now. The channel may well play on. */
  disconnected() {
    this.#attached = false;
  }

  /**
   * @param {number} link
   * @param {ArrayBuffer} packet
   */
  receive(link, packet) {
    if (!this.#resume || !this.live) return;
    if (link === WEBSOCKET) this.#lastPacket = packet;
    this.#impairment.carry(() => this.#deliver(link, packet));
  }

  /**
   * Takes the input, predicts up to now, sends, and tells the view what happened.
   * @param {number} now
   */
  step(now) {
    if (this.#stepping) return; // A listener has asked for a frame.
    this.#stepping = true;
    this.#steppedAt = now;
    try {
      if (this.live) this.events.emit("input", undefined);
      this.use((predictor) => this.#advance(predictor, now));
    } finally {
      this.#stepping = false;
    }
  }

  /**
   * Calls the predictor while the seat is live. A crash releases the seat.
   * @template T
   * @param {(predictor: Predictor) => T} call
   * @returns {T | undefined}
   */
  use(call) {
    if (!this.live || !this.#predictor) return;
    try {
      return call(this.#predictor);
    } catch (error) {
      if (!(error instanceof TickyardError)) throw error;
      this.#abandon(error);
    }
  }

  /**
   * Ends a spectator's view, and begins another.
   * @param {number} seat
   */
  follow(seat) {
    this.use((predictor) => {
      const before = this.events;
      this.events = new Emitter();
      this.followed = seat;
      if (this.#followsAView) this.#join();
      before.emit("end", undefined);
      if (this.live) this.#listener.began(predictor);
    });
  }

  /** Ends play at once, and then sees that the room hears of it. */
  leave() {
    if (!this.live) return;
    this.#stop("leaving");
    this.#silence = new Silence(performance.now());
    this.#join();
    this.#listener.changed();
  }

  /** @param {Outcome} outcome */
  release(outcome) {
    if (this.status === "released") return;
    const wanted = this.live;
    clearInterval(this.#timer);
    this.#retry.reset();
    this.#stop("released");
    // Nothing that comes later can take away the result of a player who has finished.
    if (this.result && outcome.error) return this.#listener.released({ result: this.result });
    // Leaving is no error, but an arena answers it with the result of what was played.
    this.#listener.released(wanted ? outcome : { result: this.#hadSnapshot ? outcome.result : undefined });
  }

  #stopAwaitingAssets() {
    if (!this.#awaitsAssets) return;
    this.#awaitsAssets = false;
    if (this.live) this.#join();
  }

  /** @param {Loading} loading */
  #startIsHeld(loading) {
    if (!this.live) return;
    this.#silence.excuse(performance.now());
    this.loading = loading;
    this.#listener.held(loading);
  }

  /** @param {Result} result The room may send the player's own more than once. */
  #finished(result) {
    if (!result.early || this.result) return;
    this.result = result;
    if (!this.live) return;
    this.events.emit("finished", result);
    this.#listener.finished(result);
  }

  /**
   * @param {number} link
   * @param {ArrayBuffer} packet
   */
  #deliver(link, packet) {
    const now = performance.now();
    this.use((predictor) => {
      predictor.receive(now, link, packet);
      // A hidden tab's timers slow to one a second, but its packets keep coming.
      if (now - this.#steppedAt > 2000 / predictor.game.tickRate) this.step(now);
    });
  }

  /** @param {NonNullable<ReturnType<Predictor["update"]>>} out */
  #send({ packet, links }) {
    let sentDirectly = false;
    if (links & WEBRTC) sentDirectly = this.#channels.send(packet);
    if ((links & WEBSOCKET || !sentDirectly) && this.#attached) this.#connection.sendPacket(packet);
  }

  /** @param {{host: string, token?: string}} where The pod that has the room, and the token that it gave for the seat. */
  #moveTo({ host, token }) {
    this.assignment.token = token ?? this.assignment.token;
    this.#channels.keepOnly(host);
  }

  /**
   * @param {Predictor} predictor
   * @param {number} now
   */
  #advance(predictor, now) {
    const out = predictor.update(now);
    if (out) this.#impairment.carry(() => this.#send(out));
    const { link, snapshots } = predictor.stats(now);
    const events = predictor.events();
    this.#channels.each((channel) => channel.update(now, link === "webrtc"));
    const isNew = this.#silence.count(snapshots, now);
    if (isNew) this.#snapshotArrived(predictor);
    this.#emitEvents(events);
  }

  /** @param {ReturnType<Predictor["events"]>} events */
  #emitEvents(events) {
    for (const event of events) if (this.live) this.events.emit("event", event);
  }

  /** Takes in the match's last snapshot, which came just ahead of the result, and tells the view of its events. */
  #catchUp() {
    if (this.status === "joining") return;
    this.#impairment.flush();
    this.use((predictor) => {
      if (this.#lastPacket) predictor.receive(performance.now(), WEBSOCKET, this.#lastPacket); // It ignores a repeat.
      this.#emitEvents(predictor.events());
    });
  }

  /** Keeps the frames for those who ask once play has stopped. An ended match is drawn as the room left it. */
  #keepLastFrames() {
    if (!this.#hadSnapshot || !this.#predictor) return;
    try {
      const confirmed = this.#predictor.confirmed();
      if (confirmed) this.lastFrames = { confirmed, drawn: confirmed.ended ? this.#predictor.confirmed() : this.#predictor.draw(performance.now()) };
    } catch (error) {
      if (!(error instanceof TickyardError)) throw error; // A game that has crashed has no newer frames to give.
    }
  }

  async #load() {
    try {
      this.#predictor = await Predictor.load(this.assignment.bundle, this.assignment.build);
      if (this.live) this.#join();
    } catch (thrown) {
      const error = explain(thrown, "load_failed", "The game did not start");
      if (!this.live) return;
      if (error.code === "load_failed" && this.#silence.length < ANSWER_WITHIN) this.#retry.backOff(() => this.#load());
      else this.release({ error });
    }
  }

  /** Sends what the room needs to hear next, until it answers. Only a joined seat can be left. */
  #join() {
    if (this.live && (!this.#predictor || this.#awaitsAssets)) return;
    const { token, build } = this.assignment;
    const now = performance.now();
    const silence = this.#silence.measure(now);
    const silent = this.#isSilent(silence) || undefined;
    const follow = this.#followsAView ? this.followed : undefined;
    // Before the first snapshot and after leaving, the pod may only be busy.
    const shortest = this.status === "joining" || this.status === "leaving" ? SILENT_AFTER : POLL_EVERY;
    this.#pollAt = now + jitter(Math.max(shortest, silence / 10));
    if (this.#attached && !this.live) this.#connection.send({ type: "leave" });
    else this.#connection.send({ type: "join", token, build, session: this.#session, resume: this.#resume, silent, follow, result_token: this.#resultToken });
    this.#retry.after(ANSWER_WITHIN, () => this.#join());
  }

  /**
   * Whether snapshots have stopped for long enough to ask for a restore.
   * @param {number} silence In ms.
   */
  #isSilent(silence) {
    if (silence >= SILENT_AFTER) return true;
    const threeSnapshots = 3000 / this.snapshotRate;
    return this.#detached && silence >= Math.max(SILENT_WHEN_DETACHED_AFTER, threeSnapshots);
  }

  #rejoinSoon() {
    this.#attached = false;
    this.#detached = true;
    this.#retry.backOff(() => this.#join());
  }

  /** @param {number} epoch */
  #joined(epoch) {
    const first = !this.#resume;
    this.#resume = true;
    this.#attached = true;
    this.#detached = false;
    this.#pollAt = performance.now() + SILENT_AFTER; // The room is there, and a large snapshot takes a while.
    this.#retry.reset();
    if (this.status === "leaving") return this.#join();
    if (!first && epoch !== this.#epoch) this.events.emit("restored", undefined);
    this.#epoch = epoch;
    if (!first) return;
    this.use((predictor) => {
      predictor.start(this.assignment.seat, epoch);
      this.#ticker = setInterval(() => this.step(performance.now()), Math.floor(1000 / predictor.game.tickRate));
    });
  }

  /** @param {Occupant[]} roster */
  #setRoster(roster = []) {
    if (JSON.stringify(roster) === JSON.stringify(this.roster)) return;
    this.roster = roster;
    this.events.emit("roster", roster);
  }

  /** @param {Predictor} predictor */
  #snapshotArrived(predictor) {
    this.loading = null;
    const before = this.status;
    if (before === "playing") return;
    this.status = "playing";
    this.#hadSnapshot = true;
    if (before === "joining") this.#listener.began(predictor);
    this.#listener.changed();
  }

  #checkSilence() {
    const now = performance.now();
    const stillLoading = this.live && (!this.#predictor || this.#awaitsAssets);
    if (now >= this.#loadBy) this.#stopAwaitingAssets();
    else if (stillLoading) this.#silence.excuse(now);
    const silence = this.#silence.measure(now);
    if (this.status === "leaving" && this.result && silence >= LEAVE_FINISHED_WITHIN) return this.release({ result: this.result });
    if (silence >= GIVE_UP_AFTER) {
      const message = `Nothing came from the match for ${GIVE_UP_AFTER / 1000} seconds. Check your connection.`;
      return this.#abandon(new TickyardError("cut_off", message));
    }
    if (this.status === "playing" && silence >= CUT_OFF_AFTER) {
      this.status = "cut-off";
      this.#listener.changed();
    }
    const socketIsMute = Math.min(silence, this.#connection.silence) >= REPLACE_SOCKET_AFTER;
    if (this.status === "cut-off" && this.#attached && socketIsMute) this.#connection.reconnect();
    else if (this.status !== "released" && this.#isSilent(silence) && now >= this.#pollAt) this.#join();
  }

  /**
   * Releases a seat that the cluster still takes to be ours. If the socket is still
   * needed it is replaced, so that the room sees the player as away.
   * @param {TickyardError} error
   */
  #abandon(error) {
    this.release({ error });
    this.#connection.reconnect();
  }

  /** @param {"leaving" | "released"} status */
  #stop(status) {
    const wasLive = this.live;
    if (wasLive) this.#keepLastFrames();
    this.status = status;
    clearInterval(this.#ticker);
    this.#impairment.clear();
    this.#channels.each((channel) => channel.close());
    if (wasLive) this.events.emit("end", undefined);
  }
}
