import { explain } from "./error.js";
import { GIVE_UP_AFTER } from "./protocol.js";

const MAX_CACHED = 4;

/** @type {Map<string, Promise<WebAssembly.Module>>} By URL, oldest first. A bundle never changes. */
const cache = new Map();

/**
 * Returns a bundle's compiled WebAssembly, fetching it at most once.
 * @param {string} bundle Its URL, which ends in a slash.
 */
export function compile(bundle) {
  let module = cache.get(bundle);
  if (!module) {
    module = download(new URL("game.wasm", bundle)).catch((error) => {
      cache.delete(bundle);
      throw explain(error, "load_failed", "The game did not load");
    });
    cache.set(bundle, module);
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
