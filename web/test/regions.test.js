// What only a browser's client does about regions. The transcripts hold what it shares with the Go client.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { describeMove, describeUnusableChoice, regionState } from "../lobby/regionwording.js";
import { World } from "./fakes.js";

const PARTY = { code: "ASIA-ABC234", members: [{ id: "p2", name: "Bo" }, { id: "p1", name: "Ada" }] };
const BOARD = "/v1/queues/duel/leaderboard?offset=0&limit=20&player=";

/** Returns a world whose first URL leads to eu, and whose nearest region is us. */
function threeRegions(t) {
  const world = new World(t);
  world.regions.set({ eu: 100, us: 20, asia: 200 });
  world.pages.set("/v1/queues", { items: [{ name: "q", bundle: world.assignment.bundle }] });
  return world;
}

/** Welcomes the client in the region that it has dialled, and returns that region. */
async function welcome(world, fields) {
  await world.run();
  const { region } = world.socket;
  await world.welcome({ region, ...fields });
  return region;
}

/** Returns a new guest's client, which has been redirected to asia. */
async function redirectedToAsia(world, fields, options) {
  const client = world.client(options);
  client.queue("q", { name: "Ada" });
  await world.run(1000);
  await welcome(world);
  world.socket.say({ type: "redirect", region: "asia", url: "http://asia.test", reason: "players", transfer: "t" });
  await welcome(world, fields);
  return client;
}

async function playingInAsia(world, { assignment, party, options } = {}) {
  const client = await redirectedToAsia(world, { party }, options);
  world.socket.say({ type: "assigned", assignment: { ...world.assignment, ...assignment } });
  await world.run();
  world.socket.say({ type: "joined", room: "r1", epoch: 1, roster: [] });
  world.snapshots = true;
  await world.run(60);
  assert.equal(client.status, "playing");
  return client;
}

/** Leaves a visit in storage, and returns a client of the next page. */
async function secondVisit(world, between = () => {}) {
  world.client();
  await world.run(1000);
  between();
  world.regions.requests.length = 0;
  return world.client();
}

const requestsFor = (world, path) => world.regions.requests.filter((request) => request.endsWith(path));

test("a game with no regions stores nothing, and names no region", async (t) => {
  const world = new World(t);
  const client = await world.playing();
  assert.deepEqual([client.region, client.regions], [null, []]);
  assert.deepEqual(world.socket.all("queue"), [{ type: "queue", queue: "q" }]);
  assert.deepEqual([...world.storage.keys(), ...world.lasting.keys()], ["tickyard.guest http://gateway.test/"]);
  assert.throws(() => client.setRegion("eu"), /no region "eu". It has no regions/);
});

/** Returns the SDK's files that a browser must download before it can run one of them. */
function staticImports(file, found = new Set()) {
  if (found.has(file)) return found;
  found.add(file);
  const source = readFileSync(new URL(`../sdk/${file}`, import.meta.url), "utf8");
  for (const [, imported] of source.matchAll(/^(?:import|export) .* from "\.\/(.+)";$/gm)) staticImports(imported, found);
  return found;
}

test("only a game with regions downloads their code, and it asks for all of that at once", () => {
  const always = staticImports("tickyard.js");
  const onDemand = [...staticImports("router.js")].filter((file) => !always.has(file)).sort();
  assert.deepEqual(onDemand, ["detour.js", "failover.js", "lastvisit.js", "latency.js", "regionalhttp.js", "regions.js", "router.js"]);
  const loader = readFileSync(new URL("../sdk/regionloader.js", import.meta.url), "utf8");
  assert.deepEqual(Array.from(loader.matchAll(/import\("\.\/(.+)"\)/g), ([, file]) => file).sort(), onDemand);
  const preloads = readFileSync(new URL("../web.go", import.meta.url), "utf8");
  assert.deepEqual(Array.from(preloads.matchAll(/"sdk\/(\w+\.js)"/g), ([, file]) => file).sort(), onDemand);
});

