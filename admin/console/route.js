// The address says what is shown, as in #rooms?queue=duel, so any page can be linked to.

/** Fires "refresh" when the page should be brought up to date, and "filter" when its query has changed. */
export const news = new EventTarget();

/** The region that the address asks for, as in ?region=us#pods. Without one, it is admin's own. */
export const selectedRegion = () => new URLSearchParams(location.search).get("region") || null;

export function here() {
  const [, page, query] = /^#?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return { page: page || "overview", query: new URLSearchParams(query) };
}

/**
 * @param {string} page
 * @param {Record<string, string>} query Those without a value are left out.
 */
export function address(page, query) {
  const search = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value)));
  return `#${page}${search && "?"}${search}`;
}

/**
 * The present address, with some of its query changed.
 * @param {Record<string, string>} changes
 */
export function addressWith(changes) {
  const { page, query } = here();
  return address(page, { ...Object.fromEntries(query), ...changes });
}

/**
 * Changes the query without leaving the page, or the field that is being typed in.
 * @param {Record<string, string>} changes
 */
export function refine(changes) {
  history.replaceState(null, "", addressWith({ ...changes, cursor: "" }));
  news.dispatchEvent(new Event("filter"));
}

export const refresh = () => news.dispatchEvent(new Event("refresh"));

/** Takes a token out of the address, so that it is not copied, bookmarked or shown. */
export function takeToken() {
  const [, token] = /^#token=(.*)$/s.exec(location.hash) ?? [];
  if (token === undefined) return null;
  history.replaceState(null, "", location.pathname + location.search);
  return new URLSearchParams(`t=${token.replace(/[+&]/g, encodeURIComponent)}`).get("t");
}
