import assert from "node:assert/strict";
import { test } from "node:test";
import { InsetCamera } from "../sdk/shapeinset.js";
import { STYLES, ShapePainter, outline } from "../sdk/shapepainter.js";
import { ShapeLister } from "../sdk/shapes.js";

const AREA = { x: 0, y: 0, width: 228, height: 128 };
const at = (x, y) => ({ x, y });
const shape = (kind, points, { radius = 0, direction = null } = {}) => ({ kind, points, radius, direction });

/** Returns the lines that a shape is stroked with, through a camera with y up and 10 pixels to a unit. */
function strokesOf(drawn) {
  const strokes = [];
  let path = [];
  const pen = {
    beginPath: () => (path = []),
    lineTo: (x, y) => path.push([Math.round(x), Math.round(y)]),
    stroke: () => strokes.push({ colour: pen.strokeStyle, path }),
    arc() {}, closePath() {}, fill() {}, setLineDash() {},
  };
  new ShapePainter(pen, ({ x, y }) => at(10 * x, 100 - 10 * y), AREA).draw(drawn);
  return strokes;
}

test("a capsule's outline keeps its radius from the segment, and goes round both ends", () => {
  const points = outline([at(0, 0), at(4, 0)], 1);
  for (const { x, y } of points) {
    const distance = Math.hypot(x - Math.max(0, Math.min(x, 4)), y);
    assert.ok(Math.abs(distance - 1) < 1e-9, `(${x}, ${y}) is ${distance} away`);
  }
  const across = points.map(({ x }) => x);
  assert.deepEqual([Math.min(...across), Math.max(...across)].map(Math.round), [-1, 5]);
});

test("each kind has a colour of its own", () => {
  const colours = Object.values(STYLES).map(({ colour }) => colour);
  assert.equal(new Set(colours).size, colours.length);
});

test("a one-way surface has an arrow toward the side that it blocks from, as the camera shows that side", () => {
  const [edge, arrow] = strokesOf(shape("one-way", [at(2, 3), at(6, 3)], { direction: at(0, 1) }));
  assert.deepEqual(edge, { colour: STYLES["one-way"].colour, path: [[20, 70], [60, 70]] });
  assert.deepEqual(arrow.path, [[40, 70], [40, 58]]);
});

test("a joint's anchors are linked until it breaks", () => {
  const ends = [at(1, 1), at(2, 1), at(7, 1), at(6, 1)];
  const isLinked = (kind) => strokesOf(shape(kind, ends)).some(({ path }) => String(path) === "20,90,60,90");
  assert.equal(isLinked("joint"), true);
  assert.equal(isLinked("broken joint"), false);
});

test("a piece is skipped only if all of it is out of sight", () => {
  assert.equal(strokesOf(shape("awake", [at(-9, 5)], { radius: 1 })).length, 0);
  assert.equal(strokesOf(shape("awake", [at(-0.5, 5)], { radius: 1 })).length, 1);
  assert.equal(strokesOf(shape("level", [at(-50, 5), at(50, 5)])).length, 1);
});

test("the inset takes in every shape, follows gravity, and does not narrow", () => {
  const camera = new InsetCamera();
  const ball = shape("awake", [at(19, 9)], { radius: 1 });
  assert.deepEqual(camera.fit([shape("level", [at(0, 0), at(20, 0)]), ball], AREA, true)(at(0, 0)), at(14, 114));
  assert.deepEqual(camera.fit([ball], AREA, false)(at(0, 0)), at(14, 14));
});

test("a bundle from before the view is refused with advice", async (t) => {
  const emptyModule = Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0);
  t.mock.method(globalThis, "fetch", async () => new Response(emptyModule));
  await assert.rejects(ShapeLister.load("http://localhost/bundles/old/"), { code: "wrong_build", message: /Build it again/ });
});
