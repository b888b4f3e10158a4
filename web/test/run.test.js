import assert from "node:assert/strict";
import { test } from "node:test";

import { figuresOf } from "../lab/figures.js";
import { History } from "../lab/history.js";
import { fit } from "../lab/pawns.js";
import { Run } from "../lab/run.js";
import { DEFAULTS } from "../lab/settings.js";

const uint32 = (name, offset) => ({ name, kind: "uint", offset, size: 4, min: 0, max: 2 ** 32 - 1 });
const struct = (name, ...fields) => ({ name, kind: "struct", offset: 0, size: 4 * fields.length, fields });

const LOADED = {
  game: { tickRate: 50, frame: struct("frame", uint32("tick", 0)), input: struct("input", uint32("x", 0)), commands: [struct("wave")] },
  scene: struct("scene", uint32("ticks", 0), uint32("roomTick", 4)),
};

/** A worker whose matches last 100 ticks, and whose every tick has an event. */
class FakeRemote {
  asked = [];
  orders;
  #ticks = 0;

  async ask(name, count, orders) {
    this.asked.push(name);
    if (name === "start") this.#ticks = 0;
    if (name !== "step") return;
    this.orders = orders;
    return Array.from({ length: count }, () => {
      const tick = (this.#ticks++ % 100) + 1;
      return { scene: Uint32Array.of(this.#ticks, tick).buffer, drawn: Uint32Array.of(tick).buffer, events: [{ tick }] };
    });
  }
}

async function begin(settings) {
  const remote = new FakeRemote();
  const run = new Run(remote, LOADED, { ...DEFAULTS, ...settings });
  const play = async (frames, elapsed = 20) => {
    for (let i = 0; i < frames; i++) await run.advance(elapsed);
    return run.moment?.summary.ticks;
  };
  await play(1);
  return { remote, run, play };
}

test("a run keeps the game's pace times its speed, and does not race after a stall", async () => {
  const { run, play } = await begin();
  assert.equal(await play(10), 10);
  run.change({ speed: 0.25 });
  assert.equal(await play(40), 20);
  run.change({ speed: 4 });
  assert.equal(await play(1, 60_000), 70);
});

test("a frozen run is scrubbed and stepped, and resumes from its newest moment", async () => {
  const { run, play } = await begin();
  await play(10);
  run.seek(9);
  assert.equal(await play(5), 9);
  for (const tick of [10, 11]) {
    run.step();
    assert.equal(await play(5), tick);
  }
  run.seek(-5);
  assert.deepEqual(run.moment.drawn(), { tick: 1 });
  run.resume();
  assert.equal(await play(1), 12);
});

test("a run skips to the tick of its settings without announcing the way, and counts matches", async () => {
  const { run, play } = await begin({ ticks: 5050 });
  const events = [];
  run.events.on("event", (event) => events.push(event));
  assert.equal(await play(50), 5050);
  assert.equal(run.moment.match, 50);
  run.resume();
  await play(1);
  assert.deepEqual(events, [{ tick: 51 }]);
});

test("the network is tuned in mid-run, and a new seed restarts", async () => {
  const { remote, run, play } = await begin();
  await play(1);
  for (const rtt of [110, 120, 130]) run.change({ rtt });
  assert.equal(await play(2), 2);
  assert.equal(run.repeatable, false);
  run.change({ seed: 2 });
  run.change({ loss: 0.1 });
  assert.equal(await play(2), 1);
  assert.equal(run.repeatable, true);
  assert.deepEqual(remote.asked, ["start", "step", "tune", "step", "start", "step"]);
});

test("moments that were on their way at a restart are dropped", async () => {
  const { run, play } = await begin();
  const stepping = run.advance(100);
  run.restart();
  await stepping;
  assert.equal(await play(2), 1);
});

test("orders are checked at once, bounded, and kept from the bot's pawn", async () => {
  const { remote, run, play } = await begin({ driver: "keyboard" });
  assert.throws(() => run.setInput({ z: 1 }), /"z" is no field of input/);
  for (let x = 0; x < 100; x++) run.setInput({ x });
  assert.equal(Array.from({ length: 20 }, () => run.command("wave", {})).filter(Boolean).length, 8);
  await play(1);
  assert.deepEqual([remote.orders.inputs.length, remote.orders.inputs.at(-1)], [32, { x: 99 }]);

  run.change({ driver: "bot" });
  run.setInput({ x: 1 });
  assert.equal(run.command("wave", {}), false);
  await play(2);
  assert.deepEqual(remote.orders, { inputs: [], commands: [] });
});

test("a history of large moments keeps fewer, and forgets the oldest", () => {
  const history = new History(20 << 20);
  for (const moment of "abcde") history.add(moment);
  assert.deepEqual([2, 3, 4, 5, 6].map((tick) => history.at(tick)), [undefined, "c", "d", "e", undefined]);
});

test("a fitted view holds every pawn that is present", () => {
  const pawn = (x, y, radius) => ({ pos: { x, y }, size: { x: 0, y: 0 }, radius });
  const box = { x: 10, y: 0, width: 140, height: 100 };
  const project = fit([pawn(100, 7, 0.5), pawn(110, 7, 0.5), pawn(0, 0, 0)], box);
  assert.deepEqual([project({ x: 100, y: 7 }), project({ x: 110, y: 8 })], [{ x: 30, y: 50 }, { x: 130, y: 60 }]);
  assert.deepEqual(fit([], box)({ x: 0, y: 0 }), { x: 80, y: 50 });
});

test("a figure that has no present value is a dash", () => {
  const absent = { radius: 0, size: { x: 0, y: 0 } };
  const summary = { hash: 0, divergence: { now: 2, avg: 1, peak: 3 }, inputDelay: 9, server: absent, recentInputDelay: { mean: 0, samples: 0 } };
  const shown = (changes) => ["now", "delay", "delay-avg", "margin"].map((name) => figuresOf({ ...summary, ...changes })[name]);
  assert.deepEqual(shown({}), ["–", "–", "9.0", "–"]);
  const recent = { mean: 1.5, samples: 30 };
  assert.deepEqual(shown({ server: { ...absent, radius: 1 }, recentInputDelay: recent, recentMargin: recent }), ["2.00", "1.5", "9.0", "1.5"]);
});
