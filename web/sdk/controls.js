import { Touchscreen } from "./touchscreen.js";

/**
 * The ways to press one button.
 * @typedef {object} Button
 * @property {string[]} [keys] Values of KeyboardEvent.code, which names a place on any keyboard layout.
 * @property {number[]} [gamepad] Buttons of the standard gamepad.
 * @property {string} [touch] The label of a button on the screen.
 */

/** @type {Record<string, Button>} The stick's directions, as buttons. The space keeps their names apart from a game's own. */
const DIRECTIONS = {
  " up": { keys: ["ArrowUp", "KeyW"], gamepad: [12] },
  " down": { keys: ["ArrowDown", "KeyS"], gamepad: [13] },
  " left": { keys: ["ArrowLeft", "KeyA"], gamepad: [14] },
  " right": { keys: ["ArrowRight", "KeyD"], gamepad: [15] },
};
const DEAD_ZONE = 0.2;

/**
 * One stick and some buttons, from the keyboard, the touchscreen and gamepads at once.
 * @template {string} [Name=string]
 */
export class Controls {
  #names;
  #buttons;
  #touchscreen;
  #stop = new AbortController();
  /** @type {Set<string>} */
  #keys = new Set();
  /** @type {Set<string>} Buttons that went down since the last read, even if they are up again. */
  #taps = new Set();
  /** @type {Set<string>} */
  #padButtons = new Set();
  /** @type {"keyboard" | "touch" | "gamepad"} */
  #device = matchMedia("(pointer: coarse)").matches ? "touch" : "keyboard";

  /**
   * @param {HTMLElement} element Where touches count. It must be positioned, to hold the touch controls.
   * @param {Record<Name, Button>} buttons
   */
  constructor(element, buttons) {
    this.#names = /** @type {Name[]} */ (Object.keys(buttons));
    this.#buttons = Object.entries({ ...DIRECTIONS, ...buttons });
    const { signal } = this.#stop;
    const labels = this.#buttons.flatMap(([name, { touch }]) => (touch ? [{ name, label: touch }] : []));
    this.#touchscreen = new Touchscreen(element, labels, signal, (name) => {
      this.#setDevice("touch");
      if (name) this.#taps.add(name);
    });
    this.#setDevice(this.#device);
    addEventListener("keydown", (event) => this.#keyDown(event), { signal });
    addEventListener("keyup", (event) => this.#keyUp(event), { signal });
    // The page never hears of a release that happens while it has lost the focus.
    addEventListener("blur", () => this.#release(), { signal });
    document.addEventListener("visibilitychange", () => this.#release(), { signal });
    addEventListener("focusin", (event) => typing(event) && this.#release(), { signal });
  }

  /** What the player used last, for showing the right hints. */
  get device() {
    return this.#device;
  }

  /**
   * Returns what the player is doing. The stick (x, y) is at most 1 long, and y
   * grows downward. A button is `pressed` if it went down since the last read.
   */
  read() {
    const pad = this.#pollGamepads();
    const touch = this.#touchscreen;
    const down = new Set([...this.#taps, ...this.#padButtons, ...touch.held()]);
    for (const [name, { keys }] of this.#buttons) {
      if (keys?.some((code) => this.#keys.has(code))) down.add(name);
    }
    const x = Number(down.has(" right")) - Number(down.has(" left")) + pad.x + touch.stick.x;
    const y = Number(down.has(" down")) - Number(down.has(" up")) + pad.y + touch.stick.y;
    const length = Math.max(1, Math.hypot(x, y));
    /** @param {Set<string>} set */
    const flags = (set) =>
      /** @type {Record<Name, boolean>} */ (Object.fromEntries(this.#names.map((name) => [name, set.has(name)])));
    const state = { x: x / length, y: y / length, held: flags(down), pressed: flags(this.#taps) };
    this.#taps.clear();
    return state;
  }

  /** Stops listening, and removes the touch controls. */
  close() {
    this.#stop.abort();
    this.#release();
  }

  /** @param {KeyboardEvent} event */
  #keyDown(event) {
    if (typing(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    for (const [name, { keys }] of this.#buttons) {
      if (!keys?.includes(event.code)) continue;
      event.preventDefault();
      this.#setDevice("keyboard");
      this.#keys.add(event.code);
      if (!event.repeat) this.#taps.add(name);
    }
  }

  /** @param {KeyboardEvent} event */
  #keyUp(event) {
    if (this.#keys.has(event.code)) event.preventDefault(); // Otherwise Space would click a focused button.
    this.#keys.delete(event.code);
    if (event.key === "Meta") this.#keys.clear(); // macOS reports no releases while Meta is down.
  }

  #pollGamepads() {
    const stick = { x: 0, y: 0 };
    const before = this.#padButtons;
    this.#padButtons = new Set();
    for (const pad of document.hidden ? [] : gamepads()) {
      if (!pad) continue;
      const [x = 0, y = 0] = pad.axes;
      const length = Math.hypot(x, y);
      if (length > DEAD_ZONE) {
        const scale = (length - DEAD_ZONE) / (1 - DEAD_ZONE) / length;
        stick.x += x * scale;
        stick.y += y * scale;
      }
      for (const [name, { gamepad }] of this.#buttons) {
        if (!gamepad?.some((index) => pad.buttons[index]?.pressed)) continue;
        this.#padButtons.add(name);
        if (!before.has(name)) this.#taps.add(name);
      }
    }
    if (stick.x || stick.y || this.#padButtons.size) this.#setDevice("gamepad");
    return stick;
  }

  /** @param {"keyboard" | "touch" | "gamepad"} device */
  #setDevice(device) {
    this.#device = device;
    this.#touchscreen.show(device === "touch");
  }

  #release() {
    this.#keys.clear();
    this.#taps.clear();
    this.#touchscreen.release();
  }
}

/** @param {Event} event */
function typing(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  return target.isContentEditable || ["INPUT", "TEXTAREA", "SELECT"].includes(target.tagName);
}

function gamepads() {
  try {
    return navigator.getGamepads();
  } catch {
    return []; // Some browsers withhold them from plain HTTP, and from frames.
  }
}
