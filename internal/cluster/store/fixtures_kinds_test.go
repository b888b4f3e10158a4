package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/rating"
	"github.com/tickyard/tickyard/internal/cluster/store/audit"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/ratings"
	"github.com/tickyard/tickyard/internal/cluster/store/results"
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
	samplePod    = cluster.Pod{
		ID: "pod", Instance: "instance", Address: "127.0.0.1:7000", MaxSeats: 100,
		Builds:   []cluster.Build{{Rules: sampleRules(), Bundle: "bundle"}},
		PodState: cluster.PodState{Draining: true, Overloaded: true, Load: cluster.Load{Rooms: 1, Players: 2, Relayed: 3, Tick: 4, Slowest: 5, Late: 6}},
	}
	sampleSummary = cluster.RoomSummary{Tick: 120, AgeMS: 2000, Bots: 3, People: []cluster.SeatSummary{{
		Occupant: control.Occupant{Seat: 1, Team: 1, Player: "ada", Name: "Ada"}, Quality: cluster.Quality{Link: "webrtc", RTTMS: 40, Loss: 0.1, Missed: 0.2},
	}}}
	sampleTicket = cluster.Ticket{
		ID: "WORD,2,25.00,4,party:ABC234", Queue: "duel", Members: []cluster.Member{sampleMember("dee"), sampleMember("eve")},
		Order: &cluster.Order{Rated: true, Options: map[string]any{"salt": 1.0}},
	}
	sampleSeat     = cluster.MatchSeat{Seat: 2, Ticket: "LATE,1,0.00,0,", Member: sampleMember("fay")}
	sampleBan      = cluster.Ban{Player: "gus", Reason: "cheating", By: "operator", At: sampleTime, Until: sampleTime.AddDate(200, 0, 0)}
	sampleChange   = audit.Change{Number: 1, At: sampleTime, By: "operator", Address: "127.0.0.1", Action: "ban", Target: "gus", Body: "{}", Status: 200}
	sampleAnswer   = audit.Answer{Request: "hash", Try: "try", Status: 200, Type: "application/json", Body: []byte("{}")}
	sampleNotices  = []cluster.Notice{{Ban: &sampleBan, Player: "gus"}, {Unban: true, Player: "gus"}, {Kick: true, Text: "why", Player: "gus", Room: "running"}, {Announce: true, Text: "soon"}}
	sampleRating   = rating.Rating{Mu: 27.5, Sigma: 7.25}
	sampleDecision = cluster.Decision{
		Since: sampleTime, At: sampleTime.Add(time.Second), Action: "drain", Reason: "Spare", Message: "words", Pod: "pod", Error: "refused",
		Replicas: 1, Wanted: 2, Seats: 3, Used: 4, Waiting: 5,
	}
)

func sampleRules() queue.Rules {
	rules := queue.RulesOf(fixtures.Game)
	rules.Build = "build"      // the true one changes with the physics
	rules.DefaultOptions = nil // The first release did not publish these. sampleBuilds has them.
	return rules
}

func sampleMember(id string) cluster.Member {
	m := member(id)
	m.Data, m.Granted, m.Team = json.RawMessage(`{"skin":1}`), json.RawMessage(`{"skin":2}`), new(1)
	return m
}

