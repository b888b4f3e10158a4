// What the lobby keeps in the browser. Where storage is forbidden, the lobby works and remembers nothing.

/** @typedef {"localStorage" | "sessionStorage"} Place */

/**
 * @param {Place} place
 * @param {string} name
 */
export function loadSaved(place, name) {
  try {
    return globalThis[place].getItem(`tickyard.${name}`) ?? "";
  } catch {
    return "";
  }
}

/**
 * @param {Place} place
 * @param {string} name
 * @param {string} value
 */
export function save(place, name, value) {
  try {
    globalThis[place].setItem(`tickyard.${name}`, value);
  } catch {
    // Storage is forbidden or full, so the value is not remembered.
  }
}
