// Reads the transcripts that the Go client passes too. Their folder's README describes them.

import { readFileSync, readdirSync } from "node:fs";

const FOLDER = new URL("../../internal/protocol/control/testdata/transcripts/", import.meta.url);
const STEP = /^(?:after (\d+)\.\.(\d+) )?(ignore )?([a-z]+(?: [a-z][a-z-]*)?)(?: (.*))?$/;

/**
 * @typedef {object} Step
 * @property {string} where Its file, line and text.
 * @property {string} kind Such as "client sends".
 * @property {unknown} value
 * @property {boolean} ignore
 * @property {{min: number, max: number} | null} window
 */

/** @returns {{name: string, steps: Step[]}[]} */
export function readTranscripts() {
  const blocks = new Map();
  for (const file of readdirSync(FOLDER).filter((name) => name.endsWith(".txt"))) {
    let lines;
    for (const [index, text] of readFileSync(new URL(file, FOLDER), "utf8").split(/\r?\n/).entries()) {
      if (text.startsWith("== ") || text.startsWith("define ")) {
        if (blocks.has(text)) throw new Error(`${file} repeats "${text}"`);
        lines = [];
        blocks.set(text, lines);
      } else if (text && !text.startsWith("#")) {
        lines.push({ text, where: `${file}:${index + 1}: ${text}` });
      }
    }
  }

  const expand = (heading) => blocks.get(heading).flatMap((line) => {
    if (!line.text.startsWith("include ")) return [parseStep(line)];
    return expand(line.text.replace("include", "define"));
  });
  const headings = [...blocks.keys()].filter((heading) => heading.startsWith("== "));
  return headings.map((heading) => ({ name: heading.slice("== ".length), steps: expand(heading) }));
}

function parseStep({ text, where }) {
  const [, min, max, ignore, kind, json] = text.match(STEP);
  return { where, kind, value: json && JSON.parse(json), ignore: Boolean(ignore), window: min ? { min: Number(min), max: Number(max) } : null };
}

/** The values that a transcript's "$names" stand for. */
export class Variables {
  #values;

  /** @param {Record<string, unknown>} given */
  constructor(given) {
    this.#values = new Map(Object.entries(given));
  }

  /** Returns a value with its variables replaced. */
  fill(value) {
    return value && JSON.parse(JSON.stringify(value), (_, part) => this.#values.get(part) ?? part);
  }

  /** Reports whether a value matches a pattern, and binds the pattern's new variables. */
  match(pattern, value) {
    if (pattern === undefined) return true;
    if (Array.isArray(pattern)) return pattern.length === value?.length && pattern.every((part, i) => this.match(part, value[i]));
    if (typeof pattern === "object") return Object.entries(pattern).every(([key, part]) => this.match(part, value?.[key] ?? false));
    if (typeof pattern !== "string" || !pattern.startsWith("$")) return pattern === value;
    if (!this.#values.has(pattern) && value) this.#values.set(pattern, value);
    return this.#values.get(pattern) === value;
  }
}
