// The JSON of docs/protocol.md.

export const PROTOCOL = 1;

/** The refusals after which a request is worth repeating. */
export const TEMPORARY = ["unavailable", "too_fast"];

/** How long a request may go unanswered before it is sent again, in ms. */
export const ANSWER_WITHIN = 5000;

/** How long the SDK goes without a place in a queue, or a snapshot, before it gives up, in ms. */
export const GIVE_UP_AFTER = 30_000;

/** How many `wrong_region` errors one request follows. A party may move while it is looked for. */
export const MAX_HOPS = 5;

/** Bytes waiting on a link, above which game packets are skipped: they would arrive stale. */
export const BACKLOG = 1024;

/** @typedef {{id: string, name: string}} Player */
/**
 * @typedef {{name: string, game: string, teams: number, teamSize: number, minPlayers: number, maxPlayers: number,
 *   bots: boolean, rated: boolean, arena: boolean, paused?: boolean, chatOff?: boolean, waiting: number, bundle?: string, host?: HostChoices}} Queue
 */
/** @typedef {{name: string, values: (string | number | boolean)[], default?: string | number | boolean}} Choice */
/** @typedef {{bots?: Choice, options?: Choice[]}} HostChoices What the host of a private room may choose. */
/** @typedef {{bots?: number, options?: Record<string, string | number | boolean>}} Setup What a host has chosen. */
/**
 * The estimate is the usual whole wait, in ms. `rematch` is the room whose players alone the ticket still waits for.
 * @typedef {{queue: string, waiting: number, estimate?: number, rematch?: string}} Queued
 */
/** @typedef {Player & {team?: number, away?: boolean, playing?: boolean}} Member One who is away has no connection. */
/** @typedef {{code: string, queue?: string, members: Member[], setup?: Setup}} Party The first member leads. A private room has a queue. */
/**
 * @typedef {{room: string, seat: number, queue: string, game: string, rated: boolean, build: string, bundle: string, token: string,
 *   watchable?: boolean, watching?: boolean, arranged?: boolean, load_wait_ms?: number}} Assignment
 */
/** @typedef {{seat: number, team: number, player?: string, name: string, bot: boolean}} Occupant */
/** @typedef {{from: Occupant, text: string, teamOnly?: boolean}} Said */
/** @typedef {{mu: number, sigma: number, score: number}} Rating */
/**
 * @typedef {Occupant & {rank: number, points: number, figures?: Record<string, number>, left?: boolean,
 *   rating?: {before: Rating, after: Rating}}} Standing
 */
/**
 * An `early` result is that of one player who finished while the match went on, among so many `entrants`.
 * The match's own result has such players in `finishers`, and not in `standings`.
 * @typedef {{id: string, room: string, queue: string, game: string, rated: boolean, endedAt: string, ticks: number, standings: Standing[],
 *   early?: boolean, entrants?: number, finishers?: Standing[], region?: string}} Result
 */
/** @typedef {{waitingFor: number, startsWithin: number}} Loading How many players a match's start waits for, and for how many ms more at most. */
/** @typedef {"best" | "players" | "closed" | "full" | "down"} RedirectReason */
/** @typedef {Player & Rating & {rank: number, matches: number}} Ranked */
/** @typedef {{players: Ranked[], total: number, own: Ranked | null, seasons?: string[]}} Leaderboard */

/**
 * A control message from the gateway.
 * @typedef {{type: "welcome", player: Player, token?: string, capabilities?: string[], heartbeat_ms: number, assignment?: Assignment, party?: Party,
 *     region?: string}
 *   | {type: "ping"}
 *   | {type: "announcement", text: string}
 *   | {type: "queued", queue: string, waiting?: number, estimate_ms?: number, rematch?: string}
 *   | {type: "cancelled", code?: string, message?: string}
 *   | {type: "party", id?: number, party?: Party, player?: Player, token?: string}
 *   | {type: "said_party", id?: number, player: Player, text: string}
 *   | {type: "rematch", room: string, players?: Player[]}
 *   | {type: "reported", id?: number}
 *   | {type: "said", room: string, id?: number, from: Occupant, text: string, team_only?: boolean}
 *   | {type: "assigned", id?: number, assignment: Assignment}
 *   | {type: "joined", room: string, host: string, token?: string, epoch?: number, snapshot_rate: number, roster?: Occupant[], follow?: number}
 *   | {type: "moving" | "moved", room: string, host: string, token?: string}
 *   | {type: "closing", room: string, in_ms?: number}
 *   | {type: "roster", room: string, roster?: Occupant[]}
 *   | {type: "answer", id: number, sdp: string, ice_servers?: RTCIceServer[]}
 *   | {type: "detached", room: string}
 *   | {type: "loading", room: string, waiting?: number, in_ms?: number}
 *   | {type: "finished", room: string, result: object, result_token?: string}
 *   | {type: "ended", room: string, result: object, own_result?: object, again?: boolean}
 *   | {type: "left", room: string, code: string, message: string}
 *   | {type: "redirect", region: string, url: string, reason: RedirectReason, transfer?: string}
 *   | {type: "error", about?: string, id?: number, code: string, message: string, region?: string, url?: string}} Message
 */
