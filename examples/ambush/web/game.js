// Takes the controls and draws ambush. The page gets only the player's view, so it has nothing to hide.

import { drawBuildings, drawStreets } from "./town.js";

/** @import { Frame, Stage, Toolbar, View } from "../../../web/sdk/tickyard.js" */
/** @import { Ambush, Vec } from "../game.js" */

const SCREEN = { x: 30, y: 20 }; // as in rules/sight.go
const [OWN, ALLY, ENEMY, FLASH] = ["#ffd447", "#38bdf8", "#ff6b6b", "#fff3c4"];
const EFFECT_TIME = 250; // ms

/** @type {Toolbar} */
export const toolbar = {
  hints: {
    keyboard: "WASD to run · click or Space to fire · E for a mine",
    touch: "Drag to run and aim",
    gamepad: "Stick to run and aim · A to fire · B for a mine",
  },
};

/**
 * @param {Stage<Ambush>} stage
 * @returns {View}
 */
export function start({ match, element, Controls, signal }) {
  const canvas = element.appendChild(document.createElement("canvas"));
  canvas.style.cssText = "position: absolute; width: 100%; height: 100%; background: #0b1020; cursor: crosshair";
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const caption = element.appendChild(document.createElement("p"));
  caption.style.cssText = "position: absolute; bottom: 32px; width: 100%; text-align: center; font-size: 14px; pointer-events: none";

  let eye = { x: 0, y: 0 };
  const scale = () => Math.min(element.clientWidth / SCREEN.x, element.clientHeight / SCREEN.y);
  /** @param {Vec} point */
  const project = ({ x, y }) => ({ x: element.clientWidth / 2 + (x - eye.x) * scale(), y: element.clientHeight / 2 + (y - eye.y) * scale() });

  const controls = new Controls(element, {
    fire: { keys: ["Space"], gamepad: [0], touch: "Fire" },
    mine: { keys: ["KeyE"], gamepad: [1], touch: "Mine" },
  });
  signal.addEventListener("abort", () => controls.close());
  let aim = 0;
  let mouse = { used: false, down: false };
  for (const type of /** @type {const} */ (["pointermove", "pointerdown", "pointerup"])) {
    canvas.addEventListener(type, ({ pointerType, offsetX, offsetY, buttons }) => {
      if (pointerType !== "mouse") return;
      aim = Math.atan2(offsetY - element.clientHeight / 2, offsetX - element.clientWidth / 2);
      mouse = { used: true, down: buttons === 1 };
    });
  }
  match.on("input", () => {
    const { x, y, held, pressed } = controls.read();
    if (!mouse.used && (x || y)) aim = Math.atan2(y, x);
    match.setInput({ x, y, aim: Math.round((aim / Math.PI) * 128) & 255, fire: held.fire || mouse.down, mine: pressed.mine });
  });

  /** @type {{from: Vec, to: Vec, width: number, at: number}[]} */
  let flashes = [];
  match.on("event", ({ type, data, first, status }) => {
    const at = performance.now();
    if (type === "shot" && first) flashes.push({ from: data.from, to: along(data.from, (data.aim / 128) * Math.PI, data.length), width: 0.1, at });
    if (type === "exploded" && first) flashes.push({ from: data.at, to: data.at, width: 3, at });
    if (type === "killed" && status === "confirmed") flashes.push({ from: data.at, to: data.at, width: 1.8, at });
    flashes = flashes.slice(-64);
  });

  /** @type {(from: Vec, to: Vec, width: number, colour: string) => void} */
  function stroke(from, to, width, colour) {
    Object.assign(pen, { lineWidth: width, lineCap: "round", strokeStyle: colour });
    pen.beginPath();
    pen.moveTo(from.x, from.y);
    pen.lineTo(to.x + 1e-3, to.y);
    pen.stroke();
  }

  /** @type {(frame: Frame<Ambush>, friendly: boolean) => void} */
  function drawSoldiers({ state, seats }, friendly) {
    state.bodies.forEach(({ pos, radius }, seat) => {
      if (radius === 0 || (seats[seat].team === seats[match.seat].team) !== friendly) return;
      const colour = seat === match.seat ? OWN : friendly ? ALLY : ENEMY;
      stroke(pos, along(pos, state.soldiers[seat].aim, 0.9), 0.2, colour);
      stroke(pos, pos, 2 * radius, colour);
      for (let i = 0; i < state.soldiers[seat].health; i++) {
        const pip = { x: pos.x + (i - 1) * 0.35, y: pos.y - 0.9 };
        stroke(pip, pip, 0.25, colour);
      }
    });
  }

  /** @param {Frame<Ambush>} frame */
  function draw(frame) {
    const { state, options } = frame;
    drawStreets(pen, options.blocks);
    for (const mine of state.mines) if (mine.alive) stroke(mine.pos, mine.pos, 0.5, "#c084fc");
    drawSoldiers(frame, false);
    // The lab and a replay can show the truth, and then the shadows hide nothing.
    const seesAll = state.bodies.every((_, seat) => frame.sees("bodies", seat));
    drawBuildings(pen, eye, options.blocks, seesAll ? 0.5 : 1);
    drawSoldiers(frame, true);
    for (const { from, to, width, at } of flashes) {
      pen.globalAlpha = Math.max(0, 1 - (performance.now() - at) / EFFECT_TIME);
      stroke(from, to, width, FLASH);
    }
  }

  /** @param {Frame<Ambush>} frame */
  function describe(frame) {
    const { state, options, tick } = frame;
    if (tick < 0) return `This match is shown late, and starts in ${Math.ceil(-tick / match.tickRate)} s`;
    // A player who is hidden has no body either, but is not dead.
    if (!frame.sees("bodies", match.seat)) return "This player is out of your sight";
    if (state.bodies[match.seat].radius === 0) return "Down, and back in a moment";
    const left = Math.max(0, options.seconds - Math.floor(tick / match.tickRate));
    return `Kills: ${state.kills[match.seat]} · ${left} s left`;
  }

  requestAnimationFrame(function paint() {
    if (signal.aborted) return;
    requestAnimationFrame(paint);
    const frame = match.frame();
    const own = frame.state.bodies[match.seat];
    if (own.radius > 0) eye = own.pos;
    canvas.width = element.clientWidth * devicePixelRatio; // which also clears it
    canvas.height = element.clientHeight * devicePixelRatio;
    const origin = project({ x: 0, y: 0 });
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.transform(scale(), 0, 0, scale(), origin.x, origin.y);
    pen.rect(eye.x - SCREEN.x / 2, eye.y - SCREEN.y / 2, SCREEN.x, SCREEN.y);
    pen.clip();
    draw(frame);
    caption.textContent = describe(frame);
  });

  return { project };
}

/** @type {(from: Vec, angle: number, length: number) => Vec} */
const along = ({ x, y }, angle, length) => ({ x: x + Math.cos(angle) * length, y: y + Math.sin(angle) * length });
