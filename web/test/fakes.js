// A browser, a gateway and a game's WebAssembly that a test plays by hand.

import { Client } from "../sdk/tickyard.js";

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

/** A predictor that takes each packet as a snapshot, and sends its input on both links at each update. */
class FakePredictor {
  memory = new WebAssembly.Memory({ initial: 1 });
  starts = [];
  commands = [];
  notices = [];
  link = 1;
  panic = "";
  #snapshots = 0;
  #issued = 0;

  constructor(wasi) {
    this.wasi = wasi;
  }

  get bytes() {
    return new Uint8Array(this.memory.buffer);
  }

  _initialize() {}
  set_input() {}
  abi = () => 1;
  buffer = () => BUFFER;
  links = () => 3;
  draw = () => (this.#snapshots ? FRAME : 0);
  confirmed = this.draw;
  start = (...args) => void this.starts.push(args);
  command = (kind) => this.commands.push([kind, this.bytes[BUFFER]]);

  layout() {
    this.bytes.set(Buffer.from(JSON.stringify(LAYOUT)), TEXT);
    return TEXT;
  }

  receive() {
    this.bytes[FRAME] = this.bytes[BUFFER];
    this.#snapshots++;
  }

  update() {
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

  send(data) {
    if (typeof data === "string") this.sent.push(JSON.parse(data));
    else this.packets.push([...data]);
  }

  close() {
    this.closed = true;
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

  createDataChannel(label, options) {
    this.options = { label, ...options };
    return this.channel;
  }

  createOffer = async () => ({ sdp: "offer" });
  setConfiguration = ({ iceServers }) => void (this.iceServers = iceServers);
  setLocalDescription = async () => void (this.gatheredWith = this.iceServers);
  setRemoteDescription = async ({ sdp }) => void (this.answer = sdp);
  close = () => void (this.closed = true);
}

let bundles = 0; // the SDK caches by URL, so each test has its own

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
  assignment = { room: "r1", seat: 3, queue: "q", game: "g", build: "b1", bundle: `/bundles/${bundles++}/`, token: "seat" };

  #timers;
  #frozen = 0;

  constructor(t) {
    const listed = (list, Class) =>
      function (...args) {
        list.push(Object.assign(new Class(), { args }));
        return list.at(-1);
      };
    this.#timers = t.mock.timers;
    this.#timers.enable({ apis: ["setTimeout", "setInterval", "Date"] });
    t.mock.method(performance, "now", () => Date.now() + this.#frozen);
    t.mock.method(WebAssembly, "compile", async () => ({}));
    t.mock.method(WebAssembly.Module, "imports", () => []);
    t.mock.method(WebAssembly, "instantiate", async (_, imports) => {
      this.predictors.push(new FakePredictor(imports.wasi_snapshot_preview1));
      return { exports: this.predictor };
    });
    Object.assign(globalThis, {
      WebSocket: listed(this.sockets, FakeSocket),
      RTCPeerConnection: listed(this.peers, FakePeer),
      sessionStorage: { getItem: (key) => this.storage.get(key) ?? null, setItem: (key, value) => this.storage.set(key, value) },
      localStorage: { getItem: (key) => this.lasting.get(key) ?? null, setItem: (key, value) => this.lasting.set(key, value) },
      addEventListener: (type, listener) => this.page.addEventListener(type, listener),
      reportError: (error) => this.log.push(`reported ${error.message}`),
      fetch: async (url, { body }) => this.#answer(url, body),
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
    const client = new Client({ url: "http://gateway.test", ...options });
    client.on("status", (status) => this.log.push(status));
    client.on("error", (error) => this.log.push(`error ${(this.error = error).code}`));
    client.on("result", () => this.log.push("result"));
    return client;
  }

  /** Lets time pass. */
  async run(milliseconds = 0) {
    for (let left = milliseconds; ; left -= 20) {
      await new Promise(setImmediate);
      if (left <= 0) return;
      if (this.snapshots) this.socket.onmessage?.({ data: Uint8Array.of(42).buffer });
      this.#timers.tick(Math.min(left, 20));
    }
  }

  /** Lets time pass in which no timer runs, as on a phone that is asleep. */
  freeze(milliseconds) {
    this.#frozen += milliseconds;
  }

  async welcome(fields) {
    await this.run();
    this.socket.onopen();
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

  #answer(url, body) {
    const reply = (status, json) => ({ ok: status === 200, status, headers: new Map(), json: async () => json, arrayBuffer() {} });
    if (url.pathname.endsWith("game.wasm")) return reply(200, this.downloads++);
    if (!body) return reply(200, this.pages.get(url.pathname + url.search));
    this.signIns.push(JSON.parse(body).name);
    if (this.refusals.length) return reply(400, this.refusals.shift());
    return reply(200, { token: `token${this.signIns.length}` });
  }
}
