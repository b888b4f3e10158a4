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
    contains: () => true,
    clientWidth: 800,
    clientHeight: 400,
    getBoundingClientRect: () => ({ left: 0, top: 0, right: 800, bottom: 400, width: 800 }),
  });

function setUp(kick = {}, options = {}) {
  const [window, stage] = [element(), element()];
  const pad = { axes: [0, 0], mapping: "standard", buttons: [{ pressed: false }] };
  Object.assign(globalThis, {
    addEventListener: window.addEventListener.bind(window),
    matchMedia: () => ({ matches: false }),
    document: Object.assign(element(), { createElement: element }),
  });
  Object.defineProperty(globalThis, "navigator", { value: { getGamepads: () => [null, pad] }, configurable: true });
  const controls = new Controls(stage, { kick: { keys: ["Space"], gamepad: [0], touch: "Kick", ...kick } }, options);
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

test("a device is ignored until its axes have been centred, and again once another takes its place", () => {
  const { controls, pad } = setUp();
  Object.assign(pad, { id: "a mouse", axes: [-1, -1], buttons: [{ pressed: true }] });
  assert.deepEqual([controls.read(), controls.device], [state(0, 0), "keyboard"]);
  Object.assign(pad, { axes: [0, 0], buttons: [] });
  controls.read();
  pad.axes = [-1, 0];
  assert.deepEqual(controls.read(), state(-1, 0));
  assert.deepEqual(new Controls(element(), { kick: {} }).read(), state(-1, 0), "a stick that is held into the next match counts");
  pad.id = "a keyboard";
  assert.deepEqual(controls.read(), state(0, 0));
});

const mouse = (clientX, clientY, more) => ({ pointerType: "mouse", clientX, clientY, movementX: 0, movementY: 0, button: -1, buttons: 0, ...more });
const finger = (pointerId, clientX, clientY) => ({ pointerType: "touch", pointerId, clientX, clientY });
const direction = ({ x, y, strength }) => [x, y, strength];

test("the mouse aims from the pawn, or from the centre", () => {
  const { controls, fire } = setUp({}, { aim: true });
  assert.deepEqual(direction(controls.aim()), [1, 0, 0]);
  fire("pointermove", mouse(400, 300, { movementX: 3, movementY: 4 }));
  assert.deepEqual(controls.aim(), { x: 0, y: 1, angle: Math.PI / 2, strength: 1, cursor: { x: 400, y: 300 }, movement: { x: 3, y: 4 } });
  assert.deepEqual(direction(controls.aim({ x: 700, y: 300 })), [-1, 0, 1]);
  assert.deepEqual(direction(controls.aim({ x: 400, y: 300 })), [-1, 0, 1], "a cursor on the pawn keeps the direction");
  assert.deepEqual(controls.aim().movement, { x: 0, y: 0 });
});

test("a mouse button is held, also while another is down, and a short click counts", () => {
  const { controls, fire, stage } = setUp({ mouse: [2] });
  fire("pointerdown", mouse(0, 0, { button: 0, buttons: 1 }), stage);
  assert.deepEqual(controls.read(), state(0, 0));
  fire("pointermove", mouse(0, 0, { button: 2, buttons: 3 }));
  assert.deepEqual([controls.read(), controls.read()], [state(0, 0, true), state(0, 0, true, false)]);
  fire("pointerup", mouse(0, 0, { button: 2 }));
  assert.deepEqual(controls.read(), state(0, 0));
  fire("pointerdown", mouse(0, 0, { button: 2, buttons: 2 }), stage);
  fire("pointerup", mouse(0, 0, { button: 2 }));
  assert.deepEqual([controls.read(), controls.read()], [state(0, 0, true), state(0, 0)]);
  assert.equal(stage.dispatchEvent(new Event("contextmenu", { cancelable: true })), false, "the browser's menu is held back");
});

test("a click on a button over the game is not the game's", () => {
  const { controls, fire, stage } = setUp({ mouse: [0] });
  stage.closest = () => ({});
  fire("pointerdown", mouse(0, 0, { button: 0, buttons: 1 }), stage);
  assert.deepEqual(controls.read(), state(0, 0));
});

test("the right stick aims, fires when it is pushed far, and keeps its direction when it is let go", () => {
  const { controls, fire, pad } = setUp({ aim: true }, { aim: true });
  fire("pointermove", mouse(0, 200));
  pad.axes = [0, 0, 0, -0.6];
  assert.deepEqual(controls.read(), state(0, 0));
  assert.equal(controls.aim().angle, -Math.PI / 2);
  pad.axes = [0, 0, 0, -1];
  assert.deepEqual([controls.read(), controls.read()], [state(0, 0, true), state(0, 0, true, false)]);
  pad.axes = [0, 0, 0.1, 0];
  assert.deepEqual([direction(controls.aim()), controls.aim().cursor, controls.device], [[0, -1, 0], null, "gamepad"]);
  fire("pointermove", mouse(1, 200));
  assert.deepEqual(direction(controls.aim()), [-1, 0, 1], "the mouse takes over when it moves");
});

test("the triggers of a gamepad with no standard mapping do not aim", () => {
  const { controls, pad } = setUp({ aim: true }, { aim: true });
  Object.assign(pad, { mapping: "", axes: [0, 0, -1, 0] });
  assert.deepEqual([controls.read(), controls.aim().strength], [state(0, 0), 0]);
});

test("one thumb moves while the other aims, whichever came down first", () => {
  const { controls, fire, stage } = setUp({ aim: true }, { aim: true });
  fire("pointerdown", finger(1, 600, 300), stage);
  fire("pointerdown", finger(2, 100, 300), stage);
  fire("pointermove", finger(1, 300, 300)); // It strays into the other half.
  fire("pointermove", finger(2, 100, 200));
  assert.deepEqual([controls.read(), direction(controls.aim())], [state(0, -1, true), [-1, 0, 1]]);
  fire("pointerup", finger(1));
  assert.deepEqual([controls.read(), direction(controls.aim())], [state(0, -1), [-1, 0, 0]]);
});

test("a flick of the thumb between two reads fires once, in its direction", () => {
  const { controls, fire, stage } = setUp({ aim: true }, { aim: true });
  fire("pointerdown", finger(1, 600, 200), stage);
  fire("pointermove", finger(1, 600, 300));
  fire("pointerup", finger(1));
  assert.deepEqual([controls.read(), direction(controls.aim()), controls.read()], [state(0, 0, true), [0, 1, 0], state(0, 0)]);
});

test("a game that does not aim moves with a thumb anywhere, and is told why it cannot ask", () => {
  const { controls, fire, stage } = setUp();
  fire("pointerdown", finger(1, 600, 200), stage);
  fire("pointermove", finger(1, 700, 200));
  assert.deepEqual(controls.read(), state(1, 0));
  assert.throws(() => controls.aim(), /\{ aim: true \}/);
});

test("under pointer lock the cursor stays within the element, and typing frees it", () => {
  const { controls, fire, stage, window } = setUp({}, { aim: true, pointerLock: true });
  stage.requestPointerLock = () => (document.pointerLockElement = stage);
  document.exitPointerLock = () => (document.pointerLockElement = null);
  fire("pointerdown", mouse(700, 100, { button: 0, buttons: 1 }), stage);
  fire("pointermove", mouse(700, 100, { movementX: 500, movementY: 20 }));
  const { cursor, movement } = controls.aim();
  assert.deepEqual([controls.pointerLocked, cursor, movement], [true, { x: 800, y: 120 }, { x: 500, y: 20 }]);
  window.tagName = "INPUT";
  fire("focusin");
  assert.equal(controls.pointerLocked, false);
});

test("a browser that refuses pointer lock still aims and fires", async () => {
  const { controls, fire, stage } = setUp({ mouse: [0] }, { aim: true, pointerLock: true });
  stage.requestPointerLock = () => Promise.reject(new Error("too soon after Escape"));
  fire("pointerdown", mouse(400, 0, { button: 0, buttons: 1 }), stage);
  await new Promise(setImmediate);
  assert.deepEqual([controls.read(), direction(controls.aim())], [state(0, 0, true), [0, -1, 1]]);
});

test("a mouse that aims becomes the device, and one that only moves does not", () => {
  for (const [options, want] of [[{ aim: true }, "keyboard"], [{}, "touch"]]) {
    const { controls, fire, stage } = setUp({}, options);
    fire("pointerdown", finger(1, 600, 200), stage);
    fire("pointerup", finger(1));
    fire("pointermove", mouse(10, 10, { movementX: 1 }));
    assert.equal(controls.device, want);
  }
});

test("a finger on a list over the game holds no stick", () => {
  const { controls, fire, stage } = setUp();
  stage.closest = (selector) => (selector.includes("select") ? {} : null);
  fire("pointerdown", finger(1, 100, 200), stage);
  fire("pointermove", finger(1, 200, 200));
  assert.deepEqual(controls.read(), state(0, 0));
});

test("a pointer lock that is granted after the controls have closed is given back", async () => {
  const { controls, fire, stage } = setUp({}, { aim: true, pointerLock: true });
  stage.requestPointerLock = () => new Promise(setImmediate).then(() => (document.pointerLockElement = stage));
  document.exitPointerLock = () => (document.pointerLockElement = null);
  fire("pointerdown", mouse(0, 0, { button: 0, buttons: 1 }), stage);
  controls.close();
  await new Promise(setImmediate);
  assert.equal(document.pointerLockElement, null);
});

test("a stick that trembles at the edge of a full push presses once", () => {
  const { controls, pad } = setUp({ aim: true }, { aim: true });
  const reads = [0.77, 0.75, 0.77, 0.5].map((push) => {
    pad.axes = [0, 0, push, 0];
    return controls.read();
  });
  assert.deepEqual(reads, [state(0, 0, true), state(0, 0, true, false), state(0, 0, true, false), state(0, 0)]);
});

test("an author is told of a button that needs an aim which the controls lack", (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  setUp({ aim: true }, { aim: true });
  setUp({ aim: true });
  assert.equal(warn.mock.callCount(), 1);
  assert.match(warn.mock.calls[0].arguments[0], /kick.*\{ aim: true \}/);
});

test("touch controls that a game has hidden stay hidden under a finger", () => {
  const { stage, fire } = setUp();
  let layer;
  stage.append = (child) => (layer = child);
  const controls = new Controls(stage, {});
  controls.showTouchControls(false);
  fire("pointerdown", finger(1, 100, 100), stage);
  assert.equal(layer.style.display, "none");
  controls.showTouchControls(true);
  assert.equal(layer.style.display, "");
});
