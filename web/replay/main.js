// The replay page: it opens a file, and shows its match frame by frame.

import { returnFocusAfterClicks } from "../lab/keyfocus.js";
import { byId, field, isolated, make, showProblem } from "../lobby/page.js";
import { explain } from "../sdk/error.js";
import { Inspector } from "./inspector.js";
import { openReplay } from "./open.js";
import { outcomeOf } from "./outcome.js";
import { Stage } from "./stage.js";
import { Transport, clock, write } from "./transport.js";

/** @import { Replay } from "./open.js" */

const gateway = new URL("..", location.href);
let opened = new AbortController();
/** @type {{playback: Replay["playback"], stage: Stage} | null} */
let showing = null;

/** @param {"empty" | "loading" | "playing"} state */
function enter(state) {
  document.body.dataset.state = state;
  byId("welcome").hidden = state === "playing";
  byId("theatre").hidden = state !== "playing";
  byId("loading").hidden = state !== "loading";
  if (state !== "playing") showing = null;
}

/**
 * Plays a file, until another is opened or it fails.
 * @param {File} file
 */
async function open(file) {
  opened.abort();
  const { signal } = (opened = new AbortController());
  const progress = /** @type {HTMLProgressElement} */ (byId("progress"));
  progress.removeAttribute("value");
  showProblem("");
  enter("loading");
  try {
    const replay = await openReplay(file, gateway, signal, (share) => (progress.value = share));
    if (!signal.aborted) await play(replay, signal);
  } catch (thrown) {
    if (signal.aborted) return;
    opened.abort();
    const error = explain(thrown, "crashed", "The replay did not play");
    console.error(error, error.cause ?? "");
    enter("empty");
    showProblem(error.message);
    byId("choose").focus();
  }
}

/** @type {(replay: Replay, signal: AbortSignal) => Promise<void>} */
async function play(replay, signal) {
  const { playback } = replay;
  const stage = new Stage(replay);
  const transport = new Transport(playback, stage, signal);
  const inspector = new Inspector(replay, signal);
  signal.addEventListener("abort", () => stage.close());
  byId("game").replaceChildren();
  write("outcome", "");
  describe(replay);
  enter("playing");
  byId("toggle").focus();
  showing = { playback, stage };
  // This loop asked for its first frame before the game did, so each time it comes first.
  for (let before = await new Promise(requestAnimationFrame); ; ) {
    const now = await new Promise(requestAnimationFrame);
    if (signal.aborted) return;
    playback.advance(transport.held ? 0 : now - before);
    before = now;
    await stage.show();
    transport.show();
    inspector.show(now);
    showOutcome(replay);
  }
}

/** @param {Replay} replay */
function showOutcome({ header, playback: { moment, firstTick, length }, fault }) {
  if (moment?.tick !== firstTick + length) return write("outcome", "");
  if (byId("outcome").textContent) return; // Decoding the frame again would change nothing.
  write("outcome", outcomeOf(header, { ended: moment.confirmed().ended, faulty: fault !== "" }));
}

/** @param {Replay} replay */
function describe({ header, playback, fault }) {
  const { queue, startedAt, room, resumed, capped, closed } = header;
  const when = Number.isNaN(startedAt.getTime()) ? "" : startedAt.toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  byId("title").textContent = playback.game.game;
  byId("facts").replaceChildren(...[queue && `queue ${queue}`, when, room && `room ${room}`].filter(Boolean).map(isolated));

  const start = clock(playback.firstTick, playback.game.tickRate);
  const notes = [
    resumed === "crash" && `It starts at ${start}, where the match was restored after its server crashed.`,
    resumed === "move" && `It starts at ${start}, where the match came from a server that passed on no recording.`,
    capped && "The match went on after the recording was full.",
    closed && `The room closed before its game ended: ${closed}.`,
    // The lines of a panic follow its message.
    fault && `It stops early: ${fault.replace(/\n|$/, ".$&")}`,
  ];
  byId("notes").replaceChildren(...notes.flatMap((note) => (note ? [make("li", {}, isolated(note))] : [])));
}

returnFocusAfterClicks(byId("picture"), () => showing !== null);
for (const id of ["choose", "another"]) byId(id).addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", () => {
  const file = field("file").files?.[0];
  field("file").value = ""; // so that the same one can be chosen again
  if (file) open(file);
});

addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  const file = event.dataTransfer?.files[0];
  if (file) open(file);
});

// For the browser's console, and for tests.
Object.defineProperty(globalThis, "replay", { get: () => showing });
