/** @import { Layer, LevelObject, Outline, Pen, Properties, Vec } from "./level.js" */
/** @import { Color, LevelImage } from "./levelimage.js" */

/** @typedef {[x: number, y: number, width: number, height: number]} Box */

/**
 * @typedef {object} Tile
 * @property {number} image Its index, or -1.
 * @property {Box} source In the image's pixels.
 * @property {Box} box Where it is drawn, from its cell's corner.
 * @property {Box} turned The same, if it is flipped diagonally.
 * @property {[cell: number, milliseconds: number][]} [frames]
 */

/**
 * @typedef {Layer & {opacity: number, tint: Color, blendMode: string, offset: Vec, parallax: Vec, cells: number[],
 *   drawOrder: number[], image: number, repeatX: boolean, repeatY: boolean}} DescribedLayer
 */

/**
 * What a bundle says of a level. internal/files/tiled/compile writes it.
 * @typedef {{v: number, left: number, top: number, width: number, height: number, cellSize: Vec, pixelSize: Vec,
 *   renderOrder: string, background: string, parallaxOrigin: Vec, properties: Properties,
 *   images: {path: string, transparent: Color}[], tiles: Tile[], layers: DescribedLayer[], outlines: Outline[]}} Description
 */

/**
 * What all the tiles of one layer are drawn with.
 * @typedef {{pen: Pen, transform: DOMMatrix, tint: Color, time: number}} Brush
 */

/** @typedef {{left: number, top: number, right: number, bottom: number}} Area */

// A cell is a tile's index plus 1, followed by three bits of flips.
const FLIP_DIAGONAL = 1;
const FLIP_Y = 2;
const FLIP_X = 4;
const FLIP_BITS = 3;

/** @type {Color} */
const WHITE = [255, 255, 255, 255];

/** Draws a level's layers on a canvas, as Tiled does. It skips what is out of view. */
export class LevelPainter {
  #level;
  #images;
  /** How far any tile reaches beyond its cell. */
  #overhang = 0;

  /**
   * @param {Description} level
   * @param {(LevelImage | null)[]} images
   */
  constructor(level, images) {
    this.#level = level;
    this.#images = images;
    for (const [x, y, width, height] of level.tiles.flatMap(({ box, turned }) => [box, turned])) {
      this.#overhang = Math.max(this.#overhang, -x, -y, x + width - level.cellSize.x, y + height - level.cellSize.y);
    }
  }

  /**
   * @param {Pen} pen
   * @param {number} index
   * @param {number} time
   */
  drawLayer(pen, index, time) {
    const layer = this.#level.layers[index];
    const camera = pen.getTransform();
    const view = areaInView(pen, camera);
    const { parallaxOrigin } = this.#level;
    const shiftX = (1 - layer.parallax.x) * ((view.left + view.right) / 2 - parallaxOrigin.x);
    const shiftY = (1 - layer.parallax.y) * ((view.top + view.bottom) / 2 - parallaxOrigin.y);
    // The positions of objects already include the layer's offset.
    const offset = layer.kind === "objects" ? { x: 0, y: 0 } : layer.offset;
    const brush = { pen, transform: camera.translate(shiftX + offset.x, shiftY + offset.y), tint: layer.tint, time };

    pen.save();
    pen.globalAlpha *= (layer.opacity * layer.tint[3]) / 255;
    if (layer.blendMode !== "normal") {
      pen.globalCompositeOperation = /** @type {GlobalCompositeOperation} */ (layer.blendMode === "add" ? "lighter" : layer.blendMode);
    }
    if (layer.kind === "tiles") this.#drawCells(brush, layer);
    else if (layer.kind === "objects") this.#drawObjects(brush, layer);
    else this.#drawImage(brush, layer);
    pen.restore();
  }

  /**
   * @param {Pen} pen
   * @param {LevelObject} object
   * @param {number} time
   */
  drawObject(pen, object, time) {
    if (object.cell) this.#drawObject({ pen, transform: pen.getTransform(), tint: WHITE, time }, object);
  }

  /**
   * @param {Brush} brush
   * @param {DescribedLayer} layer
   */
  #drawCells(brush, { cells }) {
    const { left, top, width, height, cellSize, renderOrder } = this.#level;
    const view = areaInView(brush.pen, brush.transform, this.#overhang);
    const columns = range(Math.max(left, Math.floor(view.left / cellSize.x)), Math.min(left + width, view.right / cellSize.x));
    const rows = range(Math.max(top, Math.floor(view.top / cellSize.y)), Math.min(top + height, view.bottom / cellSize.y));
    if (renderOrder.startsWith("left")) columns.reverse();
    if (renderOrder.endsWith("up")) rows.reverse();
    for (const row of rows) {
      for (const column of columns) {
        const cell = cells[(row - top) * width + column - left];
        if (cell === 0) continue;
        const tile = this.#tile(cell);
        const box = cell & FLIP_DIAGONAL ? tile.turned : tile.box;
        this.#drawTile(brush, cell, [column * cellSize.x + box[0], row * cellSize.y + box[1], box[2], box[3]]);
      }
    }
  }

