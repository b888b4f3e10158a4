import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { blend } from "../replay/blend.js";
import { checksum, readReplay } from "../replay/file.js";
import { outcomeOf } from "../replay/outcome.js";
import { Playback } from "../replay/playback.js";
import { preview } from "../replay/preview.js";
import { limitMemory } from "../replay/sandbox.js";
import { Seats } from "../replay/seats.js";

const sample = readFileSync(new URL("../../internal/files/replay/testdata/format1.replay", import.meta.url));

/** Returns a file with good checksums. */
function forge(header, format = 1) {
  const file = Buffer.concat([sample.subarray(0, 28), Buffer.from(header)]);
  [format, file.length - 28, 0, checksum(file.subarray(28))].forEach((word, i) => file.writeUInt32LE(word, 8 + 4 * i));
  file.writeUInt32LE(checksum(file.subarray(0, 24)), 24);
  return new Blob([file]);
}

test("the page reads the first format, and who had each seat when", async () => {
  const { header, tape } = await readReplay(new Blob([sample]));
  assert.deepEqual([header.game, header.queue, header.resumed, header.capped, header.closed], ["relic", "queue", "crash", true, "everybody left"]);
  assert.equal(header.startedAt.toISOString(), "2026-01-02T03:04:05.000Z");
  assert.equal(tape.length, sample.readUInt32LE(16));
  const seats = new Seats(header.seats, 4);
  const names = (tick) => seats.at(tick).map(({ seat, name }) => seat + name).join();
  assert.deepEqual([602, 100, 101].map(names), ["1Bolt,2<b>이름</b>", "0Bolt,1Bolt", "0Bolt,1Bolt,2<b>이름</b>"]);
  assert.equal(seats.first, 2);
});

test("a cut file is told from a corrupt one", async () => {
  for (let at = 8; at < sample.length; at += at < 40 ? 1 : 97) {
    await assert.rejects(readReplay(new Blob([sample.subarray(0, at)])), { code: "cut" });
    await assert.rejects(readReplay(new Blob([sample.map((byte, i) => (i === at ? byte ^ 4 : byte))])), { code: "corrupt" });
  }
  await assert.rejects(readReplay(new Blob([sample, "more"])), { code: "corrupt" });
  await assert.rejects(readReplay(new Blob(["<html>"])), { code: "no_replay" });
  await assert.rejects(readReplay(forge("{}", 2)), /has format 2/);
});

test("a forged header gives only values of the right types", async () => {
  for (const text of ["null", "{", `{"seats": [null]}`, `{"seats": "x"}`]) await assert.rejects(readReplay(forge(text)), /header cannot be read/);
  const { header } = await readReplay(forge(`{"game": {}, "seats": [{"seat": 1e9, "bot": true}, {"seat": "length", "name": [], "bot": true}]}`));
  assert.equal(header.game, "");
  assert.deepEqual(new Seats(header.seats, 4).at(1), [{ seat: 0, team: 0, player: undefined, name: "", bot: true }]);
});

const number = (name, offset, kind = "fixed") => ({ name, offset, kind, size: 4 });
const vec = (name, offset) => ({ name, offset, size: 8, kind: "struct", fields: [number("x", 0), number("y", 4)] });
const body = { kind: "struct", size: 36, fields: [vec("pos", 0), number("angle", 8), number("radius", 12), vec("size", 16), number("teleports", 24, "uint"), vec("vel", 28)] };

/** A tape whose one body goes a unit and three radians a tick, and is teleported at tick 500. */
function playback(length = 1000) {
  const opened = { game: { tickRate: 60, frame: body }, bodies: { body, bodies: [0] }, firstTick: 0 };
  const tick = (n) => ({ events: [n], frame: Int32Array.of(n << 16, -n << 16, (n % 2 ? 3 : -3) << 16, 1, 0, 0, n >= 500, 1 << 16, -1 << 16).buffer });
  const p = new Playback(opened, length, async (from, count) => Array.from({ length: count }, (_, i) => tick(from + i)));
  const heard = [];
  p.events.on("event", (n) => heard.push(n));
  const pass = async (frames, elapsed) => {
    for (let i = 0; i < frames; i++) await Promise.resolve(p.advance(elapsed)).then();
    return p.moment.drawn();
  };
  return { p, heard, pass };
}

test("bodies move evenly at any display rate and speed, and each event is heard once", async () => {
  for (const [rate, speed] of [[144, 1], [50, 1], [60, 0.1], [30, 8]]) {
    const { p, heard, pass } = playback();
    p.speed = speed;
    let { pos } = await pass(6, 0);
    for (let frame = 0; frame < 25; frame++) {
      const drawn = await pass(1, 1000 / rate);
      assert.ok(Math.abs(drawn.pos.x - pos.x - (60 * speed) / rate) < 1e-3, `at ${rate} Hz it went from ${pos.x} to ${drawn.pos.x}`);
      assert.ok(Math.abs(drawn.pos.y + drawn.pos.x) < 1e-3 && Math.abs(drawn.angle) > 2.99, "it turns the short way");
      ({ pos } = drawn);
    }
    assert.deepEqual(heard, Array.from({ length: p.moment.tick - 1 }, (_, i) => i + 2));
  }
});

