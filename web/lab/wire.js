// The packets between the first player and the room.

import { cross, fill, label, line, stroke } from "./sheet.js";

/** @import { Packet, Scene } from "./moment.js" */
/** @import { Pen, Sheet } from "./sheet.js" */

const END = 62; // the width of the box at either end
const LOST_AT = 0.3; // how far a lost packet gets

/**
 * @param {Sheet} sheet
 * @param {Scene} scene
 */
export function drawWire(sheet, scene) {
  const pen = sheet.clear();
  const { width, height } = sheet;
  const [left, right] = [END + 10, width - END - 10];
  for (const up of [true, false]) {
    const [from, to, y] = up ? [left, right, height * 0.27] : [right, left, height * 0.73];
    const barb = to + (up ? -5 : 5);
    line(pen, [from, y], [to, y], [barb, y - 4], [to, y], [barb, y + 4]);
    stroke(pen, "line", 2);
    for (const packet of scene.packets.slice(0, scene.packetCount)) {
      if (packet.up === up) drawPacket(pen, packet, from, to, y);
    }
  }
  for (const { name, role, tick, x } of [
    { name: "Client", role: "shown", tick: scene.clientTick, x: 1 },
    { name: "Server", role: "server", tick: scene.roomTick, x: width - END - 1 },
  ]) {
    pen.beginPath();
    pen.roundRect(x, 1, END, height - 2, 10);
    fill(pen, "night");
    stroke(pen, role, 1.5);
    label(pen, name, x + END / 2, height / 2 - 8, role);
    label(pen, String(tick), x + END / 2, height / 2 + 9, "text");
  }
}

/**
 * A packet's area follows its bytes. A lost one stops on the way, and fades as a cross.
 * @type {(pen: Pen, packet: Packet, from: number, to: number, y: number) => void}
 */
function drawPacket(pen, { progress, bytes, up, lost }, from, to, y) {
  if (lost && progress > LOST_AT) {
    const fallen = (progress - LOST_AT) / (1 - LOST_AT);
    pen.globalAlpha = Math.min(1, 3 * (1 - fallen));
    cross(pen, from + (to - from) * (LOST_AT + 0.35 * fallen), y + (up ? -9 : 9) * Math.min(1, 4 * fallen), 4, "missed");
    pen.globalAlpha = 1;
    return;
  }
  const [x, radius] = [from + (to - from) * progress, Math.min(10, 1.5 + Math.sqrt(bytes) * 0.7)];
  pen.beginPath();
  if (up) pen.arc(x, y, radius, 0, 2 * Math.PI);
  else pen.roundRect(x - radius, y - radius, 2 * radius, 2 * radius, 2);
  fill(pen, up ? "shown" : "server");
  stroke(pen, "panel", 1);
}
