// A level from the Tiled editor, as a page sees it. Only a game that calls match.loadLevel downloads this.

import { explain, TickyardError } from "./error.js";
import { loadImage } from "./levelimage.js";
import { LevelPainter } from "./levelpainter.js";
import { GIVE_UP_AFTER } from "./protocol.js";

/** @import { Description } from "./levelpainter.js" */

/** @typedef {{x: number, y: number}} Vec */
/** @typedef {Record<string, boolean | number | string>} Properties */
/** @typedef {CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D} Pen */

/**
 * An object, placed as it is for the rules.
 * @typedef {object} LevelObject
 * @property {number} id
 * @property {string} name
 * @property {string} class
 * @property {Properties} properties
 * @property {"rectangle" | "ellipse" | "capsule" | "point" | "polygon" | "polyline"} shape
 * @property {Vec} pos Its centre, unless it is a polygon or a polyline.
 * @property {Vec} size
 * @property {number} angle In radians.
 * @property {Vec[]} points The corners of a polygon or a polyline.
 * @property {number} cell Not 0 if it is a tile object.
 * @property {string} text
 * @property {boolean} visible
 * @property {number} opacity
 */

/**
 * @typedef {object} Layer
 * @property {"tiles" | "objects" | "image"} kind
 * @property {string} name
 * @property {string} class
 * @property {Properties} properties
 * @property {boolean} visible
 * @property {LevelObject[]} objects
 */

/** @typedef {{points: Vec[], closed: boolean, oneWay: boolean, tag: number}} Outline */

const FORMAT = 1;

/**
 * @param {string} bundle Its URL, which ends in a slash.
 * @param {string} name
 */
export async function loadLevel(bundle, name) {
  try {
    const file = await download(bundle, `${name}.json`);
    if (!file) throw new TickyardError("load_failed", `The game has no level named "${name}". Use the name that its rules give to level.Load.`);
    /** @type {Description} */
    const description = JSON.parse(await file.text());
    if (description.v !== FORMAT) throw new Error(`it is of format ${description.v}, and this SDK reads format ${FORMAT}`);

    const images = await Promise.all(description.images.map(async ({ path, transparent }) => {
      const content = await download(bundle, path);
      if (content) return loadImage(content, path, transparent);
      console.warn(`The level ${name} is drawn without ${path}. Put that image in a folder that the rules embed.`);
      return null;
    }));
    return new Level(description, new LevelPainter(description, images));
  } catch (error) {
    throw explain(error, "load_failed", `The level ${name} did not load`);
  }
}

/**
 * Returns a file of the bundle's levels, or null if there is no such file.
 * @param {string} bundle
 * @param {string} path
 */
async function download(bundle, path) {
  const url = new URL(`levels/${path.split("/").map(encodeURIComponent).join("/")}`, bundle);
  const response = await fetch(url, { signal: AbortSignal.timeout(GIVE_UP_AFTER) });
  if (response.status === 404) return null;
  if (!response.ok) throw new Error(`status ${response.status} from ${url}`);
  return response.blob();
}

/** A map. Its lengths are in the units of the rules, with Y pointing down. */
export class Level {
  /** @readonly The rectangle of its cells. */ bounds;
  /** @readonly */ cellSize;
  /** @readonly The map's background, as a CSS colour. */ background;
  /** @readonly */ properties;
  /** @readonly @type {Layer[]} From the back, including those in groups. */ layers;
  /** @readonly All that is solid. */ outlines;

  #painter;

  /**
   * @param {Description} description
   * @param {LevelPainter} painter
   */
  constructor(description, painter) {
    const { left, top, width, height, cellSize } = description;
    this.bounds = { x: left * cellSize.x, y: top * cellSize.y, width: width * cellSize.x, height: height * cellSize.y };
    this.cellSize = cellSize;
    this.background = description.background;
    this.properties = description.properties;
    this.layers = description.layers;
    this.outlines = description.outlines;
    this.#painter = painter;
  }

  /**
   * Returns the first object with a name.
   * @param {string} name
   * @throws {RangeError} If the level has none.
   */
  object(name) {
    const found = this.layers.flatMap((layer) => layer.objects).find((object) => object.name === name);
    if (!found) throw new RangeError(`The level has no object named "${name}".`);
    return found;
  }

  /**
   * Returns the objects of a class, in the order in which the rules get them.
   * @param {string} className
   */
  objects(className) {
    return this.layers.flatMap((layer) => layer.objects.filter((object) => object.class === className));
  }

  /**
   * Draws tiles, tile objects and image layers. The pen's transform must take units to pixels.
   * @param {Pen} pen
   * @param {object} [options]
   * @param {string[]} [options.layers] The names of those to draw, even if they are hidden. By default, all that are visible.
   * @param {number} [options.time] In milliseconds, for animated tiles.
   * @throws {RangeError} If the level has no such layer.
   */
  draw(pen, { layers, time = performance.now() } = {}) {
    const unknown = layers?.find((name) => !this.layers.some((layer) => layer.name === name));
    if (unknown !== undefined) throw new RangeError(`The level has no layer named "${unknown}".`);
    this.layers.forEach((layer, index) => {
      if (layers ? layers.includes(layer.name) : layer.visible) this.#painter.drawLayer(pen, index, time);
    });
  }

  /**
   * Draws one tile object. To draw it where a body is, pass `{ ...object, pos, angle }`.
   * @param {Pen} pen
   * @param {LevelObject} object
   * @param {number} [time] In milliseconds, for an animated tile.
   */
  drawObject(pen, object, time = performance.now()) {
    this.#painter.drawObject(pen, object, time);
  }
}
