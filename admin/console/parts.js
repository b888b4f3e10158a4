// What the views are built from.

import { h, isolated } from "./dom.js";
import { count } from "./format.js";
import { addressIn } from "./regions.js";
import { address } from "./route.js";

/** @import { Child } from "./dom.js" */
/** @typedef {"good" | "warn" | "bad" | "plain"} Tone */

/** @type {Record<string, Tone>} */
const TONES = {
  ready: "good", running: "good", playing: "good", open: "good",
  draining: "warn", drained: "warn", starting: "warn", paused: "warn",
  overloaded: "bad", lost: "bad", orphaned: "bad", banned: "bad",
};

/**
 * @param {string} word
 * @param {Tone} [tone]
 */
export const badge = (word, tone = TONES[word] ?? "plain") => h("span", { class: `badge ${tone}` }, word);

/**
 * @param {number} value
 * @param {number} warn
 * @param {number} bad
 * @returns {Tone}
 */
export const grade = (value, warn, bad) => (value >= bad ? "bad" : value >= warn ? "warn" : "plain");

/**
 * @param {Tone} tone
 * @param {Child} text
 */
export const toned = (tone, text) => h("span", { class: tone }, text);

/** @param {Child} text */
export const quiet = (text) => h("span", { class: "quiet" }, text);

/**
 * @param {"pod" | "room" | "player" | "match" | "report"} page
 * @param {string} id
 * @param {string} [name] Shown in place of the id.
 * @param {string} [region] Where the pod or the room is, if that may not be the region that is shown.
 */
export function link(page, id, name, region) {
  const hash = address(page, { id });
  return id && h("a", { href: region ? addressIn(region, hash) : hash, class: name ? undefined : "id" }, isolated(name || id));
}

/**
 * @param {number} used
 * @param {number} most
 */
export const meter = (used, most) => [h("progress", { value: used, max: most, "aria-hidden": "true" }), `${count(used)} of ${count(most)}`];

/**
 * @param {Child} title
 * @param {...Child} actions
 */
export function heading(title, ...actions) {
  return h("div", { class: "heading", "data-key": "heading" }, h("h1", { tabindex: -1 }, title), h("div", { class: "actions" }, actions));
}

/**
 * @param {string} title
 * @param {...Child} content
 */
export const section = (title, ...content) => h("section", { "data-key": title }, h("h2", {}, title), content);

/** @param {Record<string, Child>} values Those that are false or undefined are left out. */
export function facts(values) {
  const known = Object.entries(values).filter(([, value]) => value !== undefined && value !== false);
  return h("dl", { class: "facts" }, known.map(([name, value]) => h("div", { "data-key": name }, h("dt", {}, name), h("dd", {}, value))));
}

/**
 * @template T
 * @typedef {[title: string, cell: (item: T) => Child, kind?: "number" | "actions" | "wide"]} Column
 */

/**
 * On a phone each row becomes a card, whose cells carry their own labels.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string | number} key
 * @param {Column<T>[]} columns
 * @param {string} none What to say if there are no items.
 */
export function table(items, key, columns, none) {
  if (items.length === 0) return h("p", { class: "none", "data-key": "none" }, none);
  const titles = columns.map(([title, , kind]) => h("th", { class: kind, scope: "col" }, h("span", {}, title)));
  const rows = items.map((item) => h("tr", { "data-key": key(item) },
    columns.map(([title, cell, kind]) => h("td", { class: kind, "data-label": title }, cell(item)))));
  return h("div", { class: "table", "data-key": "table" }, h("table", {}, h("thead", {}, h("tr", {}, titles)), h("tbody", {}, rows)));
}

/** @typedef {string | [value: string, text: string]} Choice */

/**
 * @param {string} label
 * @param {string} name
 * @param {Choice[]} choices
 * @param {string | null} [chosen]
 */
export function select(label, name, choices, chosen) {
  const options = choices.map((choice) => (typeof choice === "string" ? [choice, choice] : choice));
  if (chosen && !options.some(([value]) => value === chosen)) options.push([chosen, chosen]); // such as a pod that has gone
  return h("label", {}, label, h("select", { name },
    options.map(([value, text]) => h("option", { value, selected: value === chosen, "data-key": value }, text))));
}

/**
 * @param {string} label
 * @param {string} name
 * @param {Record<string, string | number | boolean>} [attributes]
 */
export function input(label, name, attributes) {
  return h("label", {}, label, h("input", { name, autocomplete: "off", autocapitalize: "off", dir: "auto", ...attributes }));
}
