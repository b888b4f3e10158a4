/** @import { Area } from "./shapepainter.js" */
/** @import { Shape, Vec } from "./shapes.js" */

const PADDING = 14; // CSS pixels

/** The debug view's own camera, for a game that gives none. It widens to take in every shape, and never narrows, so it holds still. */
export class InsetCamera {
  #low = { x: Infinity, y: Infinity };
  #high = { x: -Infinity, y: -Infinity };

  /**
   * Returns a projection that fits all the shapes so far into an area.
   * @param {Shape[]} shapes
   * @param {Area} area
   * @param {boolean} yIsUp
   * @returns {(point: Vec) => Vec}
   */
  fit(shapes, area, yIsUp) {
    const [low, high] = [this.#low, this.#high];
    for (const { points, radius } of shapes) {
      for (const { x, y } of points) {
        low.x = Math.min(low.x, x - radius);
        low.y = Math.min(low.y, y - radius);
        high.x = Math.max(high.x, x + radius);
        high.y = Math.max(high.y, y + radius);
      }
    }
    const scale = Math.min((area.width - 2 * PADDING) / (high.x - low.x), (area.height - 2 * PADDING) / (high.y - low.y));
    return ({ x, y }) => ({
      x: area.x + area.width / 2 + (x - (low.x + high.x) / 2) * scale,
      y: area.y + area.height / 2 + (y - (low.y + high.y) / 2) * (yIsUp ? -scale : scale),
    });
  }
}
