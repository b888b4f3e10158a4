import { Account } from "./account.js";
import { compile } from "./bundle.js";
import { Guest } from "./guest.js";
import { checkConditions } from "./impairment.js";
import { fetchLeaderboard, fetchQueues, fetchResult, locateGateway } from "./lookup.js";
import { mount } from "./mount.js";
import { warnOfUnknown } from "./options.js";
import { Presence } from "./presence.js";
import { callRoute, fetchProfile } from "./studio.js";

/** @import { Token } from "./account.js" */
/** @import { Conditions } from "./impairment.js" */
/** @import { Fields, GameTypes, Match } from "./match.js" */
/** @import { MountOptions } from "./mount.js" */
/** @import { ClientEvents } from "./presence.js" */
/** @import { Party, Queue } from "./protocol.js" */

/**
 * What a player brings to a party.
 * @template {GameTypes} [G=any]
 * @typedef {object} PartyOptions
 * @property {string} [name] As for `queue`.
 * @property {Fields<G["playerData"]>} [data] Their player data, for the matches that the leader finds.
 * @property {number} [team] The one they want in a private room. Without it they even the teams out.
 */

/**
 * What the host of a private room chooses, from what its queue offers. The rest is as the queue has it.
 * @template {GameTypes} [G=any]
 * @typedef {object} RoomSetup
 * @property {Fields<G["options"]>} [options] Fields of the game's options.
 * @property {number} [bots] The most bots in the match.
 */

const PARTY_OPTIONS = ["name", "data", "team"];
const SETUP_OPTIONS = ["options", "bots"];

/**
 * One player's way into matches. It is connected while it has a party, a ticket or a seat, or after `stayConnected`.
 * @template {GameTypes} [G=any]
 */
export class Client {
  #identity;
  #presence;
  #home;

  /**
   * @param {object} [options]
   * @param {string | URL} [options.url] The gateway, or that of any one region; by default, the page's origin. It may be relative to the page.
   * @param {Token} [options.token] The studio's word on who plays. Without it, a guest does.
   * @param {boolean} [options.remember] True keeps guests, and so their ratings, beyond the tab.
   * @param {boolean} [options.webrtc] False keeps play on the WebSocket.
   * @param {Partial<Conditions>} [options.impair] Lag, jitter and loss to add to game packets.
   * @param {string | null} [options.region] The region that the player has chosen. Without it, or if there is no such region, the nearest is used.
   * @throws {TypeError} If `url` is not an HTTP address.
   * @throws {RangeError} If `impair` is out of range.
   */
  constructor({ url = "/", token, remember = false, webrtc = true, impair = {}, ...others } = {}) {
    const { region, ...unknown } = others; // The released signature stays as api/sdk.txt lists it.
    warnOfUnknown("new Client()", unknown, ["url", "token", "remember", "webrtc", "impair", "region"]);
    const conditions = checkConditions(impair);
    const home = locateGateway(url);
    this.#identity = token === undefined ? new Guest(home, remember) : new Account(token);
    this.#presence = new Presence(home, this.#identity, { webrtc, conditions, region: region || null });
    this.#home = home;
  }

  get status() {
    return this.#presence.status;
  }

  /** Who the gateway last said we are. */
  get player() {
    return this.#presence.player;
  }

  /** The guest who is signed in: the name they asked for, and whether they outlast the tab. */
  get guest() {
    return this.#identity instanceof Guest ? this.#identity.describe() : null;
  }

  /**
   * Whether another tab is playing as the remembered guest of a name. Under that name, this one would be a separate guest.
   * @param {string} name
   */
  isGuestInUse(name) {
    return this.#identity instanceof Guest && this.#identity.inUse(name);
  }

  /** The player's party or private room. */
  get party() {
    return this.#presence.party;
  }

  /** How the queue stands, while the player is in one. */
  get queued() {
    return this.#presence.queued;
  }

  /** What the match's start is waiting for, while it is held for players who are loading. */
  get loading() {
    return this.#presence.loading;
  }

  /** The name of the region that the client is in. It is null until one is picked, and in a game with no regions. */
  get region() {
    return this.#presence.router?.region ?? null;
  }

  /** The game's regions, with the round trip to each. */
  get regions() {
    return this.#presence.router?.regions.list ?? [];
  }

  /**
   * The match being played.
   * @returns {Match<G> | null}
   */
  get match() {
    return this.#presence.match;
  }

  /**
   * @template {keyof ClientEvents} Type
   * @param {Type} type
   * @param {(value: ClientEvents<G>[Type]) => void} listener
   * @returns {() => void} Removes the listener.
   */
  on(type, listener) {
    return this.#presence.events.on(type, listener);
  }

