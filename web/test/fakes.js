// A browser, a gateway and a game's WebAssembly that a test controls.

import { WEBRTC, WEBSOCKET } from "../sdk/predictor.js";
import "../sdk/router.js"; // The SDK's own import of it then takes no real time.
import { Client } from "../sdk/tickyard.js";
import { FakeRegions, HOME } from "./fakeregions.js";

const int8 = (name, offset) => ({ name, kind: "int", offset, size: 1, min: -7, max: 7 });
const struct = (name, ...fields) => ({ name, kind: "struct", offset: 0, size: fields.length, fields });

const LAYOUT = {
  build: "b1",
  tickRate: 50,
  frame: struct("frame", { name: "tick", kind: "uint", offset: 0, size: 1 }),
  input: struct("input", int8("x", 0), { name: "kick", kind: "press", offset: 1, size: 1 }),
  events: [struct("kick", int8("seat", 0)), struct("goal", int8("team", 0))],
  commands: [struct("wave"), struct("cheer", int8("mood", 0))],
};
const [BUFFER, STATS, FRAME, NOTICE, TEXT] = [8, 2048, 2200, 2304, 4096];

/** A predictor that takes each packet as a snapshot, and sends its input at each update. */
class FakePredictor {
  memory = new WebAssembly.Memory({ initial: 1 });
  starts = [];
  commands = [];
  notices = [];
  link = WEBSOCKET;
  panic = "";
  #snapshots = 0;
  #issued = 0;
  #now = 0;
  #directAt = -Infinity;

  /** @param {boolean} choosesLink Whether it trusts a data channel that snapshots come on. Otherwise it sends on both links. */
  constructor(wasi, choosesLink) {
    this.wasi = wasi;
    this.choosesLink = choosesLink;
  }

  get bytes() {
    return new Uint8Array(this.memory.buffer);
  }

