// The lab's page: it opens a game in a worker, and shows its run frame by frame.

import { byId } from "../lobby/page.js";
import { refusal } from "../lobby/query.js";
import { explain } from "../sdk/error.js";
import { request } from "../sdk/request.js";
import { offerSettings, offerViewers, showOptionsNote, showSettings } from "./form.js";
import { Instruments, write } from "./instruments.js";
import { returnFocusAfterClicks } from "./keyfocus.js";
import { Masker } from "./masker.js";
import { Remote } from "./remote.js";
import { Run } from "./run.js";
import { fromQuery } from "./settings.js";
import { share } from "./share.js";
import { Sheet } from "./sheet.js";
import { Stage } from "./stage.js";
import { importStart } from "./standin.js";

/** @import { Settings } from "./settings.js" */
/** @import { Requests } from "./worker.js" */

const gateway = new URL("..", location.href);
const instruments = new Instruments();
const pawns = new Sheet(byId("pawns"));
/** @type {Map<string, string>} The cluster's bundles, by game. */
const bundles = new Map();
let { settings, problems } = fromQuery(new URLSearchParams(location.search));
/** @type {Run | null} None while a game loads, or after a failure. */
let run = null;
let opened = new AbortController();

/**
 * @param {string} text Empty for none.
 * @param {string} [trace]
 */
function showProblem(text, trace = "") {
  write("problem-text", text);
  write("problem-trace", trace);
  byId("problem").hidden = !text;
}

async function listGames() {
  const { items } = await request(new URL("v1/queues", gateway));
  for (const { game, bundle } of items ?? []) if (bundle) bundles.set(game, new URL(bundle.replace(/^\//, ""), gateway).href);
  const games = [...bundles.keys()];
  if (games.length === 0) throw new Error("no server is running a game right now");
  if (settings.game && !bundles.has(settings.game)) problems.push(refusal("game", settings.game, `one of ${games.join(", ")}`).message);
  if (!bundles.has(settings.game)) settings.game = games[0];
  offerSettings(games, {
    changed: change,
    preset(preset) {
      change(preset);
      run?.restart();
    },
  });
}

/** Plays the chosen game in a new worker, until another is opened or it fails. */
async function open() {
  opened.abort();
  const { signal } = (opened = new AbortController());
  const bundle = /** @type {string} */ (bundles.get(settings.game));
  run = null;
  document.body.dataset.state = "loading";
  instruments.clear();
  try {
    /** @type {Remote<Requests>} */
    const remote = new Remote(new URL("worker.js", import.meta.url));
    signal.addEventListener("abort", () => remote.close());
    const [loaded, start] = await Promise.all([remote.ask("load", bundle), importStart(bundle)]);
    const masker = loaded.game.secrets ? await Masker.load(bundle) : null;
    if (signal.aborted) return;
    seat(loaded.game);
    offerViewers(loaded.game, settings.players, null);
    run = new Run(remote, loaded, settings);
    const stage = new Stage(run, { bundle, start, masker }, pawns);
    signal.addEventListener("abort", () => stage.close());
    await play(run, stage, signal);
  } catch (thrown) {
    if (signal.aborted) return;
    opened.abort();
    fail(explain(thrown, "crashed", "The game did not run"), "Restart to try again.");
  }
}

/**
 * Fits the settings to a game that has loaded, and says what was wrong with them.
 * @param {{game: string, seats: number}} game
 */
function seat({ game, seats }) {
  if (settings.players > seats) {
    problems.push(`players is ${settings.players}; ${game} seats at most ${seats}.`);
    settings.players = seats;
  }
  showSettings(settings, seats);
  showProblem(problems.length ? `Some settings could not be used. ${problems.join(" ")}` : "");
  problems = [];
}

/** @type {(playing: Run, stage: Stage, signal: AbortSignal) => Promise<void>} */
async function play(playing, stage, signal) {
  for (let before = performance.now(); !signal.aborted; ) {
    const now = await new Promise(requestAnimationFrame);
    await playing.advance(Math.max(0, now - before));
    before = now;
    const { moment, history, frozen } = playing;
    if (signal.aborted) return;
    document.body.dataset.state = frozen ? "frozen" : "playing";
    write("freeze", frozen ? "Resume" : "Freeze");
    // One snapshot gives a picture, but play begins only with one that answers the client.
    byId("stage").classList.toggle("empty", !moment?.ready || moment.stats.issued === 0);
    share(playing);
    showOptionsNote(playing);
    if (!moment) {
      instruments.clear();
      continue;
    }
    instruments.show(moment, history);
    await stage.show(moment);
  }
}

/** @type {(error: Error, advice: string) => void} */
function fail(error, advice) {
  console.error(error, error.cause ?? "");
  run = null;
  document.body.dataset.state = "failed";
  showProblem(`${error.message.replace(/\.?$/, ".")} ${advice}`, typeof error.cause === "string" ? error.cause : "");
}

/** @param {Partial<Settings>} changes */
function change(changes) {
  settings = { ...settings, ...changes, ticks: 0 };
  if (changes.game) settings.options = ""; // Each game has its own.
  if (changes.game || opened.signal.aborted) return void open();
  if (!run) return showSettings(settings); // It is loading, and will start with these.
  run.change(settings);
  showSettings(settings, run.game.seats);
  if ((run.viewer ?? 0) >= settings.players) run.viewer = null;
  offerViewers(run.game, settings.players, run.viewer);
  showProblem("");
}

byId("freeze").addEventListener("click", () => (run?.frozen ? run.resume() : run?.freeze()));
byId("viewer").addEventListener("input", (event) => {
  event.stopPropagation(); // It is no setting of the run.
  const { value } = /** @type {HTMLSelectElement} */ (event.target);
  if (run) run.viewer = value ? Number(value) : null;
});
byId("step").addEventListener("click", () => run?.step());
byId("restart").addEventListener("click", () => {
  if (bundles.size === 0) return location.reload();
  change({});
  run?.restart();
});
byId("timeline").addEventListener("pointerdown", () => run?.freeze());
byId("timeline").addEventListener("input", ({ target }) => run?.seek(/** @type {HTMLInputElement} */ (target).valueAsNumber));
// The timeline freezes the run, and then its own arrow keys are of more use.
returnFocusAfterClicks(byId("stage"), () => settings.driver !== "bot" && document.activeElement !== byId("timeline"));

// A game's Controls take the arrows and Space from the whole window. Here they get them only from the stage.
document.addEventListener("keydown", (event) => {
  if (settings.driver === "bot" || !byId("stage").contains(/** @type {Node} */ (event.target))) event.stopPropagation();
});
if (settings.driver !== "bot") byId("stage").focus({ preventScroll: true });

// For the browser's console, and for tests.
Object.defineProperty(globalThis, "lab", { get: () => run });

listGames().then(open, (error) => fail(explain(error, "unavailable", "The lab has nothing to play"), "Reload the page to try again."));
