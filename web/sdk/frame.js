// Decodes a frame, and tells what a view hides from what is merely zero.

import { named, read } from "./layout.js";

/** @import { Layout } from "./layout.js" */
/** @import { Frame } from "./match.js" */
/** @import { Game } from "./predictor.js" */

/**
 * Where a view of a game with secrets says which of its scalars are visible. docs/webassembly.md has the details.
 * @typedef {object} Visibility
 * @property {number} start The offset of the byte that says whether a frame is a view. The bits follow it.
 * @property {Int32Array} scalars The offset and the bit of each scalar in turn, in the order of memory.
 */

const ALWAYS_VISIBLE = -1;

/**
 * Returns a copy of the frame at an address.
 * @param {Pick<Game, "frame" | "visibility">} game
 * @param {DataView} memory
 * @param {number} at
 * @returns {Frame}
 */
export function readFrame({ frame: layout, visibility }, memory, at) {
  const isView = visibility && memory.getUint8(at + visibility.start) !== 0;
  const bits = isView ? new Uint8Array(memory.buffer.slice(at + visibility.start, at + layout.size)) : null;
  /** @param {(string | number)[]} path */
  const sees = (...path) => {
    const { offset, size } = locate(layout, ["state", ...path]);
    return !visibility || !bits || anyVisible(visibility, bits, offset, offset + size);
  };
  const frame = read(layout, memory, at);
  // A spectator who sees a match late starts before its first tick.
  if (isView) frame.tick |= 0;
  return Object.defineProperty(frame, "sees", { value: sees });
}

/**
 * Finds a value by the names and indexes that lead to it.
 * @param {Layout} layout
 * @param {(string | number)[]} path
 */
function locate(layout, path) {
  let offset = 0;
  for (const step of path) {
    if (layout.kind === "struct") {
      layout = named(layout.fields, String(step), `field of ${layout.name || "an element"}`);
      offset += layout.offset;
    } else if (layout.kind === "array" && typeof step === "number" && step >= 0 && step < layout.length) {
      layout = layout.elem;
      offset += Math.floor(step) * layout.size;
    } else {
      throw new TypeError(`There is nothing at ${path.join(".")}, since ${step} is neither a field nor an index there.`);
    }
  }
  return { offset, size: layout.size };
}

/**
 * @param {Visibility} visibility
 * @param {Uint8Array} bits
 * @param {number} from An offset in the frame.
 * @param {number} to
 */
function anyVisible({ start, scalars }, bits, from, to) {
  let [low, high] = [0, scalars.length / 2];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (scalars[2 * middle] < from) low = middle + 1;
    else high = middle;
  }
  for (let i = 2 * low; scalars[i] < to; i += 2) {
    const bit = scalars[i + 1];
    if (bit === ALWAYS_VISIBLE || (bit >= 0 && (bits[(bit >> 3) - start] >> (bit & 7)) & 1)) return true;
  }
  return false;
}
