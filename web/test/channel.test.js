import assert from "node:assert/strict";
import { test } from "node:test";

import { World } from "./fakes.js";

test("the channel is negotiated, unordered and unreliable, with no ICE servers", async (t) => {
  const world = new World(t);
  await world.playing();
  assert.deepEqual(world.peer.args, [{ iceServers: [] }]);
  assert.deepEqual(world.peer.options, { label: "game", negotiated: true, id: 0, ordered: false, maxRetransmits: 0 });
});

test("webrtc: false makes no peer", async (t) => {
  const world = new World(t);
  await world.playing({ webrtc: false });
  await world.run(10_000);
  assert.deepEqual(world.socket.all("hello")[0].capabilities, []);
  assert.deepEqual(world.peers, []);
});

test("a link with a backlog is skipped, and the other is not", async (t) => {
  const world = new World(t);
  await world.playing();
  const links = [world.socket, Object.assign(world.peer.channel, { readyState: "open" })];
  for (const slow of links) {
    for (const link of links) Object.assign(link, { packets: [], bufferedAmount: link === slow ? 5000 : 0 });
    await world.run(100);
    assert.deepEqual(links.map(({ packets }) => packets.length), links.map((link) => (link === slow ? 0 : 5)));
  }
});

test("a closed channel is replaced, and the old offer's answer is ignored", async (t) => {
  const world = new World(t);
  await world.playing();
  world.peer.channel.onclose();
  await world.run(1100);
  assert.deepEqual(world.peers.map(({ closed }) => closed), [true, false]);
  const [old, fresh] = world.socket.all("offer");
  world.socket.say({ type: "answer", id: fresh.id, sdp: "fresh" });
  world.socket.say({ type: "answer", id: old.id, sdp: "old" });
  assert.equal(world.peer.answer, "fresh");
});

test("a channel in use is kept, and one that carries nothing is replaced ever more slowly", async (t) => {
  const world = new World(t);
  await world.playing();
  world.predictor.link = 2;
  await world.run(20_000);
  world.predictor.link = 1;
  for (const [before, patience] of [5000, 10_000, 20_000, 30_000, 30_000].entries()) {
    await world.run(patience - 100);
    assert.equal(world.peers.length, before + 1);
    await world.run(100);
    assert.equal(world.peers.length, before + 2);
  }
});

test("each peer gets the TURN servers of its own answer, before it gathers", async (t) => {
  const world = new World(t);
  await world.playing();
  for (const username of ["first", "second"]) {
    const servers = [{ urls: ["turn:relay.test"], username, credential: "c" }];
    world.socket.say({ type: "answer", id: world.socket.all("offer").at(-1).id, sdp: "answer", ice_servers: servers });
    await world.run(10);
    assert.deepEqual(world.peer.gatheredWith, servers);
    world.peer.channel.onclose();
    await world.run(2500);
  }
});

test("a TURN URL that the browser rejects costs neither the others nor the direct channel", async (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  const world = new World(t);
  await world.playing();
  for (const [urls, want] of [[["turn:a", "turn:bad", "turn:b"], ["turn:a", "turn:b"]], [["turn:bad"], []]]) {
    const { peer } = world;
    const accept = peer.setConfiguration;
    peer.setConfiguration = (configuration) => {
      if (JSON.stringify(configuration).includes("turn:bad")) throw new DOMException("bad URL", "SyntaxError");
      accept(configuration);
    };
    world.socket.say({ type: "answer", id: world.socket.all("offer").at(-1).id, sdp: "answer", ice_servers: [{ urls }] });
    await world.run(10);
    assert.deepEqual([peer.answer, peer.closed], ["answer", false]);
    assert.deepEqual((peer.gatheredWith ?? []).flatMap((server) => server.urls), want);
    peer.channel.onclose();
    await world.run(2500);
  }
  assert.match(warn.mock.calls[0].arguments[0], /turn:bad/);
});
