// A bundle's game.js, with the assets that it loads before it can start.

/** @import { Assets, Stage, Toolbar, View } from "./tickyard.js" */

/**
 * @typedef {object} GameModule
 * @property {(stage: Stage) => View | void | Promise<View | void>} start
 * @property {(assets: Assets) => void | Promise<void>} [load]
 * @property {Toolbar} [toolbar]
 * @property {string[]} [teamNames]
 */

/** @type {Map<string, Promise<GameModule>>} By bundle. */
const modules = new Map();

/**
 * Imports a bundle's game.js, and resolves once its `load` has. That runs once for each bundle, unless it fails.
 * @param {string} bundle Its URL, which ends in a slash.
 */
export function loadGameModule(bundle) {
  const loading = modules.get(bundle) ?? importAndLoad(bundle);
  modules.set(bundle, loading);
  loading.catch(() => modules.delete(bundle));
  return loading;
}

/** @param {string} bundle */
async function importAndLoad(bundle) {
  /** @type {GameModule} */
  const game = await import(/* @vite-ignore */ /* webpackIgnore: true */ `${bundle}game.js`);
  if (typeof game.start !== "function") throw new Error("its game.js exports no function named start");
  await Promise.all([
    game.load?.({ bundle, loadLevel: async (name) => (await import("./level.js")).loadLevel(bundle, name) }),
    game.toolbar && import("./toolbar.js"),
  ]);
  return game;
}

/**
 * Calls a game's `start`, and adds its toolbar if it has one.
 * @param {GameModule} game
 * @param {Stage} stage
 * @param {boolean} driven Whether a person has the controls.
 */
export async function startGameModule({ start, toolbar }, stage, driven) {
  if (!toolbar) return start(stage);
  const { startWithToolbar } = await import("./toolbar.js");
  if (!stage.signal.aborted) return startWithToolbar(start, toolbar, stage, driven);
}