func sampleRoom(id, player string) *cluster.Room {
	return &cluster.Room{
		Match: cluster.Match{ID: id, Room: id, Queue: sampleQueue, Seed: 1<<63 + 5, Seats: []cluster.MatchSeat{{Seat: 1, Ticket: "SPENT,1,0.00,0,", Member: sampleMember(player)}}},
		Site:  cluster.Site{Owner: cluster.Owner{Epoch: 3, Token: "token"}, State: cluster.Running, Pod: "pod"}, Instance: "instance", Build: "build", Bundle: "bundle", Restores: 2,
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

func sampleLate() cluster.Match {
	return cluster.Match{ID: "late", Room: "running", Late: true, Queue: sampleQueue, Seats: []cluster.MatchSeat{sampleSeat}}
}

// A sampleKind writes one kind of record, and reads it, as the services do.
type sampleKind struct {
	name        string
	write, read func(context.Context, fixture)
}

var sampleKinds = []sampleKind{
	{"config", func(ctx context.Context, f fixture) {
		ok(f.Config.Set(ctx, queue.Config{Queues: []queue.Queue{{Name: "old"}}}))
		ok(f.Config.Set(ctx, sampleConfig))
		ok(f.Config.Pause(ctx, "duel", true))
	}, func(ctx context.Context, f fixture) {
		f.expect("config", must(f.Config.Get(ctx)), cluster.Config{Config: sampleConfig, Retired: []string{"old"}, Paused: []string{"duel"}})
	}},

	{"pod", func(ctx context.Context, f fixture) {
		must(f.Fleet.Heartbeat(ctx, samplePod))
		ok(f.Fleet.Register(ctx, "pod", sampleRoom("running", "ada").Match))
		must(f.Fleet.DrainSpare(ctx, "pod", true))
	}, func(ctx context.Context, f fixture) {
		pods, want := must(f.Fleet.Pods(ctx)), samplePod
		want.Used, want.Age, want.Lapsed = 4, pods[0].Age, min(pods[0].Lapsed, -1)
		f.expect("pods", pods, []cluster.Pod{want})
		f.expect("drainers", must(f.Fleet.Drainers(ctx, pods)), map[string]cluster.Drainer{"pod": cluster.Scaler})
		f.expect("rooms", must(f.Fleet.RoomIDs(ctx, "", "", 9)), []string{"running"})
		f.expect("orders", must(f.Fleet.Heartbeat(ctx, samplePod)), cluster.Orders{Ledger: []string{"running"}, Drain: true, Spare: true})
	}},

	{"running room", func(ctx context.Context, f fixture) {
		r := sampleRoom("running", "ada")
		must(f.Rooms.Reassert(ctx, r, []string{"", "ada"}))
		r.Crashes = 1
		must(f.Rooms.Save(ctx, cluster.Checkpoint{Room: r, State: []byte("state"), Summary: sampleSummary}))
		must(f.Rooms.NameHeir(ctx, r, "heir"))
		must(f.Rooms.SetAside(ctx, sampleLate()))
		ok(f.redis.HSet(ctx, keys.Room("running")[0], "due:2", sampleBan.Until.UnixMilli()).Err()) // or it would lapse
		ok(f.Queues.Advertise(ctx, "duel", "running"))
	}, func(ctx context.Context, f fixture) {
		want := sampleRoom("running", "ada")
		want.Crashes, want.Heir = 1, "heir"
		f.expect("room", must(f.Rooms.Get(ctx, "running")), want)
		f.expect("ownership", must(f.Rooms.Ownership(ctx, want)), cluster.Owned)
		f.expect("checkpoint", string(must(f.Rooms.Load(ctx, "running"))), "state")
		f.expect("listing", must(f.Rooms.Listings(ctx, "running")), []cluster.Listing{{ID: "running", Queue: "duel", Game: "relic", State: cluster.Running, Pod: "pod", RoomSummary: sampleSummary}})
		f.expect("seat", f.holding("ada"), cluster.Holding{Room: "running", Seat: 1})
		f.expect("latecomer", must(f.Rooms.Latecomer(ctx, "running", 2)), &sampleSeat)
		turn := must(f.Queues.TakeTurn(ctx, "duel", "test"))
		f.expect("openings", must(turn.Openings(ctx, sampleQueue, "build", 1)), []cluster.Opening{{Room: "running", Seats: []int{0, 3}, Allows: 1}})
	}},

	{"ended room", func(ctx context.Context, f fixture) {
		for id, outcome := range map[string]cluster.Outcome{"ended": {Result: new(sampleResult("ended"))}, "closed": {Reason: "everybody left"}} {
			must(f.Rooms.Reassert(ctx, sampleRoom(id, "bo"), nil))
			ok(f.Rooms.End(ctx, sampleRoom(id, "bo"), outcome))
		}
	}, func(ctx context.Context, f fixture) {
		f.expect("result", must(f.Rooms.Get(ctx, "ended")).Outcome, cluster.Outcome{Result: new(sampleResult("ended"))})
		f.expect("reason", must(f.Rooms.Get(ctx, "closed")).Outcome, cluster.Outcome{Reason: "everybody left"})
		f.expect("unrecorded", must(f.Records.Results.Take(ctx, results.Unrecorded, 9, time.Minute)), []control.Result{sampleResult("ended")})
	}},

	{"result", func(ctx context.Context, f fixture) {
		ok(f.Records.Results.Report(ctx, new(sampleResult("rated"))))
		must(f.Records.Results.Record(ctx, sampleRated(), time.Hour, true))
	}, func(ctx context.Context, f fixture) {
		f.expect("result", must(f.Records.Results.Get(ctx, "rated")), new(sampleRated()))
		f.expect("undelivered", must(f.Records.Results.Take(ctx, results.Undelivered, 9, time.Minute)), []control.Result{sampleRated()})
		newest, _, err := f.Records.Results.List(ctx, "", 1)
		ok(err)
		f.expect("newest", newest, []*control.Result{new(sampleRated())})
	}},

	{"rating", func(ctx context.Context, f fixture) {
		must(f.Records.Ratings.Import(ctx, "duel", ratings.Entry{Player: "bo", Contender: ratings.Contender{Name: "Bo", Rating: rating.Rating{Mu: 25, Sigma: 8}, Matches: 4}}))
		must(f.Records.Ratings.Rate(ctx, sampleResult("rated"), time.Now(), func([]control.Standing, []rating.Rating) []rating.Rating { return []rating.Rating{sampleRating} }))
	}, func(ctx context.Context, f fixture) {
		again := must(f.Records.Ratings.Rate(ctx, sampleResult("rated"), time.Now(), func(_ []control.Standing, before []rating.Rating) []rating.Rating { return before }))
		f.expect("a result that was counted", again, sampleRated())
		bo := control.Ranked{Rank: 1, Player: control.Player{ID: "bo", Name: "Bo"}, Rating: sampleRated().Standings[0].Rating.After, Matches: 5}
		f.expect("leaderboard", must(f.Records.Ratings.Leaderboard(ctx, "duel", 0, 9, "bo")), control.Leaderboard{Items: []control.Ranked{bo}, Total: 1, Player: &bo})
		f.expect("ladders", must(f.Records.Ratings.Ladders(ctx)), []string{"duel"})
	}},

	{"ticket", func(ctx context.Context, f fixture) {
		must(f.Queues.Enqueue(ctx, sampleTicket, asking))
		must(f.Queues.Enqueue(ctx, cluster.Ticket{ID: sampleSeat.Ticket, Queue: "duel", Members: []cluster.Member{sampleSeat.Member}}, asking))
		f.claim(sampleLate())
		f.expire(keys.Queue("duel")[5])
	}, func(ctx context.Context, f fixture) {
		f.expect("claims", must(f.Queues.Reclaim(ctx, "duel", 9)), []cluster.Match{sampleLate()})
		turn := must(f.Queues.TakeTurn(ctx, "duel", "test"))
		f.expect("waiters", len(must(turn.Waiters(ctx, 9))), 1)
		f.expect("tickets", must(turn.Tickets(ctx, []cluster.TicketID{sampleTicket.ID})), map[cluster.TicketID]cluster.Ticket{sampleTicket.ID: sampleTicket})
		f.expect("terms", f.holding("eve").Ticket.Terms(), cluster.Terms{Size: 2, Skill: 25, Group: cluster.PrivateGroup("ABC234"), Expect: 4})
		f.expect("a renewal", must(f.Queues.Enqueue(ctx, sampleTicket, renewing)).Ticket, sampleTicket.ID)
	}},

	{"party", func(ctx context.Context, f fixture) {
		random := must(f.Parties.Create(ctx, "", sampleMember("dee"), "duel", 4)).Code
		for i, key := range keys.Party(random) {
			ok(f.redis.Rename(ctx, key, keys.Party("ABC234")[i]).Err())
		}
		ok(f.redis.Set(ctx, keys.PartyOf("dee"), "ABC234", cluster.PartyLease).Err())
		must(f.Parties.Join(ctx, "ABC234", sampleMember("eve")))
	}, func(ctx context.Context, f fixture) {
		f.expect("party", must(f.Parties.Renew(ctx, "dee")), cluster.Party{Code: "ABC234", Queue: "duel", Members: []cluster.Member{sampleMember("dee"), sampleMember("eve")}})
	}},

	{"ban", func(ctx context.Context, f fixture) {
		must(f.Records.Bans.Set(ctx, sampleBan, true))
	}, func(ctx context.Context, f fixture) {
		f.expect("ban", must(f.Records.Bans.Get(ctx, "gus")), &sampleBan)
		f.expect("bans", must(f.Records.Bans.List(ctx, "", 9)), []cluster.Ban{sampleBan})
	}},

	{"audit", func(ctx context.Context, f fixture) {
		must(f.Records.Audit.Begin(ctx, "key", new(sampleChange), audit.Answer{Request: "hash", Try: "try"}))
		ok(f.Records.Audit.Finish(ctx, "key", sampleChange, &sampleAnswer))
	}, func(ctx context.Context, f fixture) {
		f.expect("log", must(f.Records.Audit.List(ctx, 0, 9)), []audit.Change{sampleChange})
		f.expect("a repeat", must(f.Records.Audit.Begin(ctx, "key", new(sampleChange), audit.Answer{Request: "hash", Try: "again"})), &sampleAnswer)
	}},

	{"notice", func(ctx context.Context, f fixture) {
		for _, n := range sampleNotices {
			ok(f.Notices.Post(ctx, n))
		}
	}, func(ctx context.Context, f fixture) {
		notices, _, err := f.Notices.After(ctx, "0-1")
		ok(err)
		f.expect("notices", notices, sampleNotices)
	}},

	{"decision", func(ctx context.Context, f fixture) {
		ok(f.Decisions.Record(ctx, sampleDecision))
	}, func(ctx context.Context, f fixture) {
		f.expect("decisions", must(f.Decisions.Latest(ctx)), []cluster.Decision{sampleDecision})
	}},
}
