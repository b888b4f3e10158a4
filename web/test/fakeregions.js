// A game's regions, as a test controls them.

/** The first URL of every test's client. It leads to the first region. */
export const HOME = "http://gateway.test";

/** Regions at http://NAME.test. Each is "open", "closed", "silent" (requests hang) or "refusing" (they fail at once). */
export class FakeRegions {
  /** @type {{name: string, ms: number, state: string}[]} */
  list = [];
  /** Each request, as "region METHOD /path". */
  requests = [];
  /** Whether a request has ended since a test last cleared this. */
  answered = false;

  /** @param {Record<string, number>} latencies */
  set(latencies) {
    this.list = Object.entries(latencies).map(([name, ms]) => ({ name, ms, state: "open" }));
  }

  become(name, state) {
    this.list.find((region) => region.name === name).state = state;
  }

  /** Returns the region that an address leads to, if the game has regions. */
  at(url) {
    const { hostname } = new URL(url);
    return this.list.find(({ name }) => hostname === `${name}.test`) ?? this.list[0];
  }

  /** Returns a promise of the network's part in a request: of the JSON, if the request is about regions. */
  async carry(url, { method = "GET", signal }) {
    const region = this.at(url);
    this.requests.push(`${region.name} ${method} ${url.pathname}`);
    if (region.state === "refusing") throw new TypeError("Failed to fetch");
    if (region.state === "silent") await this.#wait(undefined, signal);
    if (url.pathname === "/v1/regions") {
      const items = this.list.map(({ name }) => ({ name, url: `http://${name}.test`, open: true }));
      return { items, region: region.name };
    }
    if (url.pathname !== "/v1/latency") return undefined;
    await this.#wait(region.ms, signal);
    return { region: region.name, open: region.state === "open" };
  }

  /** @param {number | undefined} ms Undefined waits until the request is aborted. */
  #wait(ms, signal) {
    return new Promise((resolve, reject) => {
      const end = (settle) => () => {
        this.answered = true;
        settle(signal.reason);
      };
      if (ms !== undefined) setTimeout(end(resolve), ms);
      signal.addEventListener("abort", end(reject));
    });
  }
}
