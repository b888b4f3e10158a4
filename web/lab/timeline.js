// The divergence through the moments that are kept, behind the slider that scrubs them.

import { divergenceNow } from "./figures.js";
import { colour, fill, label, line, stroke } from "./sheet.js";

/** @import { History } from "./history.js" */
/** @import { Sheet } from "./sheet.js" */

const LEAST_PEAK = 0.5; // so that a calm run looks calm
const CAPTION = 16; // pixels above the curve

/**
 * @param {Sheet} sheet
 * @param {History} history
 */
export function drawTimeline(sheet, history) {
  const pen = sheet.clear();
  const { width, height } = sheet;
  const { first, last } = history;
  const summaries = Array.from({ length: last - first + 1 }, (_, i) => history.at(first + i)?.summary ?? []).flat();
  const divergences = summaries.map((summary) => divergenceNow(summary) ?? 0);
  const peak = Math.max(LEAST_PEAK, ...divergences);
  const pitch = width / Math.max(1, last - first);
  const floor = height - 6;

  line(pen, [0, floor]);
  divergences.forEach((divergence, i) => pen.lineTo(i * pitch, floor - (divergence / peak) * (floor - CAPTION)));
  pen.lineTo(width, floor);
  pen.globalAlpha = 0.25;
  fill(pen, "in-flight");
  pen.globalAlpha = 1;
  stroke(pen, "in-flight", 1);

  pen.fillStyle = colour("misconfirmed");
  summaries.forEach(({ misconfirmed }, i) => i > 0 && misconfirmed > summaries[i - 1].misconfirmed && pen.fillRect(i * pitch, floor + 2, 1, 4));
  label(pen, `divergence, 0 to ${peak.toFixed(1)}`, 8, CAPTION / 2, "quiet", "left");
}
