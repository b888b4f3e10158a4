import assert from "node:assert/strict";
import { test } from "node:test";

import { World } from "./fakes.js";

const tokens = (world) => world.sockets.flatMap((socket) => socket.all("hello")).map(({ token }) => token);

async function refuse(world, code) {
  await world.run();
  world.socket.onopen();
  world.socket.say({ type: "error", about: "hello", code });
  await world.run(2000);
}

test("a studio's token is asked for before each connection, and no guest is made", async (t) => {
  const world = new World(t);
  let asked = 0;
  world.client({ token: async () => (++asked === 3 ? assert.fail("offline") : `jwt${asked}`) }).queue("q", { name: "Eve" });
  await refuse(world, "unavailable");
  await world.welcome();
  world.socket.onclose();
  await world.run(4000);
  await world.welcome();
  assert.deepEqual(tokens(world), ["jwt1", "jwt2", "jwt4"]);
  assert.deepEqual(world.signIns, []);
  assert.equal(world.socket.all("queue").length, 1);
});

for (const [kind, token, tries] of [["a fixed token", "jwt", 1], ["a fresh token", () => "jwt", 2], ["a new guest", undefined, 2]]) {
  test(`${kind} that is refused is an error, not a loop`, async (t) => {
    const world = new World(t);
    world.client({ token }).queue("q");
    for (let i = 0; i < tries; i++) await refuse(world, "bad_token");
    await world.run(20_000);
    assert.deepEqual(world.log.slice(-2), ["idle", "error bad_token"]);
    assert.equal(world.sockets.length, tries);
  });
}

test("a token that cannot be had is reported", async (t) => {
  const world = new World(t);
  world.client({ token: () => assert.fail("signed out") });
  await world.run();
  assert.deepEqual(world.log, ["idle", "error no_token"]);
  assert.match(world.error.message, /signed out/);
});

test("a guest hears that guests are off only on asking for something", async (t) => {
  const world = new World(t);
  (await world.playing()).close();
  const client = world.client();
  await refuse(world, "no_guests");
  assert.ok(!world.error);
  client.queue("q");
  await refuse(world, "no_guests");
  assert.equal(world.error.code, "no_guests");
});

test("a remembered guest outlasts the tab and a change of name, and is in one tab at a time", async (t) => {
  const world = new World(t);
  const play = async (client, name) => {
    await world.run();
    client.cancel();
    client.queue("q", { name });
    await world.welcome();
    client.cancel();
    return [tokens(world).at(-1), client.guest.remembered];
  };
  const newTab = () => {
    world.storage = new Map();
    return world.client({ remember: true });
  };
  assert.deepEqual(await play(newTab(), "Ada"), ["token1", true]);
  await world.run(100_000);
  assert.deepEqual(await play(newTab(), "Ada"), ["token2", false]);

  world.page.dispatchEvent(new Event("pagehide"));
  const client = newTab();
  assert.equal(client.guest.name, "Ada");
  assert.deepEqual(await play(client, "Bo"), ["token3", true]);
  assert.deepEqual(await play(client, "Ada"), ["token1", true]);
});

test("the leaderboard is asked for the row of a player who is still signing in", async (t) => {
  const world = new World(t);
  const own = { rank: 9, id: "p1" };
  world.pages.set("/v1/queues/duel/leaderboard?offset=0&limit=5&player=p1", { items: null, total: 9, player: own });
  const board = world.client({ token: "jwt" }).leaderboard("duel", { limit: 5 });
  await world.welcome();
  assert.deepEqual(await board, { players: [], total: 9, own });
});
