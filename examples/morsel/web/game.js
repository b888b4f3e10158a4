// Takes the controls, and has the scene and the figures drawn.

import { Camera } from "./camera.js";
import { showHud, UPGRADES } from "./hud.js";
import { Scene } from "./scene.js";
import { SKINS } from "./skins.js";

/** @import { Choices, Stage, Toolbar, View } from "../../../web/sdk/tickyard.js" */
/** @import { Morsel } from "../game.js" */

/** @type {Choices} */
export const choices = { skin: { label: "Skin", options: SKINS } };

/** @type {Toolbar} */
export const toolbar = {
  hints: {
    keyboard: "Arrows or WASD to move · Space to dash · Red names can swallow you",
    touch: "Drag to move · Red names can swallow you",
    gamepad: "Stick to move · A to dash · Red names can swallow you",
  },
};

/**
 * @param {Stage<Morsel>} stage
 * @returns {View}
 */
export function start({ match, element, Controls, signal }) {
  const camera = new Camera();
  const scene = new Scene(element.appendChild(Object.assign(document.createElement("canvas"), { className: "morsel-scene" })), match);
  const controls = new Controls(element, Object.fromEntries([
    ["dash", { keys: ["Space"], gamepad: [0], touch: "Dash" }],
    ...UPGRADES.map((name, kind) => [name, { keys: [`Digit${kind + 1}`], gamepad: [kind + 1] }]),
  ]));
  const updateHud = showHud(element, match);
  signal.addEventListener("abort", () => controls.close());

  match.on("input", () => {
    const { x, y, pressed } = controls.read();
    match.setInput({ x: x * 7, y: y * 7, dash: pressed.dash });
    UPGRADES.forEach((name, kind) => pressed[name] && match.command("upgrade", { kind }));
  });

  requestAnimationFrame(function paint(time) {
    if (signal.aborted) return;
    requestAnimationFrame(paint);
    const frame = match.frame();
    camera.follow(frame.state.bodies[match.seat], element, time);
    scene.draw(frame, camera);
    updateHud(controls.device);
  });

  return { project: (point) => camera.project(point) };
}