  /**
   * Shows each match in an element, by running its game's own game.js there. If that fails, the
   * client disconnects, keeping the seat for a reload, and emits the error `start_failed`.
   * @param {HTMLElement} element The game fills it, so give it a size.
   * @param {MountOptions} [options]
   * @returns {() => void} Takes the game out of the element, without leaving the match.
   */
  mount(element, options = {}) {
    warnOfUnknown("mount()", options, ["overlay", "shapes"]);
    return mount(this, element, options, (error) => {
      this.close();
      this.#presence.events.emit("error", error);
    });
  }

  /**
   * Chooses the region to play in. An idle player goes there at once, and so does a ticket. For a
   * player in a match or a party, it applies when they next queue.
   * @param {string | null} name Null for the nearest.
   * @throws {RangeError} If the game's regions are known, and none has that name.
   */
  setRegion(name) {
    this.#presence.setRegion(name || null);
  }

  /**
   * Measures the regions again, as for a menu that shows them, unless that was done in the last 10 s.
   * An idle player then goes to the best.
   */
  async measureRegions() {
    await this.#presence.router?.measure();
  }

  /** Lists the queues, and says whether guests may play. */
  queues() {
    return this.#read(fetchQueues);
  }

  /**
   * Returns a page of a rated queue's best players, and the player's own row.
   * @param {string} queue
   * @param {{offset?: number, limit?: number, season?: string}} [page] The limit is at most 100.
   */
  async leaderboard(queue, { offset = 0, limit = 20, ...others } = {}) {
    const { season = "", ...unknown } = others; // The released signature stays as api/sdk.txt lists it.
    warnOfUnknown("leaderboard()", unknown, ["offset", "limit", "season"]);
    await this.#presence.returned();
    return this.#read((gateway) => fetchLeaderboard(gateway, queue, { offset, limit, season, player: this.player?.id ?? "" }));
  }

  /**
   * Returns a result as the cluster keeps it, with its rating changes. For a moment
   * after its match, and once it is no longer kept, it rejects with `not_found`.
   * @param {string} id
   */
  result(id) {
    return this.#read((gateway) => fetchResult(gateway, id));
  }

  /**
   * Returns the player's profile, which the studio's hooks and routes keep. It is null for a guest who has yet to sign in.
   * @template [Profile=any]
   * @param {object} [options]
   * @param {string} [options.after] The id of a result. The profile then has that result's change, which this
   *   waits up to 30 s for. If the change has not come by then, it rejects with `unavailable`.
   * @returns {Promise<Profile | null>}
   */
  async profile({ after, ...others } = {}) {
    warnOfUnknown("profile()", others, ["after"]);
    await this.#presence.returned(); // A token that has expired is replaced by then.
    return this.#identity.signedIn ? this.#read((gateway) => fetchProfile(gateway, this.#identity, after)) : null;
  }

