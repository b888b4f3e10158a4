// The first player's inputs, one for each tick, with the newest at the right.

import { FATES } from "./moment.js";
import { cross, fill, label, line, stroke } from "./sheet.js";

/** @import { Key, Scene } from "./moment.js" */
/** @import { Pen, Sheet } from "./sheet.js" */

const NARROWEST = 7; // pixels for one tick
const [TOP, BOTTOM] = [14, 40]; // of the cells
const REPLAYS = 14; // pixels for the bars under them

/**
 * @param {Sheet} sheet
 * @param {Scene} scene
 */
export function drawRibbon(sheet, scene) {
  const pen = sheet.clear();
  const keys = scene.keys.slice(-Math.max(1, Math.floor(sheet.width / NARROWEST)));
  const pitch = sheet.width / keys.length;
  keys.forEach((key, i) => drawKey(pen, key, i * pitch + 1, pitch - 2, i === keys.length - 1));

  const y = sheet.height - 7;
  let free = sheet.width; // labels go from the right, and give way to those before
  for (const { name, role, tick } of [
    { name: "client", role: "shown", tick: scene.clientTick },
    { name: "server", role: "server", tick: scene.roomTick },
    { name: "snapshot", role: "ghost", tick: scene.snapshotTick },
  ]) {
    const x = sheet.width - 1 - (scene.clientTick - tick) * pitch;
    if (x < 0 || x > sheet.width) continue;
    line(pen, [x, BOTTOM + 3], [x, y - 7]);
    stroke(pen, role, 1.5);
    const end = Math.min(x + 1, free);
    label(pen, name, end, y, role, "right");
    free = end - pen.measureText(name).width - 8;
  }
}

/**
 * Each fate has a shape of its own as well as a colour.
 * @type {(pen: Pen, key: Key, x: number, width: number, newest: boolean) => void}
 */
function drawKey(pen, key, x, width, newest) {
  const [fate, middle] = [FATES[key.fate], x + width / 2];
  const top = fate === "misconfirmed" ? 1 : TOP;
  pen.beginPath();
  pen.roundRect(x, top, width, BOTTOM - top, 2);
  if (fate === "unissued") fill(pen, "night");
  else if (fate === "missed") cross(pen, middle, (TOP + BOTTOM) / 2, width / 2, fate);
  else if (fate !== "in-flight") fill(pen, fate);
  else if (newest) fill(pen, "shown");
  else stroke(pen, fate, 1);

  if (key.changed) {
    pen.beginPath();
    pen.arc(middle, TOP - 6, 2, 0, 2 * Math.PI);
    fill(pen, "text");
  }
  if (key.replays) {
    pen.beginPath();
    pen.rect(x, BOTTOM + 3, width, Math.min(REPLAYS, 1 + 1.5 * key.replays));
    fill(pen, "replayed");
  }
}
