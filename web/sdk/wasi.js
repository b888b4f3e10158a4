// As much of WASI preview 1 as the Go runtime needs in order to start, and to
// say why it panicked. A predictor has no files, arguments or environment.

const SUCCESS = 0;
const BAD_DESCRIPTOR = 8;
const NOT_SUPPORTED = 52;
const MAX_OUTPUT = 4096; // characters kept
const MAX_RANDOM = 65536; // bytes that getRandomValues gives at once

/**
 * Starts a WASI reactor.
 * @param {WebAssembly.Module} module
 * @returns {Promise<{exports: any, output: () => string}>} `output` takes what it has printed.
 */
export async function instantiate(module) {
  const decoder = new TextDecoder();
  let output = "";
  const bytes = () => /** @type {WebAssembly.Memory} */ (exports.memory).buffer;
  const view = () => new DataView(bytes());

  /** @type {(count: number, size: number) => number} */
  const none = (count, size) => {
    view().setUint32(count, 0, true);
    view().setUint32(size, 0, true);
    return SUCCESS;
  };

  /** @type {Record<string, (...args: any[]) => number>} */
  const calls = {
    args_sizes_get: none,
    environ_sizes_get: none,
    args_get: () => SUCCESS,
    environ_get: () => SUCCESS,
    sched_yield: () => SUCCESS,
    poll_oneoff: () => SUCCESS, // An error here would hide a panic's message.
    fd_prestat_get: () => BAD_DESCRIPTOR,
    clock_time_get(_clock, _precision, result) {
      view().setBigUint64(result, BigInt(Math.round((performance.timeOrigin + performance.now()) * 1e6)), true);
      return SUCCESS;
    },
    random_get(at, length) {
      for (let done = 0; done < length; done += MAX_RANDOM) {
        crypto.getRandomValues(new Uint8Array(bytes(), at + done, Math.min(length - done, MAX_RANDOM)));
      }
      return SUCCESS;
    },
    fd_write(_descriptor, vectors, count, result) {
      let written = 0;
      for (let at = vectors; at < vectors + 8 * count; at += 8) {
        const chunk = new Uint8Array(bytes(), view().getUint32(at, true), view().getUint32(at + 4, true));
        if (output.length < MAX_OUTPUT) output += decoder.decode(chunk.subarray(0, MAX_OUTPUT), { stream: true });
        written += chunk.length;
      }
      view().setUint32(result, written, true);
      return SUCCESS;
    },
    proc_exit(status) {
      throw new Error(`exit status ${status}`);
    },
  };
  for (const { name } of WebAssembly.Module.imports(module)) calls[name] ??= () => NOT_SUPPORTED;

  const { exports } = await WebAssembly.instantiate(module, { wasi_snapshot_preview1: calls });
  return {
    exports,
    output() {
      const text = output;
      output = "";
      return text;
    },
  };
}
