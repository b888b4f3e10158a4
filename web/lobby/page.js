// The elements of index.html.

const SCREENS = /** @type {const} */ (["home", "waiting", "match", "result", "board"]);

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`index.html has no #${id}`);
  return element;
}

/** @param {string} id */
export function field(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * Makes an element. Strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * Wraps a player's own text, so that right-to-left script cannot rearrange what is around it.
 * @param {string} text
 */
export function isolated(text) {
  return make("bdi", {}, text);
}

/**
 * A name, and small words about its owner.
 * @param {string} name
 * @param {...(string | false | undefined)} tags
 */
export function nameWith(name, ...tags) {
  return [isolated(name), ...tags.flatMap((tag) => (tag ? [make("small", {}, tag)] : []))];
}

/**
 * Shows one screen, and moves the focus to its heading. A button would not do:
 * a player who is still hammering Space would press it.
 * @param {typeof SCREENS[number]} shown
 */
export function showScreen(shown) {
  if (!byId(shown).hidden) return;
  for (const screen of SCREENS) byId(screen).hidden = screen !== shown;
  /** @type {HTMLElement | null} */ (byId(shown).querySelector("[tabindex='-1']"))?.focus({ preventScroll: true });
  scrollTo(0, 0);
}

/** @param {string} text Empty for none. The server's messages come without a capital or a full stop. */
export function showProblem(text) {
  byId("problem").textContent = text.replace(/^./, (first) => first.toUpperCase()).replace(/([^.])$/, "$1.");
  byId("problem").hidden = !text;
  if (text) byId("problem").scrollIntoView({ block: "nearest" });
}

/** @param {number} length In ms. */
export function pause(length) {
  return new Promise((resolve) => setTimeout(resolve, length));
}
