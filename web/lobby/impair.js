import { WORST } from "../sdk/impairment.js";
import { parseNumber, percentage } from "./query.js";

/**
 * Reads `lag`, `jitter` and `loss` from a URL's query. The notice says what is on
 * and what was ignored, and is empty if the network is left alone.
 * @param {URLSearchParams} query
 */
export function readImpairment(query) {
  const impair = { lag: 0, jitter: 0, loss: 0 };
  const ignored = [];
  for (const name of /** @type {const} */ (["lag", "jitter", "loss"])) {
    try {
      impair[name] = parseNumber(name, query.get(name) ?? "0", { min: 0, max: WORST[name], unit: name === "loss" ? "share" : "ms" });
    } catch (error) {
      ignored.push(`Ignored: ${/** @type {Error} */ (error).message}`);
    }
  }
  const { lag, jitter, loss } = impair;
  const added = [lag && `${lag} ms lag`, jitter && `±${jitter} ms jitter`, loss && `${percentage(loss)} loss`].filter(Boolean);
  return { impair, notice: [...(added.length ? [`This page adds ${added.join(", ")}.`] : []), ...ignored].join(" ") };
}
