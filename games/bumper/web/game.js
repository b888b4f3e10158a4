// Bumper in the browser. The lobby calls start when a match begins.

import { Hud } from "./hud.js";
import { MOODS } from "./icons.js";
import { Scene } from "./scene.js";
import { Sound } from "./sound.js";
import { FULL_STICK, TEAMS, sideOf } from "./state.js";

/** @import { Stage, Toolbar } from "../../../web/sdk/tickyard.js" */
/** @import { Bumper, Vec } from "../bumper.js" */

/** @type {Record<string, {keys: string[], gamepad?: number[], touch?: string}>} */
const BUTTONS = {
  kick: { keys: ["Space", "KeyX"], gamepad: [0, 7], touch: "Kick" },
  cheer0: { keys: ["Digit1"], gamepad: [2] },
  cheer1: { keys: ["Digit2"], gamepad: [3] },
  cheer2: { keys: ["Digit3"], gamepad: [1] },
  cheer3: { keys: ["Digit4"], gamepad: [4] },
};

/** @type {Toolbar} */
export const toolbar = {
  sound: true,
  hints: {
    keyboard: "Arrows or WASD to move · Space to kick · 1 to 4 to cheer",
    touch: "Drag to move · tap Kick to kick",
    gamepad: "Stick to move · A to kick",
  },
};

export const teamNames = TEAMS.map(({ name }) => name);

const seconds = () => performance.now() / 1000;

/** @param {Stage<Bumper>} stage */
export function start({ match, element, Controls, signal, audio }) {
  const scene = new Scene(element, match, signal);
  const controls = new Controls(element, BUTTONS);
  const sound = new Sound(audio);
  const hud = new Hud(element, match, sound);
  let frame = match.confirmed();
  signal.addEventListener("abort", () => controls.close());

  match.on("input", () => {
    const { pressed, ...stick } = controls.read();
    const { x, y } = scene.camera.toPitch(stick);
    match.setInput({ x: x * FULL_STICK, y: y * FULL_STICK, kick: pressed.kick });
    for (const mood of MOODS.keys()) if (pressed[`cheer${mood}`]) match.command("cheer", { mood });
  });

  match.on("event", (event) => {
    // Small things show the moment they are predicted. A goal is too big to take back.
    if (event.type === "goal" ? event.status !== "confirmed" : !event.first) return;
    if (event.type === "goal") hud.scored(event.data);
    scene.show(event, frame, seconds());
    sound.play(event, sideOf(frame.seats[match.seat]));
  });

  requestAnimationFrame(function draw() {
    if (signal.aborted) return;
    requestAnimationFrame(draw);
    frame = match.frame();
    scene.draw(frame, seconds());
    hud.draw(frame, match.confirmed().state, controls.device, seconds());
  });

  return { project: (/** @type {Vec} */ point) => scene.camera.project(point) };
}
