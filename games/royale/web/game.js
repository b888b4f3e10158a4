// Royale in the browser. The page gets only what the player could see, so it has nothing to hide.

import { Hud } from "./hud.js";
import { Minimap } from "./minimap.js";
import { Scene } from "./scene.js";
import { Sound } from "./sound.js";

export { choices } from "./skins.js";

/** @import { Level } from "../../../web/sdk/level.js" */
/** @import { Assets, Stage, Toolbar, View } from "../../../web/sdk/tickyard.js" */
/** @import { Royale } from "../royale.js" */

const MAP = "maps/island.tmx";
const FULL_STICK = 7;

const BUTTONS = {
  fire: { keys: ["Space"], mouse: [0], gamepad: [7], aim: true },
  swap: { keys: ["KeyE"], mouse: [2], gamepad: [2], touch: "Swap" },
};

/** @type {Toolbar} */
export const toolbar = {
  sound: true,
  hints: {
    keyboard: "WASD to run · mouse to aim and fire · walk up to a chest to open it",
    touch: "Left thumb runs · right thumb aims and fires",
    gamepad: "Left stick runs · right stick aims and fires",
  },
};

/** @type {Level} */
let level;

/**
 * The match waits for this.
 * @param {Assets} assets
 */
export async function load({ loadLevel }) {
  level = await loadLevel(MAP);
}

/**
 * @param {Stage<Royale>} stage
 * @returns {View}
 */
export function start({ match, element, Controls, signal, audio }) {
  const scene = new Scene(element, match, level);
  const minimap = new Minimap(level, scene.ground);
  const hud = new Hud(element, match, minimap.canvas);
  const sound = new Sound(audio);
  const controls = new Controls(element, BUTTONS, { aim: true });
  signal.addEventListener("abort", () => controls.close());
  let frame = match.confirmed();

  match.on("input", () => {
    const { x, y, held, pressed } = controls.read();
    const aim = Math.round((controls.aim().angle / Math.PI) * 128) & 255;
    match.setInput({ x: x * FULL_STICK, y: y * FULL_STICK, aim, fire: held.fire, swap: pressed.swap });
  });

  match.on("event", (event) => {
    // A shot shows as soon as it is predicted. What it did waits for the room.
    if (event.type === "shot" ? !event.first : event.status !== "confirmed") return;
    if (event.type === "eliminated") hud.announce(event.data);
    scene.show(event, frame);
    sound.play(event, scene.eye);
  });

  requestAnimationFrame(function paint(time) {
    if (signal.aborted) return;
    requestAnimationFrame(paint);
    frame = match.frame();
    scene.draw(frame, time / 1000);
    minimap.draw(frame.state.storm, scene.eye);
    controls.showTouchControls(!frame.finished[match.seat]);
    hud.draw(frame, scene.watched, controls.device);
  });

  return { project: (point) => scene.camera.project(point) };
}
