// What the console reads of the admin API. The package internal/protocol/adminapi defines it.

/**
 * @template T
 * @typedef {{items: T[], next: string}} Page
 */

/**
 * @typedef {{name: string, role: "operator" | "reader"}} Holder
 *
 * @typedef {{items: Region[], warning?: string}} Regions
 *
 * @typedef {{name: string, url?: string, state: "open" | "closed" | "full" | "not_answering" | "never_seen" | "unlisted" | "unknown",
 *   own?: boolean, silent_s?: number, load?: RegionLoad}} Region
 *
 * @typedef {{pods: number, seats: number, used_seats: number, rooms: number, players: number, waiting: number}} RegionLoad
 *
 * @typedef {{id: string, state: string, rooms: number, players: number, relayed: number, seats: number,
 *   max_players: number, tick_ms: number, slowest_ms: number, lateness_ms: number, address: string, age_s: number,
 *   builds: Record<string, string>}} Pod
 *
 * @typedef {{name: string, game: string, waiting: number, paused: boolean, wait_ms: number, unmet_seats: number,
 *   teams: number, team_size: number, max_players: number, bots: boolean, rated: boolean, arena: boolean}} Queue
 *
 * @typedef {{id: string, queue: string, game: string, pod: string, state: string, players: number, away: number,
 *   bots: number, tick: number, age_s: number}} Room
 *
 * @typedef {Room & {build: string, rated: boolean, options?: object, restores: number, seats: Sitter[], reason?: string,
 *   region?: string, watch_url?: string, result?: Result}} RoomDetail
 *
 * @typedef {{id: string, name: string, room: string, queue: string, pod: string, seat: number, team: number,
 *   link: "webrtc" | "websocket" | "none", rtt_ms: number, loss: number, missed: number}} Sitter
 *
 * @typedef {{id: string, name?: string, state: string, queue?: string, seat?: Sitter, ban?: Ban, given_name?: string,
 *   ratings: Rating[], past_ratings?: Rating[], region?: string, silent_regions?: string[]}} Player
 *
 * @typedef {{queue: string, season?: string, mu: number, sigma: number, matches: number}} Rating
 *
 * @typedef {{player: string, reason?: string, by: string, at: string, until?: string}} Ban
 *
 * @typedef {{seat: number, team: number, player?: string, name: string, bot: boolean, rank: number, points: number,
 *   figures?: Record<string, number>, left?: boolean, rating?: Record<"before" | "after", {score: number}>,
 *   connection?: {link: string, rtt_ms: number, worst_rtt_ms: number, loss: number, missed: number}}} Standing
 *
 * @typedef {{id: string, room: string, queue: string, game: string, rated: boolean, ended_at: string, ticks: number,
 *   standings: Standing[], finishers?: Standing[], voided?: boolean, pod?: string, region?: string}} Result
 *
 * @typedef {{words?: string[], chat_off: boolean, chat_off_queues?: string[], maintenance?: string}} Policy
 *
 * @typedef {{player: string, by: string, at: string, finished_at?: string}} Erasure
 *
 * @typedef {{id: string, at: string, reporter: {id: string, name: string}, reported: {id: string, name: string}, reason?: string,
 *   chat?: {at: string, player?: string, name: string, text?: string}[]}} Report
 *
 * @typedef {{since: string, at: string, action: string, reason: string, message: string, error?: string,
 *   replicas: number, wanted: number}} Decision
 *
 * @typedef {{at: string, players: number, relayed: number, waiting: number, wait_ms: Record<string, number>,
 *   tick_ms: number, lateness_ms: number, redis_aof_disabled?: boolean}} Sample
 *
 * @typedef {{number: number, at: string, by: string, address: string, action: string, target?: string, body?: string,
 *   region?: string, status: number}} AuditEntry
 *
 * @typedef {{type: string, timestamp: string, data: Record<string, any>}} ClusterEvent
 */

/**
 * What a view is given at each refresh.
 * @typedef {object} Visit
 * @property {URLSearchParams} query From the address.
 * @property {AbortSignal} signal Fires when the address changes.
 * @property {Pod[]} pods Only on a page that shows one region.
 * @property {Queue[]} queues
 */

/** @typedef {(visit: Visit) => import("./dom.js").Child | Promise<import("./dom.js").Child>} View */

export {};
