// Checks of how the SDK draws the sampler map, whose cells are 16 pixels wide.

/** Returns the pixels of a drawing of the whole level. */
async function drawLevel(scale, options) {
  const level = await probe.match.loadLevel("maps/sampler.tmx");
  const pen = new OffscreenCanvas(Math.floor(level.bounds.width * scale), Math.floor(level.bounds.height * scale)).getContext("2d");
  pen.imageSmoothingEnabled = false;
  pen.scale(scale, scale);
  level.draw(pen, options);
  return pen.getImageData(0, 0, pen.canvas.width, pen.canvas.height);
}

globalThis.levelChecks = {
  /** Counts the pixels that differ from a PNG by more than the rounding of tints and opacities. */
  async differences(base64, time) {
    const drawn = await drawLevel(16, { time });
    const pen = new OffscreenCanvas(drawn.width, drawn.height).getContext("2d");
    pen.drawImage(await createImageBitmap(await (await fetch(`data:image/png;base64,${base64}`)).blob()), 0, 0);
    const wanted = pen.getImageData(0, 0, drawn.width, drawn.height).data;
    const pixels = new Set();
    drawn.data.forEach((channel, at) => {
      if (Math.abs(channel - wanted[at]) > 3) pixels.add(at >> 2);
    });
    return pixels.size;
  },

  /** Counts the pixels of the solid top row through which the background shows. */
  async seams(scale) {
    const { data, width } = await drawLevel(scale, { layers: ["ground"] });
    return data.slice(0, 4 * width * Math.floor(scale)).filter((channel, at) => at % 4 === 3 && channel < 255).length;
  },
};