  /**
   * @param {Brush} brush
   * @param {DescribedLayer} layer
   */
  #drawObjects(brush, { objects, drawOrder }) {
    const view = areaInView(brush.pen, brush.transform);
    for (const index of drawOrder) {
      const { pos, size, visible } = objects[index];
      const distance = Math.max(view.left - pos.x, pos.x - view.right, view.top - pos.y, pos.y - view.bottom);
      if (visible && distance < (size.x + size.y) / 2) this.#drawObject(brush, objects[index]);
    }
  }

  /**
   * @param {Brush} brush
   * @param {LevelObject} object
   */
  #drawObject(brush, { cell, pos, size, angle, opacity }) {
    const transform = brush.transform.translate(pos.x, pos.y).rotate((angle * 180) / Math.PI);
    brush.pen.save();
    brush.pen.globalAlpha *= opacity;
    this.#drawTile({ ...brush, transform }, cell, [-size.x / 2, -size.y / 2, size.x, size.y]);
    brush.pen.restore();
  }

  /**
   * @param {Brush} brush
   * @param {DescribedLayer} layer
   */
  #drawImage({ pen, transform, tint }, { image, repeatX, repeatY }) {
    const picture = this.#images[image]?.tinted(tint);
    if (!picture) return;
    const inPixels = transform.scale(this.#level.pixelSize.x, this.#level.pixelSize.y);
    pen.setTransform(inPixels);
    if (!repeatX && !repeatY) {
      pen.drawImage(picture, 0, 0);
      return;
    }
    const view = areaInView(pen, inPixels);
    const [x, width] = repeatX ? [view.left, view.right - view.left] : [0, picture.width];
    const [y, height] = repeatY ? [view.top, view.bottom - view.top] : [0, picture.height];
    pen.fillStyle = /** @type {CanvasPattern} */ (pen.createPattern(picture, "repeat"));
    pen.fillRect(x, y, width, height);
  }

  /**
   * @param {Brush} brush
   * @param {number} cell
   * @param {Box} box
   */
  #drawTile({ pen, transform, tint, time }, cell, box) {
    const { image, source } = this.#frame(this.#tile(cell), time);
    const picture = this.#images[image]?.tinted(tint);
    if (!picture) return;
    pen.setTransform(...boxTransform(transform, box));
    if (cell & FLIP_X) pen.transform(-1, 0, 0, 1, 1, 0);
    if (cell & FLIP_Y) pen.transform(1, 0, 0, -1, 0, 1);
    if (cell & FLIP_DIAGONAL) pen.transform(0, 1, 1, 0, 0, 0);
    pen.drawImage(picture, ...source, 0, 0, 1, 1);
  }

  /** @param {number} cell */
  #tile(cell) {
    return this.#level.tiles[(cell >> FLIP_BITS) - 1];
  }

  /**
   * Returns the tile that an animation shows at a time.
   * @param {Tile} tile
   * @param {number} time
   */
  #frame(tile, time) {
    if (!tile.frames) return tile;
    let remaining = Math.max(0, time) % tile.frames.reduce((sum, [, milliseconds]) => sum + milliseconds, 0);
    for (const [cell, milliseconds] of tile.frames) {
      remaining -= milliseconds;
      if (remaining < 0) return this.#tile(cell);
    }
    return tile;
  }
}

/**
 * Returns the transform that takes the unit square to a box on the canvas. An upright box is
 * moved to whole pixels, or the background would show between tiles.
 * @param {DOMMatrix} transform
 * @param {Box} box
 * @returns {[number, number, number, number, number, number]}
 */
function boxTransform({ a, b, c, d, e, f }, [x, y, width, height]) {
  if (b !== 0 || c !== 0) return [a * width, b * width, c * height, d * height, a * x + c * y + e, b * x + d * y + f];
  const left = snap(a * x + e);
  const top = snap(d * y + f);
  return [snap(a * (x + width) + e) - left, 0, 0, snap(d * (y + height) + f) - top, left, top];
}

/**
 * Rounds to a whole pixel. Two tiles compute their shared edge with different float errors, and
 * an edge is often at exactly half a pixel, so the tie is moved off that value.
 * @param {number} pixels
 */
function snap(pixels) {
  return Math.floor(pixels + 0.5037);
}

/**
 * Returns the rectangle around all that a transform puts on the canvas.
 * @param {Pen} pen
 * @param {DOMMatrix} transform
 * @returns {Area}
 */
function areaInView({ canvas: { width, height } }, transform, margin = 0) {
  const inverse = transform.inverse();
  const corners = [[0, 0], [width, 0], [0, height], [width, height]].map(([x, y]) => inverse.transformPoint({ x, y }));
  const xs = corners.map(({ x }) => x);
  const ys = corners.map(({ y }) => y);
  return { left: Math.min(...xs) - margin, top: Math.min(...ys) - margin, right: Math.max(...xs) + margin, bottom: Math.max(...ys) + margin };
}

/**
 * Returns the integers from first up to, but not including, end.
 * @param {number} first
 * @param {number} end
 */
function range(first, end) {
  const numbers = [];
  for (let n = first; n < end; n++) numbers.push(n);
  return numbers;
}
