import assert from "node:assert/strict";
import { test } from "node:test";

import { World } from "./fakes.js";

test("input flows at the tick rate with nothing drawn, and a press goes once", async (t) => {
  const world = new World(t);
  const { match } = await world.playing();
  world.socket.packets = [];
  match.setInput({ x: 3, kick: true });
  await world.run(60);
  assert.deepEqual(world.socket.packets, [[3, 1], [3, 0], [3, 0]]);
});

test("commands and events pass by name, after the memory has grown", async (t) => {
  const world = new World(t);
  const { match } = await world.playing();
  const events = [];
  match.on("event", (event) => events.push(event));
  world.predictor.memory.grow(1);
  world.predictor.notices.push([9, 0, 0, 0, 77, 0, 0, 0, 3, 0, 2, 0, 0, 0, 0, 0, 1]);
  assert.ok(match.command("cheer", { mood: 2 }));
  await world.run(20);
  assert.deepEqual(world.predictor.commands, [[2, 2]]);
  assert.deepEqual(events, [{ type: "goal", data: { team: 1 }, status: "cancelled", first: false, id: 9, tick: 77 }]);
  assert.throws(() => match.command("jeer"), /"jeer" is no command of this game; there are: wave, cheer/);
});

test("a new socket resumes the session, and keeps the predictor and the channel", async (t) => {
  const world = new World(t);
  await world.playing();
  const [first] = world.socket.all("join");
  world.socket.onclose();
  await world.run(500);
  await world.welcome();
  world.socket.say({ type: "joined", room: "r1", epoch: 1 });
  await world.run(100);
  assert.equal(first.resume, false);
  assert.deepEqual(world.socket.all("join"), [{ ...first, resume: true }]);
  assert.equal(world.predictor.starts.length, 1);
  assert.deepEqual(world.peers.map(({ closed }) => closed), [false]);
  assert.deepEqual(world.log, []);
});

test("a match on the channel outlasts a minute without a gateway", async (t) => {
  const world = new World(t);
  await world.playing();
  world.snapshots = false;
  world.predictor.link = 2;
  world.socket.onclose();
  for (let second = 0; second < 60; second++) {
    world.peer.channel.onmessage({ data: new ArrayBuffer(1) });
    await world.run(1000);
  }
  assert.deepEqual(world.log, []);
});

test("a detached seat, and a join with no answer, are joined again", async (t) => {
  const world = new World(t);
  await world.playing();
  world.socket.say({ type: "detached", room: "r1" });
  await world.run(500);
  assert.equal(world.socket.all("join").length, 2);
  await world.run(5000);
  assert.equal(world.socket.all("join").length, 3);
});

test("silence is reported, tried on a new socket, and given up after 30 s", async (t) => {
  const world = new World(t);
  const { match } = await world.playing();
  match.on("end", () => world.log.push("end"));
  world.snapshots = false;
  await world.run(4500);
  assert.deepEqual(world.log, ["cut-off"]);
  assert.equal(world.sockets.length, 2);
  await world.run(25_000);
  assert.deepEqual(world.log, ["cut-off"]);
  await world.run(1000);
  assert.deepEqual(world.log, ["cut-off", "end", "idle", "error cut_off"]);
  assert.ok(world.peer.closed && world.socket.closed);
  assert.deepEqual(match.frame(), { tick: 42 });
});

test("a page that slept for a minute does not give up on waking", async (t) => {
  const world = new World(t);
  const client = await world.playing();
  world.snapshots = false;
  world.freeze(60_000);
  await world.run(2000);
  world.snapshots = true;
  await world.run(40);
  assert.deepEqual(world.log, ["cut-off", "playing"]);
  assert.ok(client.match);
});

test("leaving while disconnected still reaches the room, before the next ticket", async (t) => {
  const world = new World(t);
  const client = await world.playing();
  world.socket.onclose();
  client.match.leave();
  assert.equal(client.match, null);
  client.queue("q");
  await world.run(500);
  await world.welcome({ assignment: world.assignment });
  world.socket.say({ type: "joined", room: "r1", epoch: 1 });
  world.socket.say({ type: "left", room: "r1", code: "left" });
  assert.deepEqual(world.socket.sent.map(({ type }) => type), ["hello", "join", "leave", "queue"]);
  assert.deepEqual(world.log, ["idle", "connecting"]);
});

test("a seat that another session took is not fought over", async (t) => {
  const world = new World(t);
  await world.playing();
  world.socket.say({ type: "left", room: "r1", code: "replaced" });
  await world.run(20_000);
  assert.deepEqual(world.log, ["idle", "error replaced"]);
  assert.equal(world.sockets.length, 1);
});

test("a bundle of another build is refused before joining", async (t) => {
  const world = new World(t);
  world.assignment.build = "b2";
  await world.assigned();
  assert.equal(world.error.code, "wrong_build");
  assert.match(world.error.message, /build b1, but the room runs b2/);
  assert.deepEqual(world.socket.all("join"), []);
});

test("a panic ends the match with Go's own message", async (t) => {
  const world = new World(t);
  await world.playing();
  world.predictor.panic = "panic: index out of range\n\ngoroutine 1:\n";
  await world.run(100);
  assert.deepEqual(world.log, ["idle", "error crashed"]);
  assert.equal(world.error.message, "The game crashed: panic: index out of range");
  assert.match(world.error.cause, /goroutine 1/);
});

test("a match that filled before the player came is queued for again, without a word", async (t) => {
  const world = new World(t);
  await world.assigned();
  world.socket.say({ type: "left", room: "r1", code: "too_late" });
  assert.equal(world.socket.all("queue").length, 2);
  assert.deepEqual(world.log, ["connecting", "queued", "joining", "connecting"]);
});

test("leaving an arena gives a result, and the same room can be entered again at once", async (t) => {
  const world = new World(t);
  const client = await world.playing();
  client.match.leave();
  world.socket.say({ type: "ended", room: "r1", result: {} });
  client.queue("q");
  await world.welcome();
  world.socket.say({ type: "assigned", assignment: world.assignment });
  assert.deepEqual(world.log, ["idle", "result", "connecting", "joining"]);
});

test("a message resolves when the room passes it on, and rejects when it does not", async (t) => {
  const world = new World(t);
  const { match } = await world.playing();
  const heard = [];
  match.on("said", ({ from, text }) => heard.push(`${from.name}: ${text}`));
  const [first, second] = [match.say("hi"), match.say("ho")];
  world.socket.say({ type: "said", room: "r1", id: 1, from: { name: "Ada" }, text: "hi" });
  world.socket.say({ type: "error", about: "say", id: 2, code: "too_fast" });
  await first;
  await assert.rejects(second, { code: "too_fast" });
  world.socket.onclose();
  await assert.rejects(match.say("anybody?"), { code: "unavailable" });
  assert.deepEqual(heard, ["Ada: hi"]);
});
