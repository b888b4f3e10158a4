import { explain } from "./error.js";
import { GIVE_UP_AFTER } from "./protocol.js";

const MAX_CACHED = 4;

/** @type {Map<string, Promise<WebAssembly.Module>>} By URL, oldest first. A bundle never changes. */
const cache = new Map();

/**
 * Returns a bundle's compiled WebAssembly, fetching it at most once.
 * @param {string} bundle Its URL, which ends in a slash.
 * @param {string} [file]
 */
export function compile(bundle, file = "game.wasm") {
  const url = new URL(file, bundle);
  let module = cache.get(url.href);
  if (!module) {
    module = download(url).catch((error) => {
      cache.delete(url.href);
      throw explain(error, "load_failed", "The game did not load");
    });
    cache.set(url.href, module);
    if (cache.size > MAX_CACHED) cache.delete([...cache.keys()][0]);
  }
  return module;
}

/** @param {URL} url */
async function download(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(GIVE_UP_AFTER) });
  if (!response.ok) throw new Error(`status ${response.status} from ${url}`);
  // Streaming insists on the media type, which a proxy may have changed.
  if (response.headers.get("Content-Type") === "application/wasm") return WebAssembly.compileStreaming(response);
  return WebAssembly.compile(await response.arrayBuffer());
}
