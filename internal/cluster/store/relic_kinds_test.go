package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/rating"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/fixtures"
)

// These values fill every field that the first format has. The samples in testdata hold
// them, so they must stay as they are.
var (
	sampleTime  = time.Date(2026, 1, 2, 3, 4, 5, 6e6, time.UTC)
	sampleQueue = queue.Queue{
		Name: "duel", Game: "relic", Teams: 2, TeamSize: 2, MinPlayers: 2, MaxPlayers: 3, Wait: time.Second, Bots: true, SnapshotRate: 30,
		Options: map[string]any{"salt": 9.0}, Rated: true, SkillWindow: 1.5, SkillWiden: 0.5, Backfill: true, BackfillUntil: time.Minute, Arena: true,
		Spectators: 5,
	}
	sampleConfig = queue.Config{Queues: []queue.Queue{sampleQueue}, Spread: true, KeepResults: time.Hour, Webhook: "https://studio.example/results"}
	samplePod    = Pod{
		ID: "pod", Instance: "instance", Address: "127.0.0.1:7000", MaxSeats: 100,
		Builds:   []Build{{Rules: sampleRules(), Bundle: "bundle"}},
		PodState: PodState{Draining: true, Overloaded: true, Load: Load{Rooms: 1, Players: 2, Relayed: 3, Tick: 4, Slowest: 5, Late: 6}},
	}
	sampleGlance = Glance{Tick: 120, AgeMS: 2000, Bots: 3, People: []Sitter{{
		Occupant: control.Occupant{Seat: 1, Team: 1, Player: "ada", Name: "Ada"}, Quality: Quality{Link: "webrtc", RTTMS: 40, Loss: 0.1, Missed: 0.2},
	}}}
	sampleTicket = Ticket{
		ID: "WORD,2,25.00,4,party:ABC234", Queue: "duel", Members: []Member{sampleMember("dee"), sampleMember("eve")},
		Order: &Order{Rated: true, Options: map[string]any{"salt": 1.0}},
	}
	sampleSeat     = MatchSeat{Seat: 2, Ticket: "LATE,1,0.00,0,", Member: sampleMember("fay")}
	sampleBan      = Ban{Player: "gus", Reason: "cheating", By: "operator", At: sampleTime, Until: sampleTime.AddDate(200, 0, 0)}
	sampleChange   = Change{Number: 1, At: sampleTime, By: "operator", Address: "127.0.0.1", Action: "ban", Target: "gus", Body: "{}", Status: 200}
	sampleAnswer   = Answer{Request: "hash", Try: "try", Status: 200, Type: "application/json", Body: []byte("{}")}
	sampleNotices  = []Notice{{Ban: &sampleBan, Player: "gus"}, {Unban: true, Player: "gus"}, {Kick: true, Text: "why", Player: "gus", Room: "running"}, {Announce: true, Text: "soon"}}
	sampleRating   = rating.Rating{Mu: 27.5, Sigma: 7.25}
	sampleDecision = Decision{
		Since: sampleTime, At: sampleTime.Add(time.Second), Action: "drain", Reason: "Spare", Message: "words", Pod: "pod", Error: "refused",
		Replicas: 1, Wanted: 2, Seats: 3, Used: 4, Waiting: 5,
	}
)

func sampleRules() queue.Rules {
	rules := queue.RulesOf(fixtures.Game)
	rules.Build = "build" // the true one changes with the physics
	return rules
}

func sampleMember(id string) Member {
	m := member(id)
	m.Data, m.Granted, m.Team = json.RawMessage(`{"skin":1}`), json.RawMessage(`{"skin":2}`), new(1)
	return m
}

func sampleRoom(id, player string) *Room {
	return &Room{
		Match: Match{ID: id, Room: id, Queue: sampleQueue, Seed: 1<<63 + 5, Seats: []MatchSeat{{Seat: 1, Ticket: "SPENT,1,0.00,0,", Member: sampleMember(player)}}},
		Site:  Site{Owner: Owner{Epoch: 3, Token: "token"}, State: Running, Pod: "pod"}, Instance: "instance", Build: "build", Bundle: "bundle", Restores: 2,
	}
}

func sampleResult(id string) control.Result {
	return control.Result{ID: id, Room: id, Queue: "duel", Game: "relic", Rated: true, EndedAt: sampleTime, Ticks: 600, Standings: []control.Standing{{
		Occupant: control.Occupant{Seat: 1, Team: 1, Player: "bo", Name: "Bo"}, Rank: 1, Points: 7, Figures: map[string]int{"goals": 2}, Left: true,
	}}}
}

