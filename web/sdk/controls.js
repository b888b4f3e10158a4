import { Aimer } from "./aim.js";
import { Mouse } from "./mouse.js";
import { warnOfUnknown } from "./options.js";
import { Touchscreen } from "./touchscreen.js";

/** @import { Aim, Point } from "./aim.js" */

/**
 * The ways to press one button.
 * @typedef {object} Button
 * @property {string[]} [keys] Values of KeyboardEvent.code, which names a place on any keyboard layout.
 * @property {number[]} [mouse] Values of MouseEvent.button: 0 is the left, and 2 the right.
 * @property {number[]} [gamepad] Buttons of the standard gamepad.
 * @property {string} [touch] The label of a button on the screen.
 * @property {boolean} [aim] Whether pushing the aiming stick most of the way holds it, as fire is held in a twin-stick game.
 */

/** @type {Record<string, Button>} The stick's directions, as buttons. The space keeps their names apart from a game's own. */
const DIRECTIONS = {
  " up": { keys: ["ArrowUp", "KeyW"], gamepad: [12] },
  " down": { keys: ["ArrowDown", "KeyS"], gamepad: [13] },
  " left": { keys: ["ArrowLeft", "KeyA"], gamepad: [14] },
  " right": { keys: ["ArrowRight", "KeyD"], gamepad: [15] },
};
const DEAD_ZONE = 0.2;
/** How far the aiming stick must be pushed to hold a button. Short of that, the player only aims. */
const FULL_PUSH = 0.7;
/** The button is held until the stick is back within this, so that a trembling thumb does not press it again and again. */
const EASED_PUSH = 0.6;

/**
 * A stick, some buttons and an aim, from the keyboard, the mouse, the touchscreen and gamepads at once.
 * @template {string} [Name=string]
 */
export class Controls {
  #element;
  #names;
  #buttons;
  #touchscreen;
  #mouse;
  /** It is null in a game that does not aim. */
  #aimer;
  #stop = new AbortController();
  /** @type {Set<string>} */
  #keys = new Set();
  /** @type {Set<string>} Buttons that went down since the last read, even if they are up again. */
  #taps = new Set();
  /** @type {Set<string>} */
  #padButtons = new Set();
  #wasFullPush = false;
  #showsTouchControls = true;
  /** @type {"keyboard" | "touch" | "gamepad"} */
  #device = matchMedia("(pointer: coarse)").matches ? "touch" : "keyboard";

