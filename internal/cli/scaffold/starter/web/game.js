// Takes the controls and draws the game. The lobby and the lab call start for each match.

/** @import { Frame, Stage, Toolbar } from "../../../../../web/sdk/tickyard.js" */
/** @import { Starter, Vec } from "../game.js" */

const COLOURS = ["#38bdf8", "#ff6b6b", "#5eeaa0", "#c084fc", "#fb923c", "#f9a8d4"];
const GOLD = "#ffd447";
const VIEW = 21; // how much of the world fits across the element

/** @type {Toolbar} */
export const toolbar = {
  hints: {
    keyboard: "Arrows or WASD to move, Space to dash",
    touch: "Drag to move",
    gamepad: "Stick to move, A to dash",
  },
};

/** @param {Stage<Starter>} stage */
export function start({ match, element, Controls, signal }) {
  const canvas = element.appendChild(document.createElement("canvas"));
  canvas.style.cssText = "position: absolute; width: 100%; height: 100%";
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

  const controls = new Controls(element, { dash: { keys: ["Space"], gamepad: [0], touch: "Dash" } });
  signal.addEventListener("abort", () => controls.close());
  match.on("input", () => {
    const { x, y, pressed } = controls.read();
    match.setInput({ x: x * 7, y: y * 7, dash: pressed.dash });
  });

  /** @type {{words: string, seat: number, tick: number}[]} */
  let popups = [];
  match.on("event", ({ type, data, first, status, tick }) => {
    // A coin shows the moment it is predicted. A fall waits until the server agrees.
    if (type === "grabbed" && first) popups.push({ words: `+${data.worth}`, seat: data.seat, tick });
    if (type === "fell" && status === "confirmed") popups.push({ words: "Oops!", seat: data.seat, tick });
    popups = popups.slice(-16);
  });

  const scale = () => Math.min(element.clientWidth, element.clientHeight) / VIEW;
  /** @param {Vec} point */
  const project = ({ x, y }) => ({ x: element.clientWidth / 2 + x * scale(), y: element.clientHeight / 2 + y * scale() });

  /** @type {(at: Vec, radius: number, colour: string) => void} */
  function disc(at, radius, colour) {
    const { x, y } = project(at);
    pen.fillStyle = colour;
    pen.beginPath();
    pen.arc(x, y, radius * scale(), 0, 2 * Math.PI);
    pen.fill();
  }

  /** @type {(words: string, at: Vec, size: number, colour: string) => void} */
  function write(words, at, size, colour) {
    const { x, y } = project(at);
    Object.assign(pen, { font: `bold ${size * scale()}px system-ui`, fillStyle: colour, textAlign: "center", textBaseline: "middle" });
    pen.fillText(words, x, y);
  }

  /** @param {Frame<Starter>} frame */
  function draw({ state, tick }) {
    disc({ x: 0, y: 0 }, state.floor + 0.12, "#ff6b6b");
    disc({ x: 0, y: 0 }, state.floor, "#1d2850");
    write(`${Math.ceil(state.clock / match.tickRate)}`, { x: 0, y: 0 }, 3, "#2c3a70");
    state.coins.forEach((coin) => disc(coin, 0.3, GOLD));
    for (const { seat, name } of match.roster) {
      const { pos, radius } = state.players[seat];
      if (radius === 0) continue; // their body is not there yet
      if (seat === match.seat) disc(pos, radius + 0.14, state.recharge[seat] ? "#5b678f" : "#fff");
      disc(pos, radius, COLOURS[seat % COLOURS.length]);
      write(`${state.score[seat]}`, pos, 0.6, "#0b1020");
      write(seat === match.seat && !match.watching ? "You" : `\u2068${name}\u2069`, { x: pos.x, y: pos.y + 1.05 }, 0.5, "#a3aed0");
    }
    for (const popup of popups) {
      const age = (tick - popup.tick) / match.tickRate;
      const { x, y } = state.players[popup.seat].pos;
      if (age >= 0 && age < 0.7) write(popup.words, { x, y: y - 1 - age }, 0.7, GOLD);
    }
  }

  requestAnimationFrame(function paint() {
    if (signal.aborted) return;
    requestAnimationFrame(paint);
    canvas.width = element.clientWidth * devicePixelRatio; // which also clears it
    canvas.height = element.clientHeight * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    draw(match.frame());
  });

  return { project };
}
