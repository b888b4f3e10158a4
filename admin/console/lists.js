// Long lists are filtered and paged by the API, so the page never holds more than a few rows.

import { get } from "./api.js";
import { h, isolated } from "./dom.js";
import { input, quiet, select, table } from "./parts.js";
import { regions } from "./regions.js";
import { address, addressWith, refine } from "./route.js";

/** @import { Child } from "./dom.js" */
/** @import { Choice, Column } from "./parts.js" */
/** @import { Page } from "./types.js" */

const PAGE_SIZE = 50;
/** How long typing must rest before it filters, in ms. */
const TYPING = 250;

/** The cursor that led to each cursor, since the API only goes forward. */
const earlier = new Map();
let typing = 0;

/**
 * @param {URLSearchParams} query
 * @param {Record<string, [label: string, choices?: Choice[]]>} fields One without choices takes text.
 */
export function filters(query, fields) {
  const controls = Object.entries(fields).map(([name, [label, choices]]) => choices
    ? select(label, name, [["", "All"], ...choices], query.get(name))
    : input(label, name, { type: "search", value: query.get(name) ?? "" }));
  return h("div", { class: "filters", role: "search", "data-key": "filters", oninput: filter }, controls);
}

/** @param {{target: HTMLElement, currentTarget: HTMLElement}} event */
function filter({ target, currentTarget: bar }) {
  const controls = /** @type {NodeListOf<HTMLInputElement>} */ (bar.querySelectorAll("[name]"));
  const apply = () => bar.isConnected && refine(Object.fromEntries(Array.from(controls, ({ name, value }) => [name, value])));
  clearTimeout(typing);
  typing = setTimeout(apply, target instanceof HTMLSelectElement ? 0 : TYPING);
}

/**
 * Fetches the page of a list that the query asks for, and shows it.
 * @template T
 * @param {string} route
 * @param {Record<string, string>} query
 * @param {(item: T) => string | number} key
 * @param {Column<T>[]} columns
 * @param {string} none
 * @returns {Promise<Child>}
 */
export async function paged(route, query, key, columns, none) {
  /** @type {Page<T>} */
  const { items, next } = await get(route, { ...query, limit: String(PAGE_SIZE) });
  const cursor = query.cursor ?? "";
  if (next) earlier.set(next, cursor);
  const to = (/** @type {string} */ text, /** @type {string} */ at) => h("a", { href: addressWith({ cursor: at }), "data-key": text }, text);
  return [
    table(items, key, columns, next ? "None in this stretch of the list. The next page may have some." : none),
    (cursor || next) && h("nav", { class: "pager", "aria-label": "More of the list" },
      cursor && [to("First", ""), earlier.has(cursor) && to("Previous", earlier.get(cursor))], next && to("Next", next)),
  ];
}

/**
 * Adds a second column for each item's region, if the game has regions.
 * @template {{region?: string}} T
 * @param {Column<T>[]} columns
 * @param {string} none What to show for an item that has none.
 * @returns {Column<T>[]}
 */
export function withRegion([first, ...rest], none) {
  return regions.items.length > 0 ? [first, ["Region", ({ region }) => (region ? isolated(region) : quiet(none))], ...rest] : [first, ...rest];
}

/**
 * A field that goes straight to one item.
 * @param {"room" | "player" | "match"} page
 */
export function lookUp(page) {
  const go = (/** @type {SubmitEvent & {target: HTMLFormElement}} */ event) => {
    event.preventDefault();
    location.hash = address(page, { id: String(new FormData(event.target).get("id")) });
  };
  const label = `A ${page}'s id`;
  return h("form", { class: "actions", onsubmit: go },
    h("input", { name: "id", required: true, placeholder: label, "aria-label": label, autocomplete: "off", autocapitalize: "off" }),
    h("button", {}, "Open"));
}
