// The run as a URL and as a command, kept up to date.

import { wantsShapes } from "../lobby/query.js";
import { write } from "./instruments.js";
import { RANGES, toCommand, toQuery } from "./settings.js";

/** @import { Run } from "./run.js" */

// Safari throws at a page that replaces its URL more than 100 times in 30 s.
const REPLACE_AFTER = 350;

let query = "";
/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;

/**
 * A frozen run that can be played again is shared with its tick, so that it opens at the same moment.
 * @param {Run} run
 */
export function share(run) {
  const tick = run.moment?.summary.ticks ?? 0;
  const exact = run.frozen && run.repeatable && tick <= (RANGES.ticks?.max ?? 0);
  const settings = { ...run.settings, ticks: exact ? tick : 0 };
  write("command", toCommand(settings));
  write("command-note", note(run, exact));

  const parameters = toQuery(settings);
  if (wantsShapes()) parameters.set("shapes", "1");
  const wanted = `?${parameters}`;
  if (wanted === query) return;
  query = wanted;
  clearTimeout(timer);
  timer = setTimeout(() => history.replaceState(null, "", query), REPLACE_AFTER);
}

/** @type {(run: Run, exact: boolean) => string} */
function note({ settings, repeatable, optionsProblem }, exact) {
  if (optionsProblem) return "The command would refuse these options.";
  if (settings.driver !== "bot") return "The command plays this network with the bot in your place.";
  if (!repeatable) return "Settings changed in mid-run, and the totals and averages include the earlier ones. Restart to see the run that the command and this page's URL give.";
  if (exact) return "The command prints this hash and these totals and averages, and this page's URL opens at this moment.";
  return "The command and this page's URL give this same run.";
}