func sampleRated() control.Result {
	r := sampleResult("rated")
	r.Standings[0].Rating = &control.RatingChange{
		Before: control.Rating{Mu: 25, Sigma: 8, Score: 1}, After: control.Rating{Mu: 27.5, Sigma: 7.25, Score: 5.75},
	}
	return r
}

func sampleLate() Match {
	return Match{ID: "late", Room: "running", Late: true, Queue: sampleQueue, Seats: []MatchSeat{sampleSeat}}
}

// sampleKinds writes each kind of record, and reads it, as the services do.
var sampleKinds = []struct {
	name        string
	write, read func(context.Context, fixture)
}{
	{"config", func(ctx context.Context, f fixture) {
		ok(f.SetConfig(ctx, queue.Config{Queues: []queue.Queue{{Name: "old"}}}))
		ok(f.SetConfig(ctx, sampleConfig))
		ok(f.Pause(ctx, "duel", true))
	}, func(ctx context.Context, f fixture) {
		f.expect("config", must(f.Config(ctx)), Config{Config: sampleConfig, Retired: []string{"old"}, Paused: []string{"duel"}})
	}},

	{"pod", func(ctx context.Context, f fixture) {
		must(f.Heartbeat(ctx, samplePod))
		ok(f.Enter(ctx, "pod", sampleRoom("running", "ada").Match))
		must(f.DrainSpare(ctx, "pod", true))
	}, func(ctx context.Context, f fixture) {
		pods, want := must(f.Pods(ctx)), samplePod
		want.Used, want.Age, want.Lapsed = 4, pods[0].Age, min(pods[0].Lapsed, -1)
		f.expect("pods", pods, []Pod{want})
		f.expect("drainers", must(f.Drainers(ctx, pods)), map[string]Drainer{"pod": Scaler})
		f.expect("rooms", must(f.RoomIDs(ctx, "", "", 9)), []string{"running"})
		f.expect("orders", must(f.Heartbeat(ctx, samplePod)), Orders{Ledger: []string{"running"}, Drain: true, Spare: true})
	}},

	{"running room", func(ctx context.Context, f fixture) {
		r := sampleRoom("running", "ada")
		must(f.Reassert(ctx, r, []string{"", "ada"}))
		r.Crashes = 1
		must(f.Save(ctx, Checkpoint{Room: r, State: []byte("state"), Glance: sampleGlance}))
		ok(f.NameHeir(ctx, r, "heir"))
		must(f.SetAside(ctx, sampleLate()))
		ok(f.redis.HSet(ctx, roomKeys("running")[0], "due:2", sampleBan.Until.UnixMilli()).Err()) // or it would lapse
		ok(f.Offer(ctx, "duel", "running"))
	}, func(ctx context.Context, f fixture) {
		want := sampleRoom("running", "ada")
		want.Crashes, want.Heir = 1, "heir"
		f.expect("room", must(f.Room(ctx, "running")), want)
		f.expect("standing", must(f.Standing(ctx, want)), Owned)
		f.expect("checkpoint", string(must(f.Load(ctx, "running"))), "state")
		f.expect("listing", must(f.Listings(ctx, "running")), []Listing{{ID: "running", Queue: "duel", Game: "relic", State: Running, Pod: "pod", Glance: sampleGlance}})
		f.expect("seat", f.holding("ada"), Holding{Room: "running", Seat: 1})
		f.expect("latecomer", must(f.Latecomer(ctx, "running", 2)), &sampleSeat)
		turn := Turn{Queue: "duel", store: f.Store}
		f.expect("openings", must(turn.Openings(ctx, sampleQueue, "build", 1)), []Opening{{Room: "running", Seats: []int{0, 3}, Allows: 1}})
	}},

	{"ended room", func(ctx context.Context, f fixture) {
		for id, outcome := range map[string]Outcome{"ended": {Result: new(sampleResult("ended"))}, "closed": {Reason: "everybody left"}} {
			must(f.Reassert(ctx, sampleRoom(id, "bo"), nil))
			ok(f.End(ctx, sampleRoom(id, "bo"), outcome))
		}
	}, func(ctx context.Context, f fixture) {
		f.expect("result", must(f.Room(ctx, "ended")).Outcome, Outcome{Result: new(sampleResult("ended"))})
		f.expect("reason", must(f.Room(ctx, "closed")).Outcome, Outcome{Reason: "everybody left"})
		f.expect("unrecorded", must(f.TakeResults(ctx, Unrecorded, 9, time.Minute)), []control.Result{sampleResult("ended")})
	}},

	{"result", func(ctx context.Context, f fixture) {
		ok(f.Report(ctx, new(sampleResult("rated"))))
		must(f.Record(ctx, sampleRated(), time.Hour, true))
	}, func(ctx context.Context, f fixture) {
		f.expect("result", must(f.Result(ctx, "rated")), new(sampleRated()))
		f.expect("undelivered", must(f.TakeResults(ctx, Undelivered, 9, time.Minute)), []control.Result{sampleRated()})
		results, _, err := f.Results(ctx, "", 1)
		ok(err)
		f.expect("newest", results, []*control.Result{new(sampleRated())})
	}},

	{"rating", func(ctx context.Context, f fixture) {
		must(f.AddContender(ctx, "duel", "bo", Contender{Name: "Bo", Rating: rating.Rating{Mu: 25, Sigma: 8}, Matches: 4}))
		must(f.Rate(ctx, sampleResult("rated"), func([]control.Standing, []rating.Rating) []rating.Rating { return []rating.Rating{sampleRating} }))
	}, func(ctx context.Context, f fixture) {
		again := must(f.Rate(ctx, sampleResult("rated"), func(_ []control.Standing, before []rating.Rating) []rating.Rating { return before }))
		f.expect("a result that was counted", again, sampleRated())
		bo := control.Ranked{Rank: 1, Player: control.Player{ID: "bo", Name: "Bo"}, Rating: sampleRated().Standings[0].Rating.After, Matches: 5}
		f.expect("leaderboard", must(f.Leaderboard(ctx, "duel", 0, 9, "bo")), control.Leaderboard{Items: []control.Ranked{bo}, Total: 1, Player: &bo})
		f.expect("ladders", must(f.Ladders(ctx)), []string{"duel"})
	}},

	{"ticket", func(ctx context.Context, f fixture) {
		must(f.Enqueue(ctx, sampleTicket, asking))
		must(f.Enqueue(ctx, Ticket{ID: sampleSeat.Ticket, Queue: "duel", Members: []Member{sampleSeat.Member}}, asking))
		f.claim(sampleLate())
		f.lapse(queueKeys("duel")[5])
	}, func(ctx context.Context, f fixture) {
		f.expect("claims", must(f.Reclaim(ctx, "duel", 9)), []Match{sampleLate()})
		turn := must(f.TakeTurn(ctx, "duel", "test"))
		f.expect("waiters", len(must(turn.Waiters(ctx, 9))), 1)
		f.expect("tickets", must(turn.Tickets(ctx, []TicketID{sampleTicket.ID})), map[TicketID]Ticket{sampleTicket.ID: sampleTicket})
		f.expect("terms", f.holding("eve").Ticket.Terms(), Terms{Size: 2, Skill: 25, Group: PrivateGroup("ABC234"), Expect: 4})
		f.expect("a renewal", must(f.Enqueue(ctx, sampleTicket, renewing)).Ticket, sampleTicket.ID)
	}},

	{"party", func(ctx context.Context, f fixture) {
		p, err := f.onParty(ctx, "ABC234", "create", "dee", encode(sampleMember("dee")), Format, "duel", 4)
		ok(f.enter(ctx, "dee", p, err))
		must(f.JoinParty(ctx, p.Code, sampleMember("eve")))
	}, func(ctx context.Context, f fixture) {
		f.expect("party", must(f.PartyOf(ctx, "dee")), Party{Code: "ABC234", Queue: "duel", Members: []Member{sampleMember("dee"), sampleMember("eve")}})
	}},

	{"ban", func(ctx context.Context, f fixture) {
		must(f.SetBan(ctx, sampleBan, true))
	}, func(ctx context.Context, f fixture) {
		f.expect("ban", must(f.BanOf(ctx, "gus")), &sampleBan)
		f.expect("bans", must(f.Bans(ctx, "", 9)), []Ban{sampleBan})
	}},

	{"audit", func(ctx context.Context, f fixture) {
		must(f.Begin(ctx, "key", new(sampleChange), Answer{Request: "hash", Try: "try"}))
		ok(f.Finish(ctx, "key", sampleChange, &sampleAnswer))
	}, func(ctx context.Context, f fixture) {
		f.expect("log", must(f.Audit(ctx, 0, 9)), []Change{sampleChange})
		f.expect("a repeat", must(f.Begin(ctx, "key", new(sampleChange), Answer{Request: "hash", Try: "again"})), &sampleAnswer)
	}},

	{"notice", func(ctx context.Context, f fixture) {
		for _, n := range sampleNotices {
			ok(f.Post(ctx, n))
		}
	}, func(ctx context.Context, f fixture) {
		notices, _, err := f.Notices(ctx, "0-1")
		ok(err)
		f.expect("notices", notices, sampleNotices)
	}},

	{"decision", func(ctx context.Context, f fixture) {
		ok(f.RecordDecision(ctx, sampleDecision))
	}, func(ctx context.Context, f fixture) {
		f.expect("decisions", must(f.Decisions(ctx)), []Decision{sampleDecision})
	}},
}
