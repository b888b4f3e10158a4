// Brawl in the browser. The lobby calls start when a match begins.

import { Cues } from "./cues.js";
import { footwork } from "./footwork.js";
import { Hud } from "./hud.js";
import { Scene } from "./scene.js";
import { Sound } from "./sound.js";

/** @import { Stage, Toolbar } from "../../../web/sdk/tickyard.js" */
/** @import { Brawl, Vec } from "../brawl.js" */
/** @import { Cue } from "./cues.js" */

const BUTTONS = {
  jump: { keys: ["Space", "KeyZ", "KeyK"], gamepad: [0], touch: "Jump" },
  use: { keys: ["KeyX", "KeyJ"], gamepad: [2, 1, 7], touch: "Throw" },
  zap: { keys: ["KeyC", "KeyL"], gamepad: [3, 5], touch: "Zap" },
};

/** @type {Toolbar} */
export const toolbar = {
  sound: true,
  hints: {
    keyboard: "Arrows or WASD to run and aim · Space to jump · X or J to grab and throw · C or L to zap · Down to drop",
    touch: "Drag to run, aim and drop · Throw also grabs",
    gamepad: "Stick to run, aim and drop · A to jump · X to grab and throw · Y to zap",
  },
};

// How far the stick must lean. Up and down need more, so that a running thumb does not drop through a shelf.
const RUN = 0.3;
const AIM = 0.6;

/** @type {(lean: number, least: number) => number} */
const key = (lean, least) => (Math.abs(lean) < least ? 0 : Math.sign(lean));

/** @param {Stage<Brawl>} stage */
export function start({ match, element, Controls, signal, audio }) {
  const scene = new Scene(element, match, signal);
  const controls = new Controls(element, BUTTONS);
  const sound = new Sound(audio);
  const hud = new Hud(element, match);
  let frame = match.confirmed();
  signal.addEventListener("abort", () => controls.close());

  match.on("input", () => {
    const { x, y, held, pressed } = controls.read();
    match.setInput({ x: key(x, RUN), y: key(-y, AIM), jump: held.jump, use: pressed.use, zap: pressed.zap });
  });

  /** @param {Cue} event */
  function present(event) {
    if (event.type === "knockedOut") hud.knockedOut(event.data, frame.tick);
    scene.show(event, frame);
    sound.play(event, frame.state, match.seat);
  }
  const cues = new Cues();
  match.on("event", (event) => cues.hear(event));

  requestAnimationFrame(function draw() {
    if (signal.aborted) return;
    requestAnimationFrame(draw);
    const before = frame;
    frame = match.frame();
    for (const event of [...cues.due(frame), ...footwork(before, frame)]) present(event);
    scene.draw(frame);
    hud.draw(frame, match.confirmed().state);
  });

  return { project: (/** @type {Vec} */ point) => scene.camera.project(point) };
}
