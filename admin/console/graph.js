// Line graphs of the cluster's last minutes.

import { h } from "./dom.js";
import { moment } from "./format.js";

/** @import { Sample } from "./types.js" */
/** @typedef {[name: string, value: (sample: Sample) => number]} Series */

const WIDTH = 600, HEIGHT = 100;
/** As many as the style sheet has colours for. */
export const MAX_SERIES = 5;
// In ms. Samples that are further apart than GAP have an outage between them.
const GAP = 7000, SHORTEST = 30_000;

/**
 * The least round number, with a round half, that is above a value.
 * @param {number} value
 */
function ceiling(value) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return unit * ([2, 4, 6, 8, 10].find((step) => step * unit > value) ?? 10);
}

/**
 * @param {string} title
 * @param {Sample[]} samples
 * @param {(value: number) => string} format
 * @param {Series[]} series
 */
export function graph(title, samples, format, series) {
  const times = samples.map(({ at }) => Date.parse(at));
  const end = times.at(-1) ?? Date.now(), start = Math.min(times[0] ?? end, end - SHORTEST);
  const lines = series.map(([name, value]) => ({ name, values: samples.map(value) }));
  const top = ceiling(Math.max(0, ...lines.flatMap(({ values }) => values)));

  const trace = (/** @type {number[]} */ values) => values.map((value, i) => {
    const point = `${((WIDTH * (times[i] - start)) / (end - start)).toFixed(1)} ${(HEIGHT * (1 - value / top)).toFixed(1)}`;
    return i > 0 && times[i] - times[i - 1] < GAP ? `L${point}` : `M${point}h0`; // so that a lone sample is a dot
  }).join("");
  const peaks = lines.map(({ name, values }) => `${name} peaked at ${format(Math.max(0, ...values))}`).join("; ");

  return h("figure", { class: "graph" },
    h("figcaption", {}, title),
    h("div", { class: "scale", "aria-hidden": "true" }, [top, top / 2, 0].map((value) => h("span", {}, value && format(value)))),
    h("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", role: "img", "aria-label": peaks },
      h("path", { class: "grid", d: [0, HEIGHT / 2, HEIGHT].map((y) => `M0 ${y}H${WIDTH}`).join("") }),
      lines.map(({ values }, i) => h("path", { class: `series-${i}`, d: trace(values) })).reverse()),
    h("div", { class: "times" }, h("span", {}, moment(start)), h("span", {}, moment(end))),
    h("ul", {}, lines.map(({ name, values }, i) => h("li", { class: `series-${i}` }, `${name} `, h("b", {}, format(values.at(-1) ?? 0))))));
}
