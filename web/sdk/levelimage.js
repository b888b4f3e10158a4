/** @typedef {[red: number, green: number, blue: number, alpha: number]} Color Each from 0 to 255. */
/** @typedef {HTMLImageElement | HTMLCanvasElement} Picture */

/**
 * @param {Blob} content
 * @param {string} path
 * @param {Color} transparent A colour to leave out, unless its alpha is 0.
 */
export async function loadImage(content, path, transparent) {
  const image = new Image();
  image.src = URL.createObjectURL(content);
  try {
    await image.decode();
  } catch {
    throw new Error(`${path} is not an image that this browser can read`);
  } finally {
    URL.revokeObjectURL(image.src);
  }
  if (transparent[3] === 0) return new LevelImage(image);
  return new LevelImage(mapPixels(image, (pixels, at) => {
    if (pixels[at] === transparent[0] && pixels[at + 1] === transparent[1] && pixels[at + 2] === transparent[2]) pixels[at + 3] = 0;
  }));
}

/** An image, with a copy for each tint that a layer gives it. */
export class LevelImage {
  /** @type {Map<string, Picture>} */
  #tinted = new Map();

  /** @param {Picture} plain */
  constructor(plain) {
    this.plain = plain;
  }

  /** @param {Color} tint Its alpha is not used. */
  tinted([red, green, blue]) {
    if (red === 255 && green === 255 && blue === 255) return this.plain;
    const key = `${red} ${green} ${blue}`;
    const picture = this.#tinted.get(key) ?? mapPixels(this.plain, (pixels, at) => {
      pixels[at] *= red / 255;
      pixels[at + 1] *= green / 255;
      pixels[at + 2] *= blue / 255;
    });
    this.#tinted.set(key, picture);
    return picture;
  }
}

/**
 * Returns a copy of a picture with each pixel changed.
 * @param {Picture} picture
 * @param {(pixels: Uint8ClampedArray, at: number) => void} change
 */
function mapPixels(picture, change) {
  const { width, height } = picture;
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.drawImage(picture, 0, 0);
  const copy = pen.getImageData(0, 0, width, height);
  for (let at = 0; at < copy.data.length; at += 4) change(copy.data, at);
  pen.putImageData(copy, 0, 0);
  return canvas;
}
