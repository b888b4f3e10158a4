import assert from "node:assert/strict";
import { test } from "node:test";

import { Client } from "../sdk/tickyard.js";
import { HOME } from "./fakeregions.js";
import { World } from "./fakes.js";
import { Variables, readTranscripts } from "./transcripts.js";

const SNAPSHOT_EVERY = 20;
const PING_EVERY = 1000;
// A long wait lets promises resolve only this often, in ms, because that takes real time.
const SETTLE_EVERY = 20;

/** Plays the gateway, the room and the player of one transcript, and records what the SDK does. */
class Runner {
  #world;
  #variables;
  #client = null;
  #jitter = 1;
  /** What the SDK has done that no step has matched yet. */
  #outputs = [];
  #ignored = [];
  /** The time of the previous step. */
  #mark = 0;
  #pings = false;
  #snapshotLinks = [];
  /** The socket that was last welcomed, and the one that last joined. */
  #welcomed = null;
  #joined = null;

  constructor(t) {
    this.#world = new World(t, { onOutput: (kind, value) => this.#record(kind, value), choosesLink: true });
    const { game, build, bundle } = this.#world.assignment;
    this.#variables = new Variables({ $game: game, $build: build, $bundle: bundle });
    t.mock.method(Math, "random", () => this.#jitter);
  }

  async run(steps) {
    for (const step of steps) {
      if (step.ignore) this.#ignored.push(step);
      else if (step.kind === "client plays-on") await this.#expectLinks(step);
      else if (/^(client|app) /.test(step.kind)) await this.#expect(step);
      else await this.#perform(step);
    }
    this.#expectNothing("the end");
  }

  #record(kind, value) {
    const isPong = this.#pings && value?.type === "pong";
    const isIgnored = this.#ignored.some((step) => step.kind === kind && this.#variables.match(step.value, value));
    if (!isPong && !isIgnored) this.#outputs.push({ kind, value, at: Date.now() });
  }

