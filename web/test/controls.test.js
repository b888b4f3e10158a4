import assert from "node:assert/strict";
import { test } from "node:test";

import { Controls } from "../sdk/tickyard.js";

const element = () =>
  Object.assign(new EventTarget(), {
    style: {},
    append() {},
    remove() {},
    setAttribute() {},
    closest: () => null,
    getBoundingClientRect: () => ({ left: 0, top: 0 }),
  });

function setUp() {
  const [window, stage] = [element(), element()];
  const pad = { axes: [0, 0], buttons: [{ pressed: false }] };
  Object.assign(globalThis, {
    addEventListener: window.addEventListener.bind(window),
    matchMedia: () => ({ matches: false }),
    document: Object.assign(element(), { createElement: element }),
  });
  Object.defineProperty(globalThis, "navigator", { value: { getGamepads: () => [null, pad] }, configurable: true });
  const controls = new Controls(stage, { kick: { keys: ["Space"], gamepad: [0], touch: "Kick" } });
  const fire = (type, fields, target = window) => target.dispatchEvent(Object.assign(new Event(type), fields));
  return { controls, fire, pad, window, stage };
}

const state = (x, y, held = false, pressed = held) => ({ x, y, held: { kick: held }, pressed: { kick: pressed } });

test("a tap between two reads counts once", () => {
  const { controls, fire } = setUp();
  for (const code of ["Space", "KeyA"]) for (const type of ["keydown", "keyup"]) fire(type, { code });
  assert.deepEqual([controls.read(), controls.read()], [state(-1, 0, true), state(0, 0)]);
});

test("a held key is pressed once, however it repeats", () => {
  const { controls, fire } = setUp();
  fire("keydown", { code: "Space" });
  assert.deepEqual(controls.read(), state(0, 0, true));
  fire("keydown", { code: "Space", repeat: true });
  assert.deepEqual(controls.read(), state(0, 0, true, false));
});

test("a diagonal is no faster", () => {
  const { controls, fire } = setUp();
  for (const code of ["ArrowRight", "KeyD", "KeyS"]) fire("keydown", { code });
  assert.deepEqual(controls.read(), state(1 / Math.SQRT2, 1 / Math.SQRT2));
});

for (const type of ["blur", "visibilitychange"]) {
  test(`nothing stays down after ${type}`, () => {
    const { controls, fire, window, stage } = setUp();
    fire("keydown", { code: "ArrowUp" });
    fire("pointerdown", { pointerId: 1, clientX: 0, clientY: 0 }, stage);
    fire("pointermove", { pointerId: 1, clientX: 500, clientY: 0 });
    assert.deepEqual(controls.read(), state(1 / Math.SQRT2, -1 / Math.SQRT2));
    fire(type, {}, type === "blur" ? window : document);
    assert.deepEqual(controls.read(), state(0, 0));
  });
}

test("shortcuts and typing are left to the browser", () => {
  const { controls, fire, window } = setUp();
  fire("keydown", { code: "KeyD", ctrlKey: true });
  window.tagName = "INPUT";
  fire("keydown", { code: "Space" });
  assert.deepEqual(controls.read(), state(0, 0));
});

test("a gamepad has a dead zone, presses once, and is ignored in a hidden tab", () => {
  const { controls, pad } = setUp();
  pad.axes = [0.1, -0.1];
  assert.deepEqual(controls.read(), state(0, 0));
  pad.axes = [0, 1];
  pad.buttons[0].pressed = true;
  assert.deepEqual([controls.read(), controls.read()], [state(0, 1, true), state(0, 1, true, false)]);
  assert.equal(controls.device, "gamepad");
  document.hidden = true;
  assert.deepEqual(controls.read(), state(0, 0));
});
