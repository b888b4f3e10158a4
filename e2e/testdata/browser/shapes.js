// Reads the debug view's canvas, and compares it with where the game's own camera puts things.

globalThis.shapeChecks = {
  get canvas() {
    return document.querySelector("canvas.tickyard-shapes");
  },

  get legend() {
    return this.canvas?.getAttribute("aria-label") ?? "";
  },

  /** Whether a kind's colour is within two pixels of a point on the screen. */
  async isDrawn(kind, { x, y }) {
    const { STYLES } = await import("/sdk/shapepainter.js");
    const wanted = STYLES[kind].colour.match(/\w\w/g).map((digits) => parseInt(digits, 16));
    const { data } = this.canvas.getContext("2d").getImageData(Math.round(x) - 2, Math.round(y) - 2, 5, 5);
    for (let at = 0; at < data.length; at += 4) {
      if (wanted.every((value, channel) => Math.abs(data[at + channel] - value) < 30)) return true;
    }
    return false;
  },

  /** Returns what is missing from the picture of a still moment of bumper. */
  async missingFromBumper(match) {
    const { Camera } = await import(`${match.bundle}camera.js`);
    const { state, seats } = match.frame();
    const camera = new Camera(state.pitch, this.canvas.clientWidth, this.canvas.clientHeight, seats[match.seat].team);
    const bodies = [state.ball, ...state.players].filter(({ radius }) => radius > 0);
    return this.missing(camera, [
      { kinds: ["level"], x: 0, y: state.pitch.half.y },
      ...bodies.map(({ pos, radius }) => ({ kinds: ["awake", "sleeping"], x: pos.x, y: pos.y - radius })),
    ]);
  },

  /** Returns what is missing from the picture of a still moment of brawl, whose y points up. */
  async missingFromBrawl(match) {
    const { Camera } = await import(`${match.bundle}camera.js`);
    const { pos, size } = match.frame().state.bodies[match.seat];
    const camera = new Camera(this.canvas.clientWidth, this.canvas.clientHeight);
    camera.follow(pos);
    return this.missing(camera, [
      { kinds: ["level"], x: 0, y: 0 },
      { kinds: ["awake", "sleeping"], x: pos.x, y: pos.y + size.y / 2 },
    ]);
  },

  async missing(camera, marks) {
    const missing = [];
    for (const { kinds, x, y } of marks) {
      const found = await Promise.all(kinds.map((kind) => this.isDrawn(kind, camera.project({ x, y }))));
      if (!found.includes(true)) missing.push(`${kinds.join(" or ")} at (${x}, ${y})`);
    }
    return missing;
  },
};
