import { Emitter } from "./emitter.js";
import { TickyardError, explain } from "./error.js";
import { asResult } from "./lookup.js";
import { Hosts } from "./hosts.js";
import { Predictor, WEBRTC, WEBSOCKET } from "./predictor.js";
import { ANSWER_WITHIN, GIVE_UP_AFTER, PASSING } from "./protocol.js";
import { Retry } from "./retry.js";
import { Silence } from "./silence.js";

/** @import { Connection } from "./connection.js" */
/** @import { Impairment } from "./impairment.js" */
/** @import { MatchEvents } from "./match.js" */
/** @import { Assignment, Message, Occupant, Result } from "./protocol.js" */

const CUT_OFF_AFTER = 1500;
const DOUBT_SOCKET_AFTER = 3000;
const ASK_WHERE_AFTER = 1000; // the room may have been restored on another pod
const WATCH_EVERY = 250;

/**
 * @typedef {object} Listener
 * @property {(predictor: Predictor) => void} began The first snapshot has come.
 * @property {() => void} changed The status may have.
 * @property {(outcome: {result?: Result, error?: TickyardError, again?: boolean}) => void} released The seat is no longer ours.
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

  #connection;
  #impairment;
  #listener;
  #hosts;
  #retry = new Retry(500, 4000);
  #silence = new Silence(performance.now());
  #session = crypto.getRandomValues(new Uint32Array(4)).join("-");
  /** @type {Predictor | null} */
  #predictor = null;
  #started = false; // a join has been answered
  #attached = false; // on this connection, and not detached since
  #began = false; // a snapshot has come
  #stepping = false;
  #steppedAt = 0;
  #askedAt = 0; // in the present silence
  #epoch = 0;
  #timer = setInterval(() => this.#watch(), WATCH_EVERY);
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
    this.#hosts = new Hosts(
      () => this.live && this.#attached && connection.webrtc && !assignment.watching,
      (host, id, sdp) => connection.send({ type: "offer", host, id, sdp }),
      (packet) => this.receive(WEBRTC, packet),
    );
    this.#load();
  }

  /** Whether the predictor is still wanted. */
  get live() {
    return this.status !== "leaving" && this.status !== "released";
  }

  /** @param {Message} message */
  handle(message) {
    if ("room" in message && message.room !== this.assignment.room) return;
    switch (message.type) {
      case "welcome":
        if (message.assignment?.room === this.assignment.room) this.assignment.token = message.assignment.token;
        return this.#join();
      case "joined":
        this.snapshotRate = message.snapshot_rate;
        this.#setRoster(message.roster);
        this.#settleOn(message);
        return this.#joined(message.epoch ?? 0);
      case "moving":
        return this.#hosts.add(message.host);
      case "moved":
        return this.#settleOn(message);
      case "closing":
        return this.events.emit("closing", message.in_ms ?? 0);
      case "roster":
        return this.#setRoster(message.roster);
      case "said":
        return this.events.emit("said", { from: message.from, text: message.text });
      case "answer":
        return this.#hosts.each((channel) => channel.answered(message.id, message.sdp, message.ice_servers));
      case "detached":
        return this.#joinLater();
      case "ended":
        return this.release({ result: asResult(message.result), again: message.again });
      case "left":
        return this.release({ error: new TickyardError(message.code, message.message) });
      case "error":
        if (message.about === "offer") return this.#hosts.each((channel) => channel.failed(message.id));
        if (message.about !== "join") return;
        if (PASSING.includes(message.code)) return this.#joinLater();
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
    if (this.#started && this.live) this.#impairment.carry(() => this.#take(link, packet));
  }

  /**
   * Takes the input, predicts up to now, sends, and tells the view what happened.
   * @param {number} now
   */
  step(now) {
    if (this.#stepping) return; // a listener has asked for a frame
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
      this.release({ error });
    }
  }

  /**
   * Ends a spectator's view, and begins another.
   * @param {number} seat
   */
  follow(seat) {
    this.use((predictor) => {
      const before = this.events;
      [this.events, this.followed] = [new Emitter(), seat];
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

  /** @param {{result?: Result, error?: TickyardError, again?: boolean}} outcome */
  release(outcome) {
    if (this.status === "released") return;
    const wanted = this.live;
    clearInterval(this.#timer);
    this.#retry.reset();
    this.#stop("released");
    // Leaving is no error, but an arena answers it with the result of what was played.
    this.#listener.released(wanted ? outcome : { result: this.#began ? outcome.result : undefined });
  }

  /**
   * @param {number} link
   * @param {ArrayBuffer} packet
   */
  #take(link, packet) {
    const now = performance.now();
    this.use((predictor) => {
      predictor.receive(now, link, packet);
      // A hidden tab's timers slow to one a second, but its packets keep coming.
      if (now - this.#steppedAt > 2000 / predictor.game.tickRate) this.step(now);
    });
  }

  /** @param {NonNullable<ReturnType<Predictor["update"]>>} out */
  #send({ packet, links }) {
    const direct = links & WEBRTC && this.#hosts.send(packet);
    if ((links & WEBSOCKET || !direct) && this.#attached) this.#connection.sendPacket(packet);
  }

  /** @param {{host: string, token?: string}} where The room is now. */
  #settleOn({ host, token }) {
    this.assignment.token = token ?? this.assignment.token;
    this.#hosts.settle(host);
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
    this.#hosts.each((channel) => channel.tend(now, link === "webrtc"));
    if (this.#silence.count(snapshots, now)) this.#heard(predictor);
    for (const event of events) if (this.live) this.events.emit("event", event);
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
    if (!this.#predictor && this.live) return;
    const { token, build } = this.assignment;
    const silent = this.#silence.length >= ASK_WHERE_AFTER || undefined;
    this.#askedAt = this.#silence.length + Math.random() * WATCH_EVERY;
    if (this.#attached && !this.live) this.#connection.send({ type: "leave" });
    else this.#connection.send({ type: "join", token, build, session: this.#session, resume: this.#started, silent });
    this.#retry.after(ANSWER_WITHIN, () => this.#join());
  }

  #joinLater() {
    this.#attached = false;
    this.#retry.backOff(() => this.#join());
  }

  /** @param {number} epoch */
  #joined(epoch) {
    const first = !this.#started;
    this.#started = this.#attached = true;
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
    this.roster = roster;
    this.events.emit("roster", roster);
  }

  /** @param {Predictor} predictor */
  #heard(predictor) {
    const before = this.status;
    if (before === "playing") return;
    this.status = "playing";
    this.#began = true;
    if (before === "joining") this.#listener.began(predictor);
    this.#listener.changed();
  }

  #watch() {
    const silent = this.#silence.measure(performance.now());
    if (silent >= GIVE_UP_AFTER) {
      const message = `Nothing came from the match for ${GIVE_UP_AFTER / 1000} seconds. Check your connection.`;
      return this.release({ error: new TickyardError("cut_off", message) });
    }
    // It asks less often as the silence goes on, since a whole pod's players are asking.
    if (silent < ASK_WHERE_AFTER) this.#askedAt = 0;
    else if (this.#connection.ready && silent - this.#askedAt >= Math.max(WATCH_EVERY, (silent - 5000) / 8)) this.#join();
    if (this.status === "cut-off" && this.#attached && silent >= DOUBT_SOCKET_AFTER) this.#connection.doubt(DOUBT_SOCKET_AFTER);
    if (this.status === "playing" && silent >= CUT_OFF_AFTER) {
      this.status = "cut-off";
      this.#listener.changed();
    }
  }

  /** @param {"leaving" | "released"} status */
  #stop(status) {
    const wasLive = this.live;
    this.status = status;
    clearInterval(this.#ticker);
    this.#impairment.clear();
    this.#hosts.each((channel) => channel.close());
    if (wasLive) this.events.emit("end", undefined);
  }
}
