import assert from "node:assert/strict";
import { test } from "node:test";

import { placeAmong, ratingNote, recordedRatingNote, teamHeading, teamsOf, verdict } from "../lobby/outcome.js";
import { Rates } from "../sdk/rates.js";
import { asWords, clock, rating, ratingChange } from "../lobby/wording.js";

test("rates are of the last few seconds", () => {
  const rates = new Rates();
  const totals = { snapshotTick: 500, snapshots: 0, sentBytes: 0, receivedBytes: 0, received: 0, gaps: 0 };
  let now = 0;
  const pass = (seconds, each) => {
    let last;
    for (let i = 0; i < seconds; i++) {
      for (const [name, gain] of Object.entries(each)) totals[name] += gain;
      last = rates.measure({ ...totals }, (now += 1000));
    }
    return last;
  };
  assert.ok(Number.isNaN(pass(1, {}).ticks));
  const lossy = { snapshotTick: 60, snapshots: 27, sentBytes: 900, receivedBytes: 800, received: 27, gaps: 3 };
  assert.deepEqual(pass(10, lossy), { ticks: 60, snapshots: 27, up: 900, down: 800, loss: 0.1 });
  assert.equal(pass(3, { received: 30, gaps: -1 }).loss, 0);
});

test("a team has the points that its members share, or else their sum", () => {
  const scores = (...players) => teamsOf(players.map(([team, points]) => ({ team, points }))).map(({ team, points }) => [team, points]);
  assert.deepEqual(scores([1, 3], [1, 3], [0, 2]), [[1, 3], [0, 2]]);
  assert.deepEqual(scores([1, 3], [0, 2], [0, 2], [1, 0]), [[1, 3], [0, 4]]);
  assert.deepEqual(scores([0, 3], [1, 2], [2, 2]), []);
  assert.deepEqual(scores([0, 3], [0, 2]), []);
});

test("a place counts everybody who is ahead, and team-mates once", () => {
  const places = (standings) => standings.map((standing) => placeAmong(standings, standing));
  const brawl = [1, 2, 3, 3, 3, 4, 4, 5].map((rank, team) => ({ rank, team })); // 4, 3, 2, 2, 2, 1, 1 and 0 points
  assert.deepEqual(places(brawl), [1, 2, 3, 3, 3, 6, 6, 8]);
  assert.equal(verdict(brawl, brawl[7]), "You placed #8");
  assert.deepEqual(places([1, 1, 2, 2].map((rank) => ({ rank, team: rank }))), [1, 1, 2, 2]);
  assert.deepEqual(places([{ rank: 37, team: 0 }]), [37]);
});

test("a team's verdict is that of its best player", () => {
  const verdicts = (...teams) => {
    const standings = teams.map((team, i) => ({ team, rank: i + 1 }));
    return standings.map((own) => verdict(standings, own));
  };
  assert.deepEqual(verdicts(0, 1, 1, 0), ["You win!", "You lose", "You lose", "You win!"]);
  assert.deepEqual(verdicts(0, 0, 1, 2), ["You win!", "You win!", "Your team placed #2", "Your team placed #3"]);
});

test("a team is called what the game calls it", () => {
  const headings = (own, names) => [0, 1].map((team) => teamHeading(team, { own, count: 2, names }));
  assert.deepEqual(headings(undefined, ["Blue", "Red"]), ["Blue", "Red"]);
  assert.deepEqual(headings(1, ["Blue", "Red"]), ["Blue", "Red (your team)"]);
  assert.deepEqual(headings(undefined, []), ["Team 1", "Team 2"]);
  assert.deepEqual(headings(0, []), ["Your team", "The other team"]);
});

test("a rating's change is the difference of the figures shown, and zero has no minus", () => {
  assert.deepEqual([rating(1.04), rating(2.16), ratingChange(1.04, 2.16)], ["1.0", "2.2", "+1.2"]);
  assert.deepEqual([rating(-0.01), rating(-1.26), ratingChange(0, -1.26)], ["0.0", "−1.3", "−1.3"]);
  assert.equal(clock(65_900), "1:05");
});

test("a name from a game's code is shown as words", () => {
  assert.deepEqual(["oldMine", "old_mine", "old-mine", "maxHP", "2v2"].map(asWords), ["Old mine", "Old mine", "Old mine", "Max HP", "2v2"]);
});

test("an unrated result is put down to the player's choice only if they chose their rivals", () => {
  const note = (kind) => ratingNote({ rated: false }, { rated: true }, kind);
  assert.match(note("chosen"), /rivals you chose is not rated/);
  assert.match(note("rated"), /a server failed/);
  assert.equal(note("other"), "This match is not rated.");
  assert.equal(ratingNote({ rated: false }, { rated: false }, "chosen"), "");
});

test("no rating is promised for a result that is stored as unrated, or is not found", () => {
  assert.match(recordedRatingNote({ rated: false }), /is not rated/);
  assert.match(recordedRatingNote(null), /^If your rating changes/);
});
