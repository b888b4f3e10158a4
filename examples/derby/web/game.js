// Takes the controls, and has the race and the figures drawn.

import { Camera } from "./camera.js";
import { cartOf, drawCart, drawNames } from "./cart.js";
import { Course } from "./course.js";
import { Effects } from "./effects.js";
import { showHud } from "./hud.js";
import { drawSky } from "./sky.js";

/** @import { Stage, Toolbar, View } from "../../../web/sdk/tickyard.js" */
/** @import { Derby } from "../game.js" */

/** @type {Toolbar} */
export const toolbar = {
  hints: {
    keyboard: "→ drive · ← reverse · ↑ ↓ lean · Space boost · Jumps and flips fill the tank",
    gamepad: "Right to drive · Up and down to lean · A to boost",
    touch: "Drag right to drive, and up or down to lean",
  },
};

/**
 * Returns -1, 0 or 1 for an axis of the stick.
 * @param {number} axis
 */
const direction = (axis) => (Math.abs(axis) > 0.4 ? Math.sign(axis) : 0);

/**
 * @param {Stage<Derby>} stage
 * @returns {Promise<View | undefined>}
 */
export async function start({ match, element, Controls, signal }) {
  const course = new Course(await match.loadLevel("maps/course.tmx"));
  if (signal.aborted) return;
  const canvas = element.appendChild(Object.assign(document.createElement("canvas"), { className: "derby-scene" }));
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
  const camera = new Camera(course.bounds);
  const effects = new Effects(match);
  const updateHud = showHud(element, match, course);
  const controls = new Controls(element, { boost: { keys: ["Space"], gamepad: [0], touch: "Boost" } });
  signal.addEventListener("abort", () => controls.close());

  match.on("input", () => {
    const { x, y, held } = controls.read();
    match.setInput({ drive: direction(x), lean: direction(y), boost: held.boost });
  });

  requestAnimationFrame(function paint(time) {
    if (signal.aborted) return;
    requestAnimationFrame(paint);
    const { state, tick } = match.frame();
    const own = cartOf(state, match.seat);
    camera.follow(own, element, time);
    camera.fit(pen);
    drawSky(pen, camera);
    camera.transform(pen);
    course.drawBehind(pen, camera, state, own.racer.checkpoint);
    const rivals = match.roster.filter(({ seat }) => seat !== match.seat).map(({ seat, name }) => ({ ...cartOf(state, seat), name }));
    for (const cart of [...rivals, own]) drawCart(pen, cart, tick);
    drawNames(pen, own, rivals);
    course.drawInFront(pen, camera, tick);
    effects.draw(pen, state, tick);
    updateHud(state, tick);
  });

  return { project: (point) => camera.project(point) };
}
