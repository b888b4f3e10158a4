// Finds a match, gives it the controls, and has PixiJS draw its frames.

import { Client, Controls, type Match } from "@tickyard/sdk";
import { Application } from "pixi.js";
import type { Bumper } from "./bumper.js";
import { Scene } from "./scene.js";

const GATEWAY = import.meta.env.VITE_GATEWAY ?? "http://localhost:8080";
const QUEUE = import.meta.env.VITE_QUEUE ?? "bumper";
const FULL_STICK = 7;

const element = document.querySelector("main")!;
const caption = document.querySelector("p")!;
const controls = new Controls(element, { kick: { keys: ["Space"], gamepad: [0], touch: "Kick" } });
const app = new Application();

function play(match: Match<Bumper>) {
  const scene = app.stage.addChild(new Scene(match.frame().state, match.seat));

  match.on("input", () => {
    const { x, y, pressed } = controls.read();
    match.setInput({ x: x * FULL_STICK, y: y * FULL_STICK, kick: pressed.kick });
  });

  match.on("event", ({ type, data, first }) => {
    if (type === "kick" && first) scene.kicked(data.seat);
  });

  function draw() {
    scene.show(match.frame(), app.screen);
    // A predicted goal may be taken back, so the score is the room's.
    const [blue, red] = match.confirmed().state.score;
    caption.textContent = `Blue ${blue} : ${red} Red · arrows and Space · ${match.stats().link}`;
  }
  app.ticker.add(draw);

  match.on("end", () => {
    app.ticker.remove(draw);
    scene.destroy({ children: true });
  });
}

async function main() {
  await app.init({ resizeTo: element, backgroundAlpha: 0, antialias: true, resolution: devicePixelRatio, autoDensity: true });
  element.prepend(app.canvas);

  const client = new Client<Bumper>({ url: GATEWAY, remember: true });
  client.on("status", (status) => (caption.textContent = status));
  client.on("error", (error) => (caption.textContent = error.message));
  client.on("match", play);
  client.on("result", () => client.queue(QUEUE));
  client.queue(QUEUE);
  Object.assign(globalThis, { tickyard: client }); // for the console: try tickyard.match.stats()
}

main();
