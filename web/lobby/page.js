// The elements of index.html.

const SCREENS = /** @type {const} */ (["home", "waiting", "match", "result"]);

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`index.html has no #${id}`);
  return element;
}

/** @param {typeof SCREENS[number]} shown */
export function showScreen(shown) {
  for (const screen of SCREENS) byId(screen).hidden = screen !== shown;
}

/** @param {string} text Empty for none. */
export function showProblem(text) {
  byId("problem").textContent = text;
  byId("problem").hidden = !text;
}