  async #expect({ where, kind, value, window }) {
    const find = () => this.#outputs.findIndex((output) => output.kind === kind);
    while (window && find() < 0 && Date.now() < this.#mark + window.max) await this.#advance(1);
    assert.ok(find() >= 0, `${where}\nThat did not happen. What did: ${JSON.stringify(this.#outputs)}`);
    const [output] = this.#outputs.splice(find(), 1);
    assert.ok(this.#variables.match(value, output.value), `${where}\nIt had ${JSON.stringify(output.value)}`);
    const elapsed = Math.max(output.at - this.#mark, 0);
    assert.ok(elapsed >= (window?.min ?? 0), `${where}\nIt came after ${elapsed} ms`);
    this.#mark += elapsed;
  }

  #expectNothing(where) {
    assert.deepEqual(this.#outputs, [], `Before ${where}\nthe SDK also did ${JSON.stringify(this.#outputs)}`);
  }

  async #expectLinks({ where, value }) {
    const links = new Map([["relay", this.#world.socket], ...this.#world.peers.map(({ channel }, i) => [i + 1, channel])]);
    for (const link of links.values()) link.packets = [];
    await this.#advance(100);
    const used = [...links.keys()].filter((name) => links.get(name).packets.length > 0);
    assert.deepEqual(used, value, `${where}\nIt played on ${JSON.stringify(used)}`);
    this.#mark = Date.now();
  }

  async #perform({ where, kind, value }) {
    this.#expectNothing(where);
    if (kind === "wait") await this.#advance(value);
    else if (kind.startsWith("player ")) await this.#actAsPlayer(kind, value);
    else this.#actAsCluster(kind, this.#variables.fill(value));
    await this.#settle();
    this.#mark = Date.now();
  }

  #actAsCluster(kind, value) {
    const { sockets, peers, refusals, regions } = this.#world;
    const socket = sockets.findLast(({ closed }) => !closed) ?? sockets.at(-1);
    switch (kind) {
      case "regions":
        return regions.set(Object.fromEntries(value.map(({ name, ms }) => [name, ms])));
      case "region becomes":
        return regions.become(value.name, value.state);
      case "gateway sends":
        if (value.type === "welcome") this.#welcomed = socket;
        if (value.type === "joined") this.#joined = socket;
        return socket.say(value);
      case "gateway hangs-up":
        return socket.hangUp();
      case "gateway pings":
        this.#pings = true;
        return;
      case "gateway refuses-guests":
        return refusals.push(value);
      case "room starts":
      case "room restores":
        return; // The fake predictor takes any packet for a snapshot.
      case "room sends":
        this.#snapshotLinks = value;
        return;
      case "channel opens":
        peers[value - 1].channel.readyState = "open";
        return;
      case "channel fails":
        return peers[value - 1].channel.onclose();
      case "jitter":
        this.#jitter = value;
        return;
      case "stop ignoring":
        this.#ignored = [];
        return;
      default:
        assert.fail(`There is no step "${kind}"`);
    }
  }

  #actAsPlayer(kind, value) {
    this.#client ??= this.#newClient(kind === "player connects" ? value : {});
    const client = this.#client;
    const name = "Ada";
    const answer = (call) => void call.then(() => "", ({ code }) => code).then((code) => this.#record("app answer", { code }));
    switch (kind) {
      case "player connects":
        return value.tokens ? undefined : this.#signInGuest(name);
      case "player follows":
        return; // The SDK does that by itself.
      case "player chooses-region":
        return client.setRegion(value.name);
      case "player queues":
        return client.queue(value.queue, { name, data: value.data, rematch: value.rematch });
      case "player cancels":
        return client.cancel();
      case "player watches":
        return void client.watch(value.room, { name }).catch(({ code }) => this.#record("app error", { code }));
      case "player leaves":
        return client.match.leave();
      case "player says":
        return answer(client.match.say(value.text));
      case "player creates-party":
        return answer(client.createParty({ name }));
      case "player joins-party":
        return answer(client.joinParty(value.code, { name }));
      case "player leaves-party":
        return answer(client.leaveParty());
      default:
        assert.fail(`There is no step "${kind}"`);
    }
  }

  /** The SDK signs a guest in only when they ask for something, so they ask, and take it back before it is sent. */
  async #signInGuest(name) {
    this.#client.queue("", { name });
    await this.#world.run();
    this.#client.cancel();
  }

  /** @param {{tokens?: string[], region?: string}} player The last token is used again and again. */
  #newClient({ tokens, region }) {
    let asked = 0;
    const token = tokens && (() => tokens[Math.min(asked++, tokens.length - 1)]);
    const client = new Client({ url: HOME, token, region });
    client.stayConnected(); // The Go client always does.
    const report = (kind, value) => this.#record(`app ${kind}`, value);
    client.on("queued", ({ waiting, estimate = 0 }) => report("queued", { waiting, estimate }));
    client.on("party", (party) => report("party", { members: party?.members.map(({ id }) => id) ?? [] }));
    client.on("region", ({ region: name, reason }) => report("region", { name, reason }));
    client.on("announcement", (text) => report("announcement", { text }));
    client.on("result", ({ id, standings }) => report("result", { id, points: standings.map(({ points }) => points) }));
    client.on("finished", ({ id }) => report("finished", { id }));
    client.on("loading", ({ waitingFor, startsWithin }) => report("loading", { waiting: waitingFor, ms: startsWithin }));
    client.on("error", ({ code }) => report("error", { code }));
    let wasCutOff = false;
    client.on("status", (status) => {
      if (status === "cut-off" || (status === "playing" && wasCutOff)) report("cut-off", !wasCutOff);
      wasCutOff = status === "cut-off";
    });
    client.on("match", (match) => {
      report("match", { room: match.room, watching: match.watching });
      match.on("roster", (roster) => report("players", { names: roster.map(({ name }) => name) }));
      match.on("said", ({ from, text }) => report("said", { from: from.name, text }));
      match.on("closing", (ms) => report("closing", { ms }));
      match.on("restored", () => report("restored"));
    });
    return client;
  }

  async #advance(milliseconds) {
    for (let i = 0; i < milliseconds; i++) {
      this.#world.tick(1);
      if (this.#pings && Date.now() % PING_EVERY === 0) this.#welcomed?.say({ type: "ping" });
      if (Date.now() % SNAPSHOT_EVERY === 0) this.#sendSnapshot();
      if (i % SETTLE_EVERY === 0 || this.#world.regions.answered) await this.#settle();
    }
  }

  #sendSnapshot() {
    for (const name of this.#snapshotLinks) {
      const link = name === "relay" ? this.#joined : this.#world.peers[name - 1].channel;
      link?.onmessage?.({ data: Uint8Array.of(42).buffer });
    }
  }

  /** Lets promises resolve, and opens a socket that has just been dialled. */
  async #settle() {
    this.#world.regions.answered = false;
    await this.#world.run();
    this.#world.socket?.open();
  }
}

for (const { name, steps } of readTranscripts()) {
  test(name, (t) => new Runner(t).run(steps));
}