  /**
   * Calls one of the studio's own routes as the player, and returns its JSON. It signs a guest in if it must.
   * @template [Answer=any]
   * @param {string} path What follows `/api/`, with any query.
   * @param {unknown} [body] It is sent as JSON.
   * @param {{method?: string}} [options] The method is POST if there is a body, and otherwise GET.
   * @returns {Promise<Answer>}
   */
  async api(path, body, { method, ...others } = {}) {
    warnOfUnknown("api()", others, ["method"]);
    await this.#presence.returned();
    const call = (/** @type {URL} */ gateway) => callRoute(gateway, this.#identity, path, { body, method });
    const onlyReads = method ? method.toUpperCase() === "GET" : body === undefined;
    return onlyReads ? this.#read(call) : this.#write(call);
  }

  /**
   * Fetches and compiles a queue's game ahead of its match.
   * @param {Queue} queue
   */
  preload({ bundle }) {
    if (bundle) this.#relocate(bundle).then(compile).catch(() => {}); // If it fails, the match tries again and reports the error.
  }

  /**
   * Asks for a match. A party's leader queues all of it, and a private room's host
   * starts it. It does nothing during a match, unless the player has finished theirs and so
   * leaves it. A player who turns out to hold a seat goes back to it instead.
   * @param {string} queue
   * @param {object} [options]
   * @param {string} [options.name] The guest's name. Another name is another player, so it is ignored in a party.
   * @param {Fields<G["playerData"]>} [options.data] Fields of the game's player data.
   * @param {string} [options.rematch] The room of a match just finished, whose players to wait for before any others.
   */
  queue(queue, { name, data, rematch, ...others } = {}) {
    warnOfUnknown("queue()", others, ["name", "data", "rematch"]);
    this.#presence.queue({ queue, data, rematch }, name);
  }

  /**
   * Watches a match as a spectator. Once this resolves, the client emits `match` and
   * `result` as it does for a player. One who turns out to hold a seat goes back to it instead.
   * @param {string} room
   * @param {{name?: string}} [options]
   */
  async watch(room, { name, ...others } = {}) {
    warnOfUnknown("watch()", others, ["name"]);
    await this.#presence.watch(room, name);
  }

  /**
   * Keeps the connection open while the player is idle, so that they hear announcements and are taken
   * into a match that a backend arranges for them. It signs no guest in. `close` undoes it.
   * @param {boolean} [wanted]
   */
  stayConnected(wanted = true) {
    this.#presence.stayConnected(wanted);
  }

  /** Stops waiting for a match, for the whole party. If one was found just before, it still begins. */
  cancel() {
    this.#presence.cancel();
  }

  /**
   * Makes a party that the player leads, in place of any they are in.
   * @param {PartyOptions<G>} [options]
   */
  createParty(options = {}) {
    warnOfUnknown("createParty()", options, PARTY_OPTIONS);
    return this.#enter({ type: "party_create" }, options);
  }

  /**
   * Makes a party whose members play a queue's game against each other, when the player calls `queue`.
   * @param {string} queue
   * @param {PartyOptions<G> & RoomSetup<G>} [options]
   */
  createPrivateRoom(queue, options = {}) {
    warnOfUnknown("createPrivateRoom()", options, [...PARTY_OPTIONS, ...SETUP_OPTIONS]);
    return this.#enter({ type: "party_create", queue, setup: setupIn(options) }, options);
  }

  /**
   * Replaces the choices of the private room that the player hosts.
   * @param {RoomSetup<G>} setup
   */
  setUpRoom(setup) {
    warnOfUnknown("setUpRoom()", setup, SETUP_OPTIONS);
    return this.#enter({ type: "party_setup", setup: setupIn(setup) }, {});
  }

  /**
   * Joins a party or a private room. Joining again changes the player's data and team.
   * @param {string} code
   * @param {PartyOptions<G>} [options]
   */
  joinParty(code, options = {}) {
    warnOfUnknown("joinParty()", options, PARTY_OPTIONS);
    return this.#enter({ type: "party_join", party_code: code }, options);
  }

  /**
   * Gives a guest who is in a party another name. They stay the same player, and keep their place and their team.
   * @param {string} name
   */
  renameInParty(name) {
    return this.#enter({ type: "party_rename", name }, {});
  }

  /**
   * Takes another member out of the party or the private room that the player leads.
   * @param {string} player Their id.
   */
  removeFromParty(player) {
    return this.#enter({ type: "party_remove", member: player }, {});
  }

  /**
   * Sends a chat message to the player's party or private room.
   * @param {string} text Up to 200 characters.
   */
  async sayToParty(text) {
    await this.#presence.call({ type: "say_party", text });
  }

  /** Leaves the player's party or private room, if they have one. */
  async leaveParty() {
    if (this.#identity.signedIn) await this.#presence.call({ type: "party_leave" });
  }

  /**
   * Tells the operators about another player of the latest match. The gateway attaches the recent chat.
   * @param {string} player Their id, as in the roster.
   * @param {string} [reason] Up to 200 characters.
   */
  async report(player, reason = "") {
    await this.#presence.call({ type: "report", reported: player, text: reason });
  }

  /** Disconnects. A seat and a place in a party stay the player's for a while, as after closing the page. */
  close() {
    this.#presence.close();
  }

  /**
   * @template Answer
   * @param {(gateway: URL) => Promise<Answer>} send
   */
  async #read(send) {
    const { resuming } = this.#presence.regionLoader;
    if (resuming) await resuming;
    return this.#presence.router?.http.read(send) ?? send(this.#home);
  }

  /**
   * @template Answer
   * @param {(gateway: URL) => Promise<Answer>} send
   */
  async #write(send) {
    const loader = this.#presence.regionLoader;
    if (!loader.decided) await loader.whenDecided(); // The region of the last visit may be down.
    return this.#presence.router?.http.write(send) ?? send(this.#home);
  }

  /** @param {string} bundle */
  async #relocate(bundle) {
    await this.#presence.regionLoader.whenDecided();
    return this.#presence.router?.http.relocate(bundle) ?? bundle;
  }

  /**
   * @param {{type: string} & Record<string, unknown>} request
   * @param {PartyOptions<G>} options
   */
  async #enter(request, { name, data, team }) {
    const answer = await this.#presence.call({ ...request, data, team }, name);
    return /** @type {{party: Party}} */ (answer).party;
  }
}

/** @param {{options?: unknown, bots?: number}} given */
function setupIn({ options, bots }) {
  return options === undefined && bots === undefined ? undefined : { options, bots };
}
