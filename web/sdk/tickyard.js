// The Tickyard SDK. Only what this file exports is public.

export { Client } from "./client.js";
export { Controls } from "./controls.js";
export { TickyardError } from "./error.js";

/**
 * @template {GameTypes} [G=any]
 * @typedef {import("./match.js").Match<G>} Match
 */
/**
 * @template {GameTypes} [G=any]
 * @typedef {import("./match.js").Frame<G>} Frame
 */
/**
 * @template {GameTypes} [G=any]
 * @typedef {import("./match.js").GameEvent<G>} GameEvent
 */
/** @typedef {import("./aim.js").Aim} Aim */
/** @typedef {import("./match.js").GameTypes} GameTypes */
/** @typedef {import("./level.js").Level} Level */
/** @typedef {import("./presence.js").Status} Status */
/** @typedef {import("./predictor.js").Stats} Stats */
/** @typedef {import("./protocol.js").Choice} Choice */
/** @typedef {import("./protocol.js").Leaderboard} Leaderboard */
/** @typedef {import("./protocol.js").Loading} Loading */
/** @typedef {import("./protocol.js").Occupant} Occupant */
/** @typedef {import("./protocol.js").Party} Party */
/** @typedef {import("./protocol.js").Queue} Queue */
/** @typedef {import("./protocol.js").Queued} Queued */
/** @typedef {import("./protocol.js").Ranked} Ranked */
/** @typedef {import("./protocol.js").Result} Result */
/** @typedef {import("./protocol.js").Said} Said */
/** @typedef {import("./regions.js").Region} Region */
/** @typedef {import("./router.js").RegionChange} RegionChange */

/**
 * What a game.js's `load` is given. It fetches what the game needs before `start` is called.
 * @typedef {object} Assets
 * @property {string} bundle The URL of the game's files, which ends in a slash.
 * @property {(name: string) => Promise<Level>} loadLevel
 */

/**
 * What the lobby hands to the `start` of a bundle's game.js.
 * @template {GameTypes} [G=any]
 * @typedef {object} Stage
 * @property {Match<G>} match
 * @property {HTMLElement} element Empty. In the lobby it is as large as the window.
 * @property {typeof import("./controls.js").Controls} Controls
 * @property {AbortSignal} signal Aborts when the lobby takes the element back.
 * @property {AudioContext} [audio] For a game whose `toolbar` has `sound`. It is suspended while the player has muted it.
 */

/**
 * What a game.js may export as `toolbar`, to be given a mute button and a key hint.
 * @typedef {object} Toolbar
 * @property {boolean} [sound] True gives `start` an `audio`, and the player a button that mutes it.
 * @property {{keyboard?: string, touch?: string, gamepad?: string}} [hints] How to play with each device, in one line.
 */

/**
 * What a game.js may export as `choices`, for the lobby to offer before a match. Each
 * key is a field of the player data, which gets the index of the option picked. An option that is
 * `locked` cannot be picked, and that text says why. A game.js may instead export a function from `{profile}` to these.
 * @typedef {Record<string, {label: string, options: {label: string, color?: string, locked?: string | false}[]}>} Choices
 */

/**
 * What `start` may return.
 * @typedef {object} View
 * @property {(point: {x: number, y: number}) => {x: number, y: number}} [project] Where a point of
 *   the world was last drawn, in CSS pixels from the element's top left. The lab and the debug view draw over the game with it.
 */
