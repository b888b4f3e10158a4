import { compile } from "./bundle.js";
import { TickyardError } from "./error.js";
import { instantiate } from "./wasi.js";

const ABI = 1;

/** A bundle's WebAssembly, running. A call throws a TickyardError with the code "crashed" if the Go side panics. */
export class Library {
  #exports;
  #output;
  #view = new DataView(new ArrayBuffer(0));

  /**
   * @param {string} bundle Its URL, which ends in a slash.
   * @param {string} [file]
   */
  static async load(bundle, file) {
    return new Library(await instantiate(await compile(bundle, file)));
  }

  /** @param {Awaited<ReturnType<typeof instantiate>>} instance */
  constructor({ exports, output }) {
    this.#exports = exports;
    this.#output = output;
    this.call("_initialize");
    const abi = this.call("abi");
    if (abi !== ABI) {
      throw new TickyardError("wrong_build", `The game needs version ${abi} of the SDK's interface, not ${ABI}. Reload the page.`);
    }
  }

  /** Memory may grow during any call, which empties the views made before. */
  get memory() {
    const { buffer } = this.#exports.memory;
    if (this.#view.buffer !== buffer) this.#view = new DataView(buffer);
    return this.#view;
  }

  /**
   * @param {number} at
   * @param {number} [length] By default, all that follows.
   */
  bytes(at, length) {
    return new Uint8Array(this.memory.buffer, at, length);
  }

  /**
   * @param {string} name
   * @param {number[]} args
   * @returns {number}
   */
  call(name, ...args) {
    let result;
    try {
      result = this.#exports[name](...args);
    } catch (error) {
      const output = this.#output();
      const reason = output.match(/^(?:panic|fatal error): .*/m)?.[0] ?? error;
      throw new TickyardError("crashed", `The game crashed: ${reason}`, output || error);
    }
    const printed = this.#output();
    if (printed) console.log(printed.trimEnd()); // This shows what an author prints with println.
    return result;
  }

  /**
   * Calls an export that returns text with a zero byte at its end.
   * @param {string} name
   */
  text(name) {
    const rest = this.bytes(this.call(name));
    return new TextDecoder().decode(rest.subarray(0, rest.indexOf(0)));
  }
}