test("a page from before its game had regions follows a redirect that comes with its first welcome in one", async (t) => {
  const world = new World(t);
  const client = world.client();
  await world.run(100);
  world.regions.set({ eu: 100, us: 20, asia: 200 });
  client.queue("q");
  await world.run();
  world.socket.open();
  world.socket.say({ type: "welcome", region: "eu", player: { id: "p1" }, heartbeat_ms: 5000, party: PARTY });
  world.socket.say({ type: "redirect", region: "asia", url: "http://asia.test", reason: "best", transfer: "t" });
  assert.equal(await welcome(world, { party: PARTY }), "asia");
  await world.run(1000);
  assert.deepEqual([client.region, world.socket.all("hello")[0].transfer, world.socket.all("queue").length], ["asia", "t", 1]);
});

test("a client that is not connected picks a region, and then falls silent", async (t) => {
  const world = threeRegions(t);
  world.regions.become("asia", "silent");
  const client = world.client();
  const changes = [];
  client.on("region", (change) => changes.push(change));
  await world.run(100);
  assert.deepEqual(changes, [{ region: "us", reason: "nearest", from: null }]);
  assert.deepEqual(client.regions.map(regionState), ["100 ms", "20 ms", "Measuring…"]);
  await world.run(3000);
  assert.deepEqual(client.regions.map(regionState), ["100 ms", "20 ms", "Unreachable"]);
  assert.throws(() => client.setRegion("mars"), /no region "mars". It has: eu, us, asia/);

  world.regions.requests.length = 0;
  await world.run(60_000);
  assert.deepEqual([world.regions.requests, world.sockets], [[], []]);
});

test("a remembered choice that is no longer a region is ignored", async (t) => {
  const world = threeRegions(t);
  world.client({ region: "mars" }).queue("q");
  await world.run(100);
  assert.equal(await welcome(world), "us");
  assert.equal(world.socket.all("queue")[0].region, undefined);
});

test("a guest whom the released SDK saved is the same player in every region", async (t) => {
  const world = threeRegions(t);
  world.lasting.set("tickyard.guests http://gateway.test/", JSON.stringify([{ name: "Ada", token: "old", until: 0 }]));
  const client = world.client({ remember: true });
  client.stayConnected();
  assert.equal(await welcome(world), "eu");
  await world.run(100);
  assert.equal(await welcome(world), "us");
  client.setRegion("asia");
  assert.equal(await welcome(world), "asia");
  assert.deepEqual(world.sockets.map((socket) => socket.all("hello")[0].token), ["old", "old", "old"]);
  assert.deepEqual(world.signIns, []);
});

test("a match's bundle comes from the region that runs it", async (t) => {
  const world = threeRegions(t);
  const client = await playingInAsia(world);
  assert.equal(client.match.bundle, `http://asia.test${world.assignment.bundle}`);
  assert.deepEqual(requestsFor(world, "game.wasm").map((request) => request.split(" ")[0]), ["asia"]);
});

test("a game is preloaded from the nearest region, and not downloaded again for a match in another", async (t) => {
  const world = threeRegions(t);
  const lobby = world.client();
  lobby.preload((await lobby.queues()).queues[0]);
  await world.run(200);
  await playingInAsia(world);
  assert.deepEqual(requestsFor(world, "game.wasm").map((request) => request.split(" ")[0]), ["us"]);
});

for (const [page, change] of [["a reload", () => {}], ["a new tab", (world) => {
  world.page.dispatchEvent(new Event("pagehide"));
  world.storage = new Map();
}]]) {
  test(`${page} goes back to its seat in a far region, however slow the welcome`, async (t) => {
    const world = threeRegions(t);
    (await playingInAsia(world, { options: { remember: true } })).close();
    change(world);
    world.snapshots = false;
    const client = world.client({ remember: true });
    await world.run(2000);
    assert.equal(await welcome(world, { assignment: world.assignment }), "asia");
    assert.deepEqual([client.region, client.status], ["asia", "joining"]);
  });
}

