import { explain } from "./error.js";
import { GIVE_UP_AFTER } from "./protocol.js";

const MAX_CACHED = 4;

/**
 * By path, oldest first. A bundle never changes, and is the same in every region.
 * @type {Map<string, {origin: string, module: Promise<WebAssembly.Module>, compiled: boolean}>}
 */
const cache = new Map();

/**
 * Returns a bundle's compiled WebAssembly, fetching it at most once.
 * @param {string} bundle Its URL, which ends in a slash.
 * @param {string} [file]
 */
export function compile(bundle, file = "game.wasm") {
  const url = new URL(file, bundle);
  const cached = cache.get(url.pathname);
  // A download from another region is not waited for, since that region may be far away or down.
  if (cached && (cached.compiled || cached.origin === url.origin)) return cached.module;

  const module = download(url).catch((error) => {
    throw explain(error, "load_failed", "The game did not load");
  });
  const entry = { origin: url.origin, module, compiled: false };
  module.then(() => (entry.compiled = true), () => cache.get(url.pathname) === entry && cache.delete(url.pathname));
  cache.set(url.pathname, entry);
  if (cache.size > MAX_CACHED) cache.delete([...cache.keys()][0]);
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