test("a seek announces nothing, a teleport is not smoothed, and the end pauses", async () => {
  const { p, heard, pass } = playback(510);
  p.seek(499);
  assert.equal((await pass(3, 0)).pos.x, 499);
  assert.equal((await pass(1, 5)).pos.x, 500);
  assert.deepEqual(heard, [500]);
  assert.equal((await pass(9, 100)).pos.x, 510);
  assert.ok(p.paused);
  p.play();
  assert.equal((await pass(3, 0)).pos.x, 1);
});

test("a change of viewer shows that viewer's frames, even while another's are on their way", async () => {
  const opened = { game: { tickRate: 60, frame: body }, bodies: { body, bodies: [] }, firstTick: 0 };
  const viewOf = (viewer) => ({ events: [], frame: Int32Array.of(viewer << 16, 0, 0, 0, 0, 0, 0, 0, 0).buffer });
  const p = new Playback(opened, 1000, async (_from, count, viewer) => Array(count).fill(viewOf(viewer)));
  p.pause();
  for (const viewer of [3, 4]) {
    p.advance(0); // This asks for frames of the viewer before.
    p.showAs(viewer);
    for (let i = 0; i < 2; i++) await new Promise(setImmediate).then(() => p.advance(0));
    await new Promise(setImmediate);
    assert.deepEqual([p.moment.viewer, p.moment.drawn().pos.x], [viewer, viewer]);
  }
});

test("a body jumps in a reused slot, and when it is assigned anew and teleported", () => {
  const frame = ({ x, teleports = 0, generation = 1 }) => Int32Array.of(x << 16, 0, 0, 1, 0, 0, teleports, 0, 0, generation).buffer;
  const halfway = (from, to) => new Int32Array(blend({ body, bodies: [0], generations: [36] }, frame(from), frame(to), 0.5))[0] / 65536;
  assert.equal(halfway({ x: 0 }, { x: 4 }), 2);
  assert.equal(halfway({ x: 0 }, { x: 4, generation: 2 }), 4);
  assert.equal(halfway({ x: 0, teleports: 1 }, { x: 4, teleports: 1 }), 4);
  assert.equal(halfway({ x: 0, teleports: 1 }, { x: 1, teleports: 1 }), 0.5);
});

test("a module's memory cannot grow past its limit", async () => {
  const [header, custom, exported] = [[0, 97, 115, 109, 1, 0, 0, 0], [0, 2, 1, 5], [7, 5, 1, 1, 109, 2, 0]];
  const paddedMemory = [5, 0x84, 0x80, 0x80, 0x80, 0, 1, 0, 0x82, 1]; // 130 pages, with a size as Go's linker writes it
  const limited = limitMemory(Uint8Array.from([header, custom, paddedMemory, exported].flat()), 200);
  const memory = (await WebAssembly.instantiate(limited)).instance.exports.m;
  assert.equal(memory.grow(70), 130);
  assert.throws(() => memory.grow(1), RangeError);
  assert.throws(() => limitMemory(Uint8Array.from([...header, 1, 0xff]), 200), /no memory/);
});

test("a value's preview is short", () => {
  assert.equal(preview({ pos: { x: 1 / 3, y: -2 }, held: "bow", marks: [true] }), "{pos: {x: 0.3333, y: -2}, held: bow, marks: [true]}");
  assert.match(preview(Array(9999).fill(7)), /^\[(7, ){20,30}…\]$/);
});

test("the outcome says only what the replay knows", () => {
  const standing = (name, team, rank, left = false) => ({ seat: 0, name, team, rank, left });
  const duel = [standing("Bo", 1, 2), standing("Ada", 0, 1)];
  const cases = [
    [{ standings: duel }, { ended: true }, "Ada won."],
    [{ standings: [standing("Bo", 1, 2, true), duel[1]] }, {}, "Ada won by forfeit. Bo left."],
    [{ standings: [standing("Bo", 1, 1), duel[1]] }, { ended: true }, "Bo and Ada drew."],
    [{ standings: [..."ABCDEF"].map((name) => standing(name, 0, 1)) }, { ended: true }, "A, B, C and 3 others won."],
    [{ standings: [standing("Bo", 1, 1, true), standing("Ada", 0, 1, true)] }, {}, "Everybody left, so nobody won."],
    [{}, {}, "The match ended by forfeit. This replay does not say who won."],
    [{}, { ended: true }, "The match ended. This replay does not say who won."],
    [{ closed: "everybody left" }, {}, "The match had no result."],
    [{ capped: true }, {}, "The match went on after this tick."],
    [{ standings: duel }, { faulty: true }, "The match went on after this tick. In the end: Ada won."],
  ];
  for (const [header, last, want] of cases) assert.equal(outcomeOf({ standings: [], ...header }, last).replace(/[\u2068\u2069]/g, ""), want);
});