test("a reload goes back to its party, and on to the nearest region if that has broken up", async (t) => {
  const world = threeRegions(t);
  (await redirectedToAsia(world, { party: PARTY })).close();
  const client = world.client();
  await world.run(1000);
  assert.equal(await welcome(world, { party: PARTY }), "asia");
  assert.deepEqual(client.party, PARTY);
  client.close();

  const next = world.client();
  await world.run(1000);
  assert.equal(await welcome(world), "asia");
  assert.equal(await welcome(world), "us");
  assert.deepEqual([next.region, next.status], ["us", "idle"]);
});

test("a reload whose seat's region has died goes to the next best", async (t) => {
  const world = threeRegions(t);
  (await playingInAsia(world)).close();
  world.snapshots = false;
  world.regions.become("asia", "silent");
  world.client();
  await world.run(5200);
  assert.equal(await welcome(world), "us");
});

test("once a match has ended, the next page does not wait for its region", async (t) => {
  const world = threeRegions(t);
  await playingInAsia(world);
  world.snapshots = false;
  world.socket.say({ type: "ended", room: "r1", result: {} });
  world.regions.become("asia", "silent");
  world.client();
  await world.run(100);
  assert.equal(await welcome(world), "us");
});

test("a first URL that all regions share is not dialled, since it may lead to another each time", async (t) => {
  const world = new World(t);
  world.regions.set({ eu: 20, us: 100 });
  world.client().queue("q");
  await world.run(100);
  assert.equal(world.socket.args[0], "ws://eu.test/v1/connect");
});

test("a player with a token and no storage finds their seat in the nearest region", async (t) => {
  const world = threeRegions(t);
  const client = world.client({ token: "jwt" });
  assert.equal(await welcome(world), "eu");
  await world.run(100);
  assert.equal(await welcome(world, { assignment: world.assignment }), "us");
  assert.equal(client.status, "joining");
});

