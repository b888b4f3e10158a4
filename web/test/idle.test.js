// What stayConnected does beyond the transcripts, which all use it.

import assert from "node:assert/strict";
import { test } from "node:test";

import { World } from "./fakes.js";

/** Returns a studio's player who is connected and idle. */
async function idle(world) {
  const client = world.client({ token: "jwt" });
  client.stayConnected();
  await world.welcome();
  world.log = [];
  return client;
}

test("staying connected signs no guest in, and holds the connection of one who has played", async (t) => {
  const world = new World(t);
  const client = world.client();
  client.stayConnected();
  await world.run(1000);
  assert.deepEqual(world.signIns, []);
  assert.deepEqual(world.sockets, []);

  client.queue("q");
  await world.welcome();
  world.socket.say({ type: "error", about: "queue", code: "unknown_queue" });
  assert.equal(client.status, "idle");
  assert.equal(world.socket.closed, false);
});

for (const [name, stop] of [["stayConnected(false)", (client) => client.stayConnected(false)], ["close()", (client) => client.close()]]) {
  test(`${name} ends an idle connection`, async (t) => {
    const world = new World(t);
    stop(await idle(world));
    await world.run(10_000);
    assert.deepEqual(world.sockets.map(({ closed }) => closed), [true]);
  });
}

test("an idle connection is made again for as long as it takes, with no status or error", async (t) => {
  const world = new World(t);
  await idle(world);
  world.socket.hangUp();
  await world.run(60_000);
  assert.ok(world.sockets.length > 4, `it dialled ${world.sockets.length} times in a minute, want more than 4`);
  assert.deepEqual(world.log, []);
});

test("an idle player who is refused is not connected again until they ask for something", async (t) => {
  const world = new World(t);
  const client = await idle(world);
  world.socket.say({ type: "error", about: "hello", code: "banned" });
  await world.run(20_000);
  assert.equal(world.sockets.length, 1);

  client.queue("q");
  await world.welcome();
  world.socket.say({ type: "error", about: "queue", code: "unknown_queue" });
  assert.deepEqual(world.sockets.map(({ closed }) => closed), [true, false]);
});

for (const [arranged, joins] of [[false, 0], [true, 1]]) {
  test(`an idle tab that reconnects ${arranged ? "takes an arranged seat" : "leaves a seat to the tab that queued for it"}`, async (t) => {
    const world = new World(t);
    await idle(world);
    world.socket.hangUp();
    await world.run(500);
    await world.welcome({ assignment: { ...world.assignment, arranged } });
    assert.equal(world.socket.all("join").length, joins);
  });
}

test("a ticket that the gateway has not confirmed is cancelled in words, since the socket stays open", async (t) => {
  const world = new World(t);
  const client = await idle(world);
  client.queue("q");
  client.cancel();
  assert.deepEqual(world.socket.sent.map(({ type }) => type), ["hello", "queue", "cancel"]);
});

test("a game that crashes is not entered again on the next connection", async (t) => {
  const world = new World(t);
  (await world.playing()).stayConnected();
  world.predictor.panic = "panic: oops\n";
  await world.run(500);
  await world.welcome({ assignment: { ...world.assignment, arranged: true } });
  assert.equal(world.sockets.length, 2);
  assert.deepEqual(world.log, ["idle", "error crashed"]);
});
