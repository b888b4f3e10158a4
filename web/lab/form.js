// The controls of index.html. Each has the name of its setting.

import { byId } from "../lobby/page.js";
import { percentage } from "../lobby/query.js";
import { write } from "./instruments.js";
import { EVERYBODY, NOBODY } from "./masker.js";
import { PRESETS, RANGES, parseSetting } from "./settings.js";

/** @import { Run } from "./run.js" */
/** @import { Name, Settings } from "./settings.js" */

/** @type {Record<string, string>} */
const NOTES = {
  "real": "Predicts at once, and reconciles: it rewinds to the ghost and replays its inputs.",
  "no-reconcile": "Predicts, and never corrects its pawn, which drifts from the server's.",
  "no-predict": "Draws the newest snapshot, so each input shows a round trip late.",
  "per-key": "The server answers for each input by itself.",
  "high-water": "One answer stands for every input before it, even those that were lost.",
};

const form = /** @type {HTMLFormElement} */ (byId("settings"));

/** @param {string} name */
const field = (name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));

/**
 * @param {string[]} games
 * @param {{changed: (changes: Partial<Settings>) => void, preset: (changes: Partial<Settings>) => void}} listener
 */
export function offerSettings(games, listener) {
  field("game").replaceChildren(...games.map((game) => new Option(game)));
  byId("presets").replaceChildren(...Object.entries(PRESETS).map(([name, preset]) => {
    const button = Object.assign(document.createElement("button"), { type: "button", value: name, textContent: name });
    button.addEventListener("click", () => listener.preset(preset));
    return button;
  }));
  form.addEventListener("submit", (event) => event.preventDefault());
  // Options that are half typed make no sense, so they count only once they have been entered.
  field("options").addEventListener("change", () => listener.changed({ options: field("options").value.trim() }));
  form.addEventListener("input", ({ target }) => {
    const input = /** @type {HTMLInputElement} */ (target);
    if (input === field("options")) return;
    const name = /** @type {Name} */ (input.name);
    let value;
    try {
      value = parseSetting(name, input.value);
    } catch (error) {
      input.setCustomValidity(/** @type {Error} */ (error).message);
      if (input.value) input.reportValidity();
      return;
    }
    input.setCustomValidity("");
    listener.changed({ [name]: value });
  });
  form.inert = false;
}

/**
 * @param {Settings} settings
 * @param {number} [seats] The game's, once it has loaded.
 */
export function showSettings(settings, seats) {
  if (seats) field("players").max = String(seats);
  for (const [name, value] of /** @type {[Name, string | number][]} */ (Object.entries(settings))) {
    const input = field(name);
    if (!input) continue;
    if (input.type === "range") {
      input.max = String(Math.max(Number(input.max), Number(value))); // a URL may ask for more than a slider offers
      input.ariaValueText = spell(name, Number(value));
      write(`${name}-value`, input.ariaValueText);
    }
    if (input.value !== String(value)) input.value = String(value);
  }
  field("seed").setCustomValidity("");
  write("mode-note", NOTES[settings.mode]);
  write("acks-note", NOTES[settings.acks]);
  write("shown-name", settings.mode === "no-predict" ? "Drawn, unpredicted" : "Predicted");
  for (const button of byId("presets").querySelectorAll("button")) {
    const preset = /** @type {[Name, unknown][]} */ (Object.entries(PRESETS[button.value]));
    button.ariaPressed = String(preset.every(([name, value]) => settings[name] === value));
  }
  document.body.dataset.driver = settings.driver;
}

/**
 * Says what is wrong with a run's options, or else which the game has.
 * @param {Run} run
 */
export function showOptionsNote({ game, optionsProblem }) {
  const layout = "fields" in game.frame ? game.frame.fields.find(({ name }) => name === "options") : undefined;
  const names = layout && "fields" in layout ? layout.fields.map(({ name }) => name).join(", ") : "";
  const offer = names ? `The game has ${names}.` : "The game has no options.";
  const note = optionsProblem ? `${optionsProblem}. This run has the game's defaults.` : offer;
  const isNew = note !== byId("options-note").textContent;
  write("options-note", note);
  // This runs on every frame, and must not keep the user from scrolling away.
  if (optionsProblem && isNew) byId("options-note").scrollIntoView({ block: "nearest" });
  field("options").ariaInvalid = String(optionsProblem !== "");
}

/**
 * Lists whose view of a game with secrets can be shown. A value is empty for the first player's screen.
 * @param {{secrets?: boolean}} game
 * @param {number} players
 * @param {number | null} chosen
 */
export function offerViewers({ secrets }, players, chosen) {
  byId("secrets").hidden = !secrets;
  const select = /** @type {HTMLSelectElement} */ (byId("viewer"));
  select.replaceChildren(
    new Option("Player 1's screen", ""),
    new Option("The truth", String(EVERYBODY)),
    new Option("What is public", String(NOBODY)),
    ...Array.from({ length: players }, (_, seat) => new Option(`What player ${seat + 1} is sent`, String(seat))),
  );
  select.value = String(chosen ?? "");
}

/** @type {(name: Name, value: number) => string} */
function spell(name, value) {
  if (name === "bandwidth") return value ? `${value} B/tick` : "no limit";
  if (RANGES[name]?.unit === "ms") return `${name === "jitter" ? "±" : ""}${value} ms`;
  return RANGES[name]?.unit === "share" ? percentage(value) : String(value);
}
