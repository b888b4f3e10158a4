// The debug view: a canvas over a game, with its bodies, joints and level. Only Match.showShapes imports it, on demand.

import { InsetCamera } from "./shapeinset.js";
import { PANEL_COLOUR, ShapePainter, drawLegend } from "./shapepainter.js";
import { ShapeLister } from "./shapes.js";

/** @import { Area, Pen } from "./shapepainter.js" */
/** @import { FrameBytes } from "./shapes.js" */
/** @import { View } from "./tickyard.js" */

/**
 * A match, or what stands in for one.
 * @typedef {object} Source
 * @property {string} bundle
 * @property {() => FrameBytes | null} frames Null before the game has drawn.
 * @property {AbortSignal} signal Aborts when the match ends.
 */

const SHADE = "#00000059"; // dims the game, so that lines show over any picture
const LAYER = "position: absolute; z-index: 2147483647; pointer-events: none;";
const INSET_MARGIN = 4;

/**
 * Draws until the match ends. A failure is shown in the element, and leaves the game running.
 * @param {Source} source
 * @param {HTMLElement} element
 * @param {View | void} view
 */
export function showShapes(source, element, view) {
  const canvas = document.createElement("canvas");
  canvas.className = "tickyard-shapes";
  canvas.style.cssText = `${LAYER} inset: 0; width: 100%; height: 100%`;
  canvas.setAttribute("role", "img");
  element.append(canvas);
  drawUntilEnd(source, canvas, view)
    .catch((error) => showFailure(element, error, source.signal))
    .finally(() => canvas.remove());
}

/** @type {(source: Source, canvas: HTMLCanvasElement, view: View | void) => Promise<void>} */
async function drawUntilEnd({ bundle, frames, signal }, canvas, view) {
  const lister = await ShapeLister.load(bundle);
  const insetCamera = new InsetCamera();
  const project = view?.project?.bind(view);
  for (;;) {
    // The game asked for its animation frames first, so its camera has moved by the time this one comes.
    await new Promise(requestAnimationFrame);
    if (signal.aborted) return;
    const bytes = frames();
    if (!bytes) continue;
    const shapes = lister.list(bytes);

    const whole = { x: 0, y: 0, width: canvas.clientWidth, height: canvas.clientHeight };
    const area = project ? whole : insetOf(whole);
    const pen = clear(canvas, whole);
    pen.fillStyle = project ? SHADE : PANEL_COLOUR;
    pen.fillRect(area.x, area.y, area.width, area.height);
    const painter = new ShapePainter(pen, project ?? insetCamera.fit(shapes, area, lister.yIsUp), area);
    for (const shape of shapes) painter.draw(shape);
    canvas.setAttribute("aria-label", drawLegend(pen, shapes, whole));
  }
}

/**
 * Returns the bottom left quarter of an area.
 * @param {Area} whole
 */
function insetOf({ width, height }) {
  return { x: INSET_MARGIN, y: height / 2 - INSET_MARGIN, width: width / 2, height: height / 2 };
}

/**
 * Wipes a canvas, and returns a pen that draws in CSS pixels.
 * @type {(canvas: HTMLCanvasElement, size: Area) => Pen}
 */
function clear(canvas, size) {
  const density = Math.min(devicePixelRatio, 2);
  const [width, height] = [Math.round(size.width * density), Math.round(size.height * density)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = /** @type {Pen} */ (canvas.getContext("2d"));
  pen.setTransform(density, 0, 0, density, 0, 0);
  pen.clearRect(0, 0, size.width, size.height);
  return pen;
}

/** @type {(element: HTMLElement, error: Error, signal: AbortSignal) => void} */
function showFailure(element, error, signal) {
  if (signal.aborted) return;
  console.error(error, error.cause ?? "");
  const notice = document.createElement("p");
  notice.style.cssText = `${LAYER} right: 4px; bottom: 4px; max-width: 320px; margin: 0; padding: 6px 10px; font: 12px system-ui; color: #fff`;
  notice.style.background = PANEL_COLOUR;
  notice.setAttribute("role", "alert");
  notice.textContent = `The shapes cannot be shown: ${error.message}`;
  element.append(notice);
  signal.addEventListener("abort", () => notice.remove());
}