  _initialize() {}
  set_input() {}
  abi = () => 1;
  buffer = () => BUFFER;
  links = () => (this.#now - this.#directAt < 250 ? WEBRTC : WEBRTC | WEBSOCKET);
  draw = () => (this.#snapshots ? FRAME : 0);
  confirmed = this.draw;
  start = (...args) => void this.starts.push(args);
  command = (kind) => this.commands.push([kind, this.bytes[BUFFER]]);

  layout() {
    this.bytes.set(Buffer.from(JSON.stringify(LAYOUT)), TEXT);
    return TEXT;
  }

  receive(now, link) {
    if (this.choosesLink && link === WEBRTC) this.#directAt = now;
    this.bytes[FRAME] = this.bytes[BUFFER];
    this.#snapshots++;
  }

  update(now) {
    this.#now = now;
    if (this.choosesLink) this.link = now - this.#directAt < 1000 ? WEBRTC : WEBSOCKET;
    this.#issued++;
    if (!this.panic) return 2;
    this.bytes.set(Buffer.from(this.panic), TEXT);
    new Uint32Array(this.memory.buffer, NOTICE).set([TEXT, this.panic.length]);
    this.wasi.fd_write(2, NOTICE, 1, NOTICE + 8);
    throw new WebAssembly.RuntimeError("unreachable");
  }

  next_notice() {
    if (this.notices.length === 0) return 0;
    this.bytes.set(this.notices.shift(), NOTICE);
    return NOTICE;
  }

  stats() {
    new Float64Array(this.memory.buffer, STATS).set([this.link, 20, 0, this.#issued, 0, 0, this.#snapshots]);
    return STATS;
  }
}

class FakeSocket {
  sent = [];
  packets = [];
  bufferedAmount = 0;
  closed = false;
  #opened = false;
  #onOutput;

  constructor(onOutput) {
    this.#onOutput = onOutput;
  }

  send(data) {
    if (typeof data !== "string") return void this.packets.push([...data]);
    this.sent.push(JSON.parse(data));
    this.#onOutput("client sends", this.sent.at(-1));
  }

  close() {
    if (!this.closed) this.#onOutput("client hangs-up", { region: this.region });
    this.closed = true;
  }

  /** Completes the WebSocket's handshake, unless that has been done. */
  open() {
    if (!this.#opened) this.onopen?.();
    this.#opened = true;
  }

  /** Closes the socket from the gateway's end. */
  hangUp() {
    this.closed = true;
    this.onclose();
  }

  say(message) {
    this.onmessage?.({ data: JSON.stringify(message) });
  }

  /** Returns the control messages of one type that the client has sent. */
  all(type) {
    return this.sent.filter((message) => message.type === type);
  }
}

class FakePeer {
  closed = false;
  channel = Object.assign(new FakeSocket(), { readyState: "connecting" });
  #number;
  #onOutput;

  constructor(number, onOutput) {
    this.#number = number;
    this.#onOutput = onOutput;
  }

  createDataChannel(label, options) {
    this.options = { label, ...options };
    return this.channel;
  }

  createOffer = async () => ({ sdp: "offer" });
  setConfiguration = ({ iceServers }) => void (this.iceServers = iceServers);
  setLocalDescription = async () => void (this.gatheredWith = this.iceServers);

  async setRemoteDescription({ sdp }) {
    this.answer = sdp;
    this.#onOutput("client accepts", { channel: this.#number, sdp });
  }

  close() {
    this.closed = true;
    this.#onOutput("client closes", this.#number);
  }
}

// The SDK caches bundles by URL, so each test has a URL of its own.
let bundles = 0;

/** Replaces the browser's globals and clock for one test. */
export class World {
  sockets = [];
  peers = [];
  predictors = [];
  signIns = [];
  downloads = 0;
  storage = new Map();
  /** What outlasts a tab. */
  lasting = new Map();
  /** The window's events. */
  page = new EventTarget();
  /** What the gateway answers to a GET, by path and query. */
  pages = new Map();
  /** Answers to give the next sign-ins, in place of a token. */
  refusals = [];
  /** What the clients have emitted. */
  log = [];
  /** Whether snapshots come on the newest socket. */
  snapshots = false;
  /** There are none until a test sets them. */
  regions = new FakeRegions();
  assignment = { room: "r1", seat: 3, queue: "q", game: "g", build: "b1", bundle: `/bundles/${bundles++}/`, token: "seat" };

  #timers;
  #frozen = 0;
  #onOutput;

  /**
   * @param {import("node:test").TestContext} t
   * @param {object} [options]
   * @param {(kind: string, value?: unknown) => void} [options.onOutput] Is told what the SDK does, in the words of a transcript.
   * @param {boolean} [options.choosesLink] As for FakePredictor.
   */
  constructor(t, { onOutput = () => {}, choosesLink = false } = {}) {
    const { sockets, peers, regions } = this;
    function WebSocket(...args) {
      const { name: region, state } = regions.at(args[0]) ?? {};
      if (state === "silent" || state === "refusing") {
        const socket = new FakeSocket(() => {});
        if (state === "refusing") queueMicrotask(() => socket.onclose?.());
        return socket;
      }
      onOutput("client dials", { region });
      sockets.push(Object.assign(new FakeSocket(onOutput), { args, region }));
      return sockets.at(-1);
    }
    function RTCPeerConnection(...args) {
      peers.push(Object.assign(new FakePeer(peers.length + 1, onOutput), { args }));
      return peers.at(-1);
    }
    this.#onOutput = onOutput;
    this.#timers = t.mock.timers;
    this.#timers.enable({ apis: ["setTimeout", "setInterval", "Date"] });
    // A mock would record each call, and there are millions.
    performance.now = () => Date.now() + this.#frozen;
    t.after(() => delete performance.now);
    t.mock.method(AbortSignal, "timeout", (ms) => { // Node's own does not follow the mocked clock.
      const abort = new AbortController();
      setTimeout(() => abort.abort(), ms);
      return abort.signal;
    });
    t.mock.method(WebAssembly, "compile", async () => ({}));
    t.mock.method(WebAssembly.Module, "imports", () => []);
    t.mock.method(WebAssembly, "instantiate", async (_, imports) => {
      this.predictors.push(new FakePredictor(imports.wasi_snapshot_preview1, choosesLink));
      return { exports: this.predictor };
    });
    Object.assign(globalThis, {
      WebSocket,
      RTCPeerConnection,
      sessionStorage: { getItem: (key) => this.storage.get(key) ?? null, setItem: (key, value) => this.storage.set(key, value) },
      localStorage: { getItem: (key) => this.lasting.get(key) ?? null, setItem: (key, value) => this.lasting.set(key, value) },
      addEventListener: (type, listener) => this.page.addEventListener(type, listener),
      reportError: (error) => this.log.push(`reported ${error.message}`),
      fetch: (url, options) => this.#answer(url, options),
    });
  }

  get socket() {
    return this.sockets.at(-1);
  }

  get peer() {
    return this.peers.at(-1);
  }

  get predictor() {
    return this.predictors.at(-1);
  }

  client(options) {
    const client = new Client({ url: HOME, ...options });
    client.on("status", (status) => this.log.push(status));
    client.on("error", (error) => {
      this.error = error;
      this.log.push(`error ${error.code}`);
    });
    client.on("result", () => this.log.push("result"));
    return client;
  }

  /** Lets time pass. */
  async run(milliseconds = 0) {
    for (let left = milliseconds; ; left -= 20) {
      await new Promise(setImmediate);
      if (left <= 0) return;
      if (this.snapshots) this.socket.onmessage?.({ data: Uint8Array.of(42).buffer });
      this.tick(Math.min(left, 20));
    }
  }

  /** Moves the clock, and runs the timers that come due. */
  tick(milliseconds) {
    this.#timers.tick(milliseconds);
  }

  /** Lets time pass in which no timer runs, as on a phone that is asleep. */
  freeze(milliseconds) {
    this.#frozen += milliseconds;
  }

  async welcome(fields) {
    await this.run();
    this.socket.open();
    this.socket.say({ type: "welcome", capabilities: ["webrtc"], player: { id: "p1", name: "Ada" }, heartbeat_ms: 5000, ...fields });
    await this.run();
  }

  /** Returns a client that has just been sent its assignment. */
  async assigned(options) {
    const client = this.client(options);
    client.queue("q");
    await this.welcome();
    this.socket.say({ type: "queued" });
    this.socket.say({ type: "assigned", assignment: this.assignment });
    await this.run();
    return client;
  }

  /** Returns a client in a match, with the log cleared. */
  async playing(options) {
    const client = await this.assigned(options);
    this.socket.say({ type: "joined", room: "r1", epoch: 1, roster: [{ seat: 3, name: "Ada" }] });
    this.snapshots = true;
    await this.run(40);
    this.history = this.log.splice(0);
    return client;
  }

  async #answer(url, { body, ...options }) {
    const reply = (status, json) => ({ ok: status === 200, status, headers: new Map(), json: async () => json, arrayBuffer() {} });
    const aboutRegions = this.regions.list.length > 0 && (await this.regions.carry(url, options));
    if (aboutRegions) return reply(200, aboutRegions);
    if (url.pathname === "/v1/regions") return reply(404);
    if (url.pathname.endsWith("game.wasm")) return reply(200, this.downloads++);
    if (!body) return reply(200, this.pages.get(url.pathname + url.search));
    this.signIns.push(JSON.parse(body).name);
    this.#onOutput("client signs-in", JSON.parse(body));
    if (this.refusals.length) return reply(400, this.refusals.shift());
    return reply(200, { token: `token${this.signIns.length}` });
  }
}