  /**
   * @param {HTMLElement} element Where touches count. It must be positioned, to hold the touch controls.
   * @param {Record<Name, Button>} buttons
   * @param {object} [options]
   * @param {boolean} [options.aim] True lets the player aim: with the mouse, a gamepad's right stick or a second thumb.
   * @param {boolean} [options.pointerLock] True keeps the mouse within the element after a click on it, until Escape.
   */
  constructor(element, buttons, options = {}) {
    warnOfUnknown("new Controls()", options, ["aim", "pointerLock"]);
    const { aim = false, pointerLock = false } = options;
    this.#element = element;
    this.#names = /** @type {Name[]} */ (Object.keys(buttons));
    this.#buttons = Object.entries({ ...DIRECTIONS, ...buttons });
    for (const [name, button] of this.#buttons) {
      warnOfUnknown(`the button ${name}`, button, ["keys", "mouse", "gamepad", "touch", "aim"]);
      if (button.aim && !aim) console.warn(`Tickyard: no stick holds the button ${name}, since the controls were made without { aim: true }.`);
    }
    const { signal } = this.#stop;
    const labels = this.#buttons.flatMap(([name, { touch }]) => (touch ? [{ name, label: touch }] : []));
    this.#touchscreen = new Touchscreen(element, { buttons: labels, aim }, signal, (name) => this.#touched(name));
    const mouseButtons = this.#buttons.flatMap(([, { mouse }]) => mouse ?? []);
    this.#mouse = new Mouse(element, { buttons: mouseButtons, pointerLock }, signal, (button) => this.#clicked(button));
    this.#aimer = aim ? new Aimer(this.#mouse) : null;
    this.#setDevice(this.#device);
    if (aim) addEventListener("pointermove", (event) => event.pointerType === "mouse" && this.#setDevice("keyboard"), { signal });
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

  /** Whether the pointer is locked to the element. */
  get pointerLocked() {
    return this.#mouse.locked;
  }

  /**
   * Returns what the player is doing. The stick (x, y) is at most 1 long, and y
   * grows downward. A button is `pressed` if it went down since the last read.
   */
  read() {
    const pad = this.#pollGamepads();
    const thumb = this.#touchscreen.moveStick.value;
    const isFullPush = this.#followAimStick();
    const down = new Set([...this.#taps, ...this.#padButtons, ...this.#touchscreen.held()]);
    for (const [name, { keys, mouse, aim }] of this.#buttons) {
      if (keys?.some((code) => this.#keys.has(code))) down.add(name);
      if (mouse?.some((button) => this.#mouse.isDown(button))) down.add(name);
      if (aim && isFullPush) down.add(name);
    }
    const x = Number(down.has(" right")) - Number(down.has(" left")) + pad.x + thumb.x;
    const y = Number(down.has(" down")) - Number(down.has(" up")) + pad.y + thumb.y;
    const length = Math.max(1, Math.hypot(x, y));
    /** @param {Set<string>} set */
    const flags = (set) =>
      /** @type {Record<Name, boolean>} */ (Object.fromEntries(this.#names.map((name) => [name, set.has(name)])));
    const state = { x: x / length, y: y / length, held: flags(down), pressed: flags(this.#taps) };
    this.#taps.clear();
    return state;
  }

  /**
   * Returns where the player aims.
   * @param {Point} [from] Where their pawn is drawn, in CSS pixels from the element's top left. By default it is the centre.
   * @returns {Aim}
   * @throws {TypeError} If the controls were made without `aim`.
   */
  aim(from) {
    if (!this.#aimer) throw new TypeError("These controls do not aim. Make them with new Controls(element, buttons, { aim: true }).");
    return this.#aimer.read(this.#aimStick(), from ?? { x: this.#element.clientWidth / 2, y: this.#element.clientHeight / 2 });
  }

  /**
   * Hides the sticks and buttons of a touchscreen, as for a player who only watches, or shows them again.
   * @param {boolean} shown
   */
  showTouchControls(shown) {
    this.#showsTouchControls = shown;
    this.#setDevice(this.#device);
  }

  /** Stops listening, frees the pointer, and removes the touch controls. */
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

  /** @param {string} [name] A button's. */
  #touched(name) {
    this.#setDevice("touch");
    if (name) this.#taps.add(name);
    this.#followAimStick(); // A flick may be over before the next read.
  }

  /** @param {number} button */
  #clicked(button) {
    for (const [name, { mouse }] of this.#buttons) {
      if (!mouse?.includes(button)) continue;
      this.#setDevice("keyboard");
      this.#taps.add(name);
    }
  }

  /** Returns the second thumb and the gamepads' right sticks together. */
  #aimStick() {
    const pad = padStick(2);
    const thumb = this.#touchscreen.aimStick.value;
    if (pad.x || pad.y) this.#setDevice("gamepad");
    return { x: pad.x + thumb.x, y: pad.y + thumb.y };
  }

  /** Turns the aim with its stick, and returns whether that is pushed far enough to hold buttons. */
  #followAimStick() {
    if (!this.#aimer) return false;
    const stick = this.#aimStick();
    this.#aimer.push(stick);
    const isFullPush = Math.hypot(stick.x, stick.y) >= (this.#wasFullPush ? EASED_PUSH : FULL_PUSH);
    for (const [name, { aim }] of this.#buttons) {
      if (aim && isFullPush && !this.#wasFullPush) this.#taps.add(name);
    }
    this.#wasFullPush = isFullPush;
    return isFullPush;
  }

  #pollGamepads() {
    const stick = padStick(0);
    const before = this.#padButtons;
    this.#padButtons = new Set();
    for (const pad of gamepads()) {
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
    this.#touchscreen.show(device === "touch" && this.#showsTouchControls);
  }

  #release() {
    this.#keys.clear();
    this.#taps.clear();
    this.#touchscreen.release();
    this.#mouse.release();
  }
}

/**
 * Whether an event is in a field that takes text.
 * @param {Event} event
 */
export function typing(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  return target.isContentEditable || ["INPUT", "TEXTAREA", "SELECT"].includes(target.tagName);
}

/**
 * Returns one stick of all the gamepads together, without its dead zone.
 * @param {number} axis The first of its two.
 */
function padStick(axis) {
  const stick = { x: 0, y: 0 };
  for (const pad of gamepads()) {
    // Outside the standard mapping, the axes after the first two may be triggers, which rest at -1.
    if (axis > 0 && pad.mapping !== "standard") continue;
    const [x = 0, y = 0] = pad.axes.slice(axis);
    const length = Math.hypot(x, y);
    if (length <= DEAD_ZONE) continue;
    const scale = (length - DEAD_ZONE) / (1 - DEAD_ZONE) / length;
    stick.x += x * scale;
    stick.y += y * scale;
  }
  return stick;
}

/** @type {Set<string>} The connected gamepads whose first stick has been seen at its centre. They outlast a match's controls. */
let centredPads = new Set();

/** Returns the gamepads that count. Some mice and keyboards are listed as gamepads too, with axes that rest at an end. */
function gamepads() {
  if (document.hidden) return [];
  /** @param {Gamepad} pad */
  const keyOf = ({ index, id }) => `${index} ${id}`;
  /** @param {Gamepad} pad */
  const isCentred = ({ axes: [x = 0, y = 0] }) => Math.hypot(x, y) <= DEAD_ZONE;
  const pads = listedGamepads().filter((pad) => centredPads.has(keyOf(pad)) || isCentred(pad));
  centredPads = new Set(pads.map(keyOf));
  return pads;
}

function listedGamepads() {
  try {
    return navigator.getGamepads().filter((pad) => pad !== null);
  } catch {
    return []; // Some browsers withhold them from plain HTTP, and from frames.
  }
}
