// The mute button and the key hint of a game that exports `toolbar`. No other game downloads this.
// Styles are set through the CSSOM, which a strict content security policy allows.

import { MatchAudio } from "./audio.js";
import { typing } from "./controls.js";

/** @import { Controls } from "./controls.js" */
/** @import { GameModule } from "./gamemodule.js" */
/** @import { Stage, Toolbar } from "./tickyard.js" */

/** How long the hint shows by itself, in ms. */
const HINT_TIME = 9000;

const SPEAKER = "M3 9.5v5h3.5L11 19V5L6.5 9.5z";
const ICONS = {
  sound: `${SPEAKER}M15 9a4.5 4.5 0 0 1 0 6M18 6a8.5 8.5 0 0 1 0 12`,
  muted: `${SPEAKER}M15.5 9l6 6m0-6-6 6`,
  help: "M8 8.5a4 4 0 1 1 6 3.5c-1.3.8-2 1.5-2 3M12 19.5v.01",
};

/**
 * Starts a game, and lays its toolbar over it.
 * @param {GameModule["start"]} start
 * @param {Toolbar} toolbar
 * @param {Stage} stage
 * @param {boolean} driven Whether a person has the controls. Nobody else needs a hint.
 */
export async function startWithToolbar(start, { sound, hints }, stage, driven) {
  const { match, element, signal } = stage;
  // Safari's Lockdown Mode has no Web Audio.
  const audio = sound && typeof AudioContext === "function" ? new MatchAudio(match.game, signal) : undefined;

  /** @type {Pick<Controls<string>, "device">} The game's own, once it has made them. */
  let controls = { device: "keyboard" };
  const ObservedControls = new Proxy(stage.Controls, {
    construct(target, parameters, subclass) {
      controls = Reflect.construct(target, parameters, subclass);
      return controls;
    },
  });
  const view = await start({ ...stage, Controls: ObservedControls, audio: audio?.context });
  if (signal.aborted) return view;

  const bar = element.appendChild(document.createElement("div"));
  bar.className = "tickyard-toolbar";
  Object.assign(bar.style, {
    position: "absolute", top: "calc(max(8px, env(safe-area-inset-top)) + 42px)", left: "max(8px, env(safe-area-inset-left))", display: "flex", gap: "6px",
  });
  if (audio) addMuteButton(bar, audio, signal);
  if (hints && driven) addHint(bar, stage, () => hints[controls.device] ?? "");
  return view;
}

/**
 * @param {HTMLElement} bar
 * @param {MatchAudio} audio
 * @param {AbortSignal} signal
 */
function addMuteButton(bar, audio, signal) {
  const button = addButton(bar, "Mute", "M", signal);
  const draw = () => {
    button.setAttribute("aria-pressed", String(audio.muted));
    drawIcon(button, audio.muted ? ICONS.muted : ICONS.sound);
  };
  button.addEventListener("click", () => {
    audio.toggle();
    draw();
  });
  draw();
}

/**
 * Adds the hint, and a button that shows and hides it. The hint keeps to the bottom edge, below the thumbs' controls.
 * @param {HTMLElement} bar
 * @param {Stage} stage
 * @param {() => string} text The hint for the device that the player used last.
 */
function addHint(bar, { match, element, signal }, text) {
  const hint = element.appendChild(document.createElement("p"));
  hint.className = "hint";
  Object.assign(hint.style, {
    position: "absolute", bottom: "env(safe-area-inset-bottom)", left: "50%", translate: "-50%", boxSizing: "border-box",
    width: "max-content", maxWidth: "100%", margin: "0", padding: "3px 12px", borderRadius: "10px 10px 0 0",
    background: "#0b1020e6", color: "#f3f6ff", font: "clamp(12px, 1.9vmin, 15px)/1.4 system-ui, sans-serif", textAlign: "center",
    textWrap: "balance", pointerEvents: "none",
  });
  const button = addButton(bar, "Controls", "H", signal);
  drawIcon(button, ICONS.help);

  let wanted = true;
  const draw = () => {
    const words = wanted ? text() : "";
    if (hint.hidden === !words && hint.textContent === words) return; // Each change costs a layout.
    hint.textContent = words;
    hint.hidden = !words;
    button.setAttribute("aria-pressed", String(!hint.hidden));
  };
  const timer = setTimeout(() => (wanted = false), HINT_TIME);
  button.addEventListener("click", () => {
    clearTimeout(timer);
    wanted = !wanted;
    draw();
  });
  signal.addEventListener("abort", () => clearTimeout(timer));
  signal.addEventListener("abort", match.on("input", draw));
  draw();
}

/**
 * @param {HTMLElement} bar
 * @param {string} label
 * @param {string} letter The key that presses the button, unless the game's controls have taken it.
 * @param {AbortSignal} signal
 */
function addButton(bar, label, letter, signal) {
  const button = bar.appendChild(document.createElement("button"));
  button.type = "button";
  button.title = `${label} (${letter})`;
  button.setAttribute("aria-label", label);
  Object.assign(button.style, {
    display: "grid", placeItems: "center", width: "36px", height: "36px", minHeight: "0", padding: "0",
    border: "1px solid #ffffff1f", borderRadius: "12px", background: "#0b1020d9", cursor: "pointer",
  });
  // A clicked button would keep the focus, and the game's Space would press it again.
  button.addEventListener("mousedown", (event) => event.preventDefault());
  addEventListener("keydown", (event) => {
    const taken = event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || typing(event);
    if (event.code === `Key${letter}` && !event.repeat && !taken) button.click();
  }, { signal });
  return button;
}

/**
 * @param {HTMLElement} button
 * @param {string} path One of ICONS.
 */
function drawIcon(button, path) {
  const line = makeSVG("path", { d: path, fill: "none", stroke: "#fff", "stroke-width": "2", "stroke-linecap": "round", "stroke-linejoin": "round" });
  const icon = makeSVG("svg", { width: "20", height: "20", viewBox: "0 0 24 24", "pointer-events": "none" });
  icon.append(line);
  button.replaceChildren(icon);
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
function makeSVG(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}
