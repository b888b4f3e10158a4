// Checks of how the SDK draws the sampler map, which is 20 by 12 cells of 16 pixels.

/** Returns the pixels of a canvas that a function has drawn the level on. */
async function drawLevel(width, height, draw) {
  const pen = new OffscreenCanvas(width, height).getContext("2d");
  pen.imageSmoothingEnabled = false;
  draw(await probe.match.loadLevel("maps/sampler.tmx"), pen);
  return pen.getImageData(0, 0, width, height).data;
}

/** Counts the pixels that differ by more than the rounding of tints and opacities. */
function countDifferences(drawn, wanted) {
  const pixels = new Set();
  drawn.forEach((channel, at) => {
    if (Math.abs(channel - wanted[at]) > 3) pixels.add(at >> 2);
  });
  return pixels.size;
}

globalThis.levelChecks = {
  /** Compares the level with a PNG of it, both seen through a camera. */
  async differences(base64, time, camera) {
    const picture = await createImageBitmap(await (await fetch(`data:image/png;base64,${base64}`)).blob());
    const [width, height] = camera ? [100, 100] : [320, 192];
    const wanted = await drawLevel(width, height, (_, pen) => {
      pen.setTransform(new DOMMatrix(camera));
      pen.drawImage(picture, 0, 0);
    });
    return countDifferences(wanted, await drawLevel(width, height, (level, pen) => {
      pen.setTransform(new DOMMatrix(camera).scale(16));
      level.draw(pen, { time });
    }));
  },

  /** Counts the pixels of the solid top row through which the background shows. */
  async seams(scale) {
    const pixels = await drawLevel(Math.floor(20 * scale), Math.floor(scale), (level, pen) => {
      pen.scale(scale, scale);
      level.draw(pen, { layers: ["ground"] });
    });
    return pixels.filter((channel, at) => at % 4 === 3 && channel < 255).length;
  },

  /** Compares the crates as a layer, and one by one. */
  async crateDifferences() {
    const asLayer = await drawLevel(320, 192, (level, pen) => {
      pen.scale(16, 16);
      level.draw(pen, { layers: ["crates"] });
    });
    return countDifferences(asLayer, await drawLevel(320, 192, (level, pen) => {
      pen.scale(16, 16);
      for (const crate of level.objects("crate")) level.drawObject(pen, crate);
    }));
  },

  /** Returns how many pixels the first flag moves when the camera moves by some. */
  async flagShift(cameraPixels) {
    const column = async (shift) => {
      const pixels = await drawLevel(320, 192, (level, pen) => {
        pen.setTransform(16, 0, 0, 16, shift, 0);
        level.draw(pen, { layers: ["flags"] });
      });
      return (pixels.findIndex((channel) => channel > 0) >> 2) % 320;
    };
    return (await column(cameraPixels)) - (await column(0));
  },
};