for (const state of ["silent", "refusing"]) {
  test(`a later visit starts at once though the first URL and the last region are ${state}`, async (t) => {
    const world = threeRegions(t);
    const client = await secondVisit(world, () => ["eu", "us"].forEach((name) => world.regions.become(name, state)));
    const listed = client.queues();
    client.queue("q");
    await world.run(700);
    assert.equal(await welcome(world), "asia");
    assert.match((await listed).queues[0].bundle, /^http:\/\/asia\.test\//);
    assert.equal(world.socket.all("queue").length, 1);
  });

  test(`leaderboards, results, profiles and routes are read elsewhere when the region turns ${state}`, async (t) => {
    const world = threeRegions(t);
    world.pages.set(BOARD, { total: 7 }).set("/v1/results/r1", { id: "r1", region: "us" }).set("/v1/profile", { profile: "mine" }).set("/api/shop", "hats");
    const client = world.client();
    await world.run(1000);
    await client.api("shop");
    world.regions.become("us", state);
    const answers = Promise.all([client.leaderboard("duel"), client.result("r1"), client.profile(), client.api("shop")]);
    await world.run(5200);
    const [board, result, profile, shop] = await answers;
    assert.deepEqual([board.total, result.region, profile, shop, client.region], [7, "us", "mine", "hats", "eu"]);
  });
}

test("a request that may have changed something is not repeated in another region, and the next goes there", async (t) => {
  const world = threeRegions(t);
  const client = world.client({ token: "jwt" });
  client.cancel();
  await world.run(1000);
  world.regions.become("us", "refusing");
  const refused = assert.rejects(client.api("buy", { hat: 1 }), { code: "unavailable" });
  await world.run(2200);
  await refused;
  await client.api("buy", { hat: 1 });
  assert.deepEqual(requestsFor(world, "/api/buy"), ["us POST /api/buy", "eu POST /api/buy"]);
});

test("a game that no longer has regions is played at its first URL", async (t) => {
  const world = threeRegions(t);
  const client = await secondVisit(world, () => world.regions.set({}));
  client.queue("q");
  await world.welcome();
  assert.equal(world.socket.args[0], "ws://gateway.test/v1/connect");
  assert.deepEqual(world.socket.all("queue"), [{ type: "queue", queue: "q" }]);
  assert.deepEqual(world.client().regions, []);
});

for (const saved of ["{", "null", `{"at":0,"regions":[{"name":"x","url":"javascript:0"}]}`, `{"at":0,"regions":[null]}`]) {
  test(`a saved visit of ${saved} is ignored`, async (t) => {
    const world = threeRegions(t);
    world.lasting.set("tickyard.regions http://gateway.test/", saved);
    const client = world.client();
    await world.run(100);
    assert.equal(client.region, "us");
  });
}

test("measuring again is rare, and takes an idle player out of a region that has closed", async (t) => {
  const world = threeRegions(t);
  const client = world.client();
  await world.run(1000);
  world.regions.become("us", "closed");
  world.regions.requests.length = 0;
  await client.measureRegions();
  assert.deepEqual(world.regions.requests, []);

  const changes = [];
  client.on("region", (change) => changes.push(change));
  await world.run(10_000);
  client.measureRegions();
  await world.run(1000);
  assert.deepEqual(changes, [{ region: "eu", reason: "closed", from: "us" }]);
});

for (const [who, setting, queue, message] of [
  ["a player", {}, "q", /^The match was cut short when the ASIA region stopped responding. .* changes no rating.$/],
  ["a party's member", { party: PARTY }, "q", /changes no rating. Your party has broken up.$/],
  ["a private room's member", { party: { ...PARTY, queue: "q" } }, undefined, /Your private room has broken up.$/],
  ["a player whose match was arranged", { assignment: { arranged: true } }, undefined, /changes no rating.$/],
  ["a spectator", { assignment: { watching: true } }, undefined, /stopped responding.$/],
]) {
  test(`${who} is told once what went with their region, and where to queue`, async (t) => {
    const world = threeRegions(t);
    const client = await playingInAsia(world, setting);
    world.snapshots = false;
    world.regions.become("asia", "silent");
    await world.run(5200);
    assert.deepEqual(world.log.filter((entry) => entry.startsWith("error")), ["error region_lost"]);
    assert.deepEqual([world.error.queue, client.party, client.status, client.region], [queue, null, "idle", "us"]);
    assert.match(world.error.message, message);
  });
}

test("a waiting party breaks up with its region", async (t) => {
  const world = threeRegions(t);
  const client = await redirectedToAsia(world, { party: PARTY });
  world.regions.become("asia", "refusing");
  world.socket.hangUp();
  await world.run(5200);
  assert.equal(world.error.message, "Your party broke up when the ASIA region stopped responding.");
  assert.deepEqual([world.error.queue, client.party], ["q", null]);
});

test("a redirect does not take a player out of their match", async (t) => {
  const world = threeRegions(t);
  const client = await playingInAsia(world, { party: PARTY });
  world.socket.say({ type: "redirect", region: "eu", url: "http://eu.test", reason: "closed", transfer: "t" });
  await world.run(100);
  assert.deepEqual([client.status, client.region, world.socket.closed], ["playing", "asia", false]);
});

test("a request is sent on five times at most, and a region that refuses the token does not cost the guest theirs", async (t) => {
  const world = threeRegions(t);
  const client = await redirectedToAsia(world);
  const own = world.socket;
  const sendOn = (region) => {
    const { id } = world.socket.all("party_join").at(-1);
    world.socket.say({ type: "error", about: "party_join", id, code: "wrong_region", region, url: `http://${region}.test` });
  };
  const lost = assert.rejects(client.joinParty("EU-ABC234"), { code: "wrong_region" });
  for (const region of ["eu", "us", "eu", "us", "eu"]) {
    sendOn(region);
    await welcome(world);
  }
  sendOn("us");
  await lost;

  const refused = assert.rejects(client.joinParty("EU-ABC234"), { code: "unavailable" });
  own.say({ type: "error", about: "party_join", id: 2, code: "wrong_region", region: "eu", url: "http://eu.test" });
  await world.run();
  world.socket.say({ type: "error", about: "hello", code: "bad_token" });
  await refused;
  assert.deepEqual(world.sockets.filter(({ closed }) => !closed), [own]);
  assert.equal(client.guest.name, "Ada");
});

/** Has the region that was last dialled refuse the token, and returns that region. */
async function refuseToken(world) {
  await world.run(100);
  const { region } = world.socket;
  world.socket.open();
  world.socket.say({ type: "error", about: "hello", code: "bad_token" });
  await world.run(300);
  return region;
}

test("a guest keeps their token if the first region that they try has another secret", async (t) => {
  const world = threeRegions(t);
  world.lasting.set("tickyard.guests http://gateway.test/", JSON.stringify([{ name: "Ada", token: "old", until: 0 }]));
  const regions = [{ name: "eu", url: "http://eu.test" }, { name: "us", url: "http://us.test" }, { name: "asia", url: "http://asia.test" }];
  world.lasting.set("tickyard.regions http://gateway.test/", JSON.stringify({ regions, region: "us", holding: false, at: Date.now() }));
  const client = world.client({ remember: true });
  client.queue("q", { name: "Ada" });
  assert.equal(await refuseToken(world), "us");
  assert.equal(await welcome(world), "eu");
  await world.run(1000);
  assert.deepEqual([world.socket.all("hello")[0].token, world.signIns, client.region], ["old", [], "eu"]);
  assert.deepEqual(world.socket.all("queue").at(-1).latency_ms, { eu: 100, asia: 200 });
});

test("a guest whose token every region refuses signs in again", async (t) => {
  const world = threeRegions(t);
  const client = world.client();
  await world.run(1000);
  client.queue("q");
  assert.deepEqual([await refuseToken(world), await refuseToken(world), await refuseToken(world)], ["us", "eu", "asia"]);
  await welcome(world);
  assert.equal(world.signIns.length, 2);
  assert.deepEqual(world.socket.all("queue")[0].latency_ms, { eu: 100, us: 20, asia: 200 });
});

test("the lobby says why a player was moved, unless they did it themselves", () => {
  const say = (reason, player, from = "eu") => describeMove({ region: "us", reason, from }, { inParty: false, chosen: null, ...player });
  assert.equal(say("full", { inParty: true }), "EU was full, so you were moved to US with your party.");
  assert.equal(say("players"), "You were moved to US, to be matched with other players.");
  assert.equal(say("returned", {}, "asia"), "ASIA could not be reached, so you are in US.");
  assert.deepEqual([say("nearest", {}, null), say("chosen"), say("resumed"), say("best", { chosen: "us" })], ["", "", "", ""]);
  assert.equal(describeUnusableChoice({ name: "eu", open: false, reachable: true }, "us"), "You chose EU, which is closed to new matches.");
  assert.equal(describeUnusableChoice({ name: "eu", open: true, reachable: true }, "us"), "");
});

test("a region that the list calls not open is said to be closed only once it has answered", () => {
  const listed = { name: "us", url: "http://us.test", latency: null, open: false, reachable: null };
  const answered = { ...listed, latency: 80, reachable: true };
  assert.deepEqual([listed, answered].map(regionState), ["Measuring…", "Closed"]);
  assert.equal(describeUnusableChoice(listed, "eu"), "");
  assert.equal(describeUnusableChoice(answered, "eu"), "You chose US, which is closed to new matches.");
});
