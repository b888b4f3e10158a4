// Values in a page's URL.

/**
 * @typedef {object} Range
 * @property {number} min
 * @property {number} max
 * @property {"ms" | "share" | "count"} unit Times may end in "ms", shares may be percentages, and counts are whole.
 */

const FORMS = { ms: /^(\d*\.?\d+)(?:ms)?$/, share: /^(\d*\.?\d+)(%)?$/, count: /^(\d+)$/ };

/**
 * @param {string} name
 * @param {string} text
 * @param {Range} range
 * @throws {RangeError} With a message that is fit to show.
 */
export function parseNumber(name, text, { min, max, unit }) {
  const [, digits, percent] = text.trim().match(FORMS[unit]) ?? [];
  const value = Number(percent ? `${digits}e-2` : digits);
  if (value >= min && value <= max) return value;
  const wanted = {
    ms: `from ${min} to ${max} milliseconds`,
    share: `a share from ${min} to ${max}, such as 0.1 or 10%`,
    count: `a whole number from ${min} to ${max}`,
  }[unit];
  throw refusal(name, text, wanted);
}

/**
 * @param {string} name
 * @param {string} text
 * @param {string} wanted
 */
export function refusal(name, text, wanted) {
  return new RangeError(`${name} is "${text.length > 24 ? `${text.slice(0, 24)}…` : text}"; it must be ${wanted}.`);
}

/** @param {number} share */
export function percentage(share) {
  return `${Number((share * 100).toPrecision(12))}%`;
}

/** Whether the page's URL asks for the debug view. */
export function wantsShapes() {
  return new URLSearchParams(location.search).get("shapes") === "1";
}
