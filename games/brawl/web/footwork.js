import { STANDING, dollsOf } from "./state.js";

/** @import { Frame } from "../../../web/sdk/tickyard.js" */
/** @import { Brawl, Vec } from "../brawl.js" */

/** @typedef {{type: "jumped" | "landed" | "respawned", data: {seat: number, at: Vec}}} Footstep */

const LONGEST_STEP = 10; // ticks between two frames, beyond which the match was skipped through

/**
 * Yields the jumps, landings and respawns between two drawn frames, as events. The rules emit
 * none for these, since they should be seen as each doll is drawn, which for most is in the past.
 * @param {Frame<Brawl>} before
 * @param {Frame<Brawl>} after
 * @returns {Generator<Footstep>}
 */
export function* footwork(before, after) {
  if (after.tick < before.tick || after.tick > before.tick + LONGEST_STEP) return;
  for (const seat of dollsOf(after.state)) {
    const [was, is] = [before.state.dolls[seat], after.state.dolls[seat]];
    const { pos, vel, size } = after.state.bodies[seat];
    const data = { seat, at: { x: pos.x, y: pos.y - size.y / 2 } };
    if (is.shield > was.shield + LONGEST_STEP) yield { type: "respawned", data: { seat, at: pos } };
    else if (was.footing > 0 && is.footing === 0 && vel.y > 0) yield { type: "jumped", data };
    else if (was.footing === 0 && is.footing === STANDING) yield { type: "landed", data };
  }
}
