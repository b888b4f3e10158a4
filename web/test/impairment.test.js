import assert from "node:assert/strict";
import { test } from "node:test";

import { readImpairment } from "../lobby/impair.js";
import { Impairment } from "../sdk/impairment.js";
import { World } from "./fakes.js";

test("lag holds game packets for half of it each way, on both links", async (t) => {
  const world = new World(t);
  const client = await world.playing({ impair: { lag: 400 } });
  await world.run(160);
  assert.equal(client.match, null);
  await world.run(60);
  const { channel } = world.peer;
  channel.readyState = "open";
  client.match.setInput({ x: 5 });
  const arrived = () => [world.socket, channel].map(({ packets }) => packets.some(([x]) => x === 5));
  await world.run(180);
  assert.deepEqual(arrived(), [false, false]);
  await world.run(60);
  assert.deepEqual(arrived(), [true, true]);
});

test("loss drops its share, and jitter spreads the rest", (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const luck = [0.05, 0.5, 0, 0.5, 0.75];
  t.mock.method(Math, "random", () => luck.shift());
  const impairment = new Impairment({ lag: 100, jitter: 20, loss: 0.1 });
  const arrived = [];
  for (const name of ["lost", "early", "late"]) impairment.carry(() => arrived.push(name));
  for (const [wait, want] of [[29, []], [1, ["early"]], [29, ["early"]], [1, ["early", "late"]]]) {
    t.mock.timers.tick(wait);
    assert.deepEqual(arrived, want);
  }
});

test("it holds a bounded number of packets, and none once cleared", (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const impairment = new Impairment({ lag: 100, jitter: 0, loss: 0 });
  let arrived = 0;
  for (let i = 0; i < 5000; i++) impairment.carry(() => arrived++);
  t.mock.timers.tick(50);
  impairment.carry(() => arrived++);
  impairment.clear();
  t.mock.timers.tick(50);
  assert.equal(arrived, 1024);
});

test("a client refuses conditions that make no sense", (t) => {
  const world = new World(t);
  assert.throws(() => world.client({ impair: { loss: 10 } }), /impair.loss is 10; it must be a number from 0 to 1/);
  assert.throws(() => world.client({ impair: { lag: NaN } }), RangeError);
  assert.throws(() => world.client({ impair: { delay: 5 } }), /impair has no "delay"/);
});

test("the lobby says what its URL adds, and what it ignored", () => {
  const read = (query) => readImpairment(new URLSearchParams(query));
  assert.equal(read("queue=brawl").notice, "");
  assert.deepEqual(read("lag=200&loss=10%&jitter=much"), {
    impair: { lag: 200, jitter: 0, loss: 0.1 },
    notice: 'This page adds 200 ms lag, 10% loss. Ignored: jitter is "much"; it must be from 0 to 1000 milliseconds.',
  });
});
