// Styles are set through the CSSOM, which a strict content security policy allows.

// Sizes are in CSS pixels. REACH is from the stick's centre to full speed.
const REACH = 44;
const DEAD_ZONE = 5;
const BUTTON = 84;
const MARGIN = 24;

/** A stick that appears under the thumb, and round buttons at the bottom right. */
export class Touchscreen {
  /** At most 1 long. */
  stick = { x: 0, y: 0 };

  #layer = document.createElement("div");
  #base = disc(2 * REACH + 24, 0.08);
  #knob = disc(52, 0.3);
  /** @type {{pointer: number, x: number, y: number} | null} The stick's centre, in the layer. */
  #grip = null;
  /** @type {Map<number, {name: string, face: HTMLElement}>} The buttons that are down, by pointer. */
  #fingers = new Map();

  /**
   * @param {HTMLElement} element
   * @param {{name: string, label: string}[]} buttons
   * @param {AbortSignal} signal Removes it.
   * @param {(button?: string) => void} touched
   */
  constructor(element, buttons, signal, touched) {
    Object.assign(this.#layer.style, { position: "absolute", inset: "0", pointerEvents: "none", overflow: "hidden" });
    Object.assign(this.#knob.style, { left: "50%", top: "50%", margin: "-26px" });
    this.#base.append(this.#knob);
    const faces = buttons.map(({ name, label }, place) => ({ name, face: buttonFace(label, place) }));
    this.#layer.append(this.#base, ...faces.map(({ face }) => face));
    this.#drawStick();
    element.append(this.#layer);
    element.style.touchAction = "none";
    signal.addEventListener("abort", () => this.#layer.remove());

    element.addEventListener("pointerdown", (event) => {
      const target = /** @type {HTMLElement} */ (event.target);
      const button = faces.find(({ face }) => face === target);
      if (event.pointerType === "mouse" || target.closest("button, a, input")) return;
      touched(button?.name);
      if (button) {
        this.#fingers.set(event.pointerId, button);
        button.face.style.scale = "0.9";
      } else {
        this.#grip ??= { pointer: event.pointerId, ...this.#positionOf(event) };
      }
      this.#drawStick();
    }, { signal });
    element.addEventListener("contextmenu", (event) => this.#grip && event.preventDefault(), { signal });
    addEventListener("pointermove", (event) => this.#move(event), { signal });
    addEventListener("pointerup", (event) => this.#lift(event.pointerId), { signal });
    addEventListener("pointercancel", (event) => this.#lift(event.pointerId), { signal });
  }

  /** Returns the names of the buttons that are down. */
  held() {
    return [...this.#fingers.values()].map(({ name }) => name);
  }

  /** @param {boolean} shown */
  show(shown) {
    this.#layer.style.display = shown ? "" : "none";
  }

  release() {
    for (const pointer of this.#fingers.keys()) this.#lift(pointer);
    if (this.#grip) this.#lift(this.#grip.pointer);
  }

  /** @param {PointerEvent} event */
  #positionOf({ clientX, clientY }) {
    const { left, top } = this.#layer.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const grip = this.#grip;
    if (grip?.pointer !== event.pointerId) return;
    const finger = this.#positionOf(event);
    const [x, y] = [finger.x - grip.x, finger.y - grip.y];
    const length = Math.hypot(x, y);
    const scale = length < DEAD_ZONE ? 0 : 1 / Math.max(length, REACH);
    this.stick = { x: x * scale, y: y * scale };
    // The centre trails a thumb that goes too far, so that turning back is quick.
    if (length > REACH) [grip.x, grip.y] = [finger.x - this.stick.x * REACH, finger.y - this.stick.y * REACH];
    this.#drawStick();
  }

  /** @param {number} pointer */
  #lift(pointer) {
    const button = this.#fingers.get(pointer);
    if (button) button.face.style.scale = "";
    this.#fingers.delete(pointer);
    if (this.#grip?.pointer !== pointer) return;
    this.#grip = null;
    this.stick = { x: 0, y: 0 };
    this.#drawStick();
  }

  #drawStick() {
    const rest = `${MARGIN + REACH + 12}px`;
    Object.assign(this.#base.style, {
      left: this.#grip ? `${this.#grip.x}px` : `calc(${rest} + env(safe-area-inset-left))`,
      top: this.#grip ? `${this.#grip.y}px` : `calc(100% - ${rest} - env(safe-area-inset-bottom))`,
      translate: "-50% -50%",
      opacity: this.#grip ? "1" : "0.5",
    });
    this.#knob.style.translate = `${this.stick.x * REACH}px ${this.stick.y * REACH}px`;
  }
}

/**
 * @param {number} size
 * @param {number} whiteness
 */
function disc(size, whiteness) {
  const element = document.createElement("div");
  Object.assign(element.style, {
    position: "absolute", width: `${size}px`, height: `${size}px`, boxSizing: "border-box", borderRadius: "50%",
    background: `rgb(255 255 255 / ${whiteness})`, border: "2px solid rgb(255 255 255 / 0.3)",
  });
  return element;
}

/**
 * @param {string} label
 * @param {number} place Buttons fill rows of two from the corner.
 */
function buttonFace(label, place) {
  const face = disc(BUTTON, 0.2);
  const step = BUTTON + 12;
  face.textContent = label;
  face.setAttribute("role", "button");
  Object.assign(face.style, {
    right: `calc(${MARGIN + (place % 2) * step}px + env(safe-area-inset-right))`,
    bottom: `calc(${MARGIN + 14 + Math.floor(place / 2) * step}px + env(safe-area-inset-bottom))`,
    display: "grid", placeItems: "center", color: "white", font: "700 17px system-ui, sans-serif",
    pointerEvents: "auto", userSelect: "none", webkitUserSelect: "none",
  });
  return face;
}
