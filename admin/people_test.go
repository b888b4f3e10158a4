package admin

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"github.com/tickyard/tickyard/internal/cli/ctl"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/rating"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
)

var (
	ada  = control.Player{ID: "studio/ada<1>", Name: "Ada Lovelace"}
	bo   = control.Player{ID: "bo", Name: "<b>Bo</b>"}
	duel = queue.Queue{Name: "duel", Teams: 2, MaxPlayers: 2, TeamSize: 1, Rated: true}
)

// A desk is an admin with a real Redis, which a test operates through ctl.
type desk struct {
	*admin
	t   *testing.T
	url string
}

func newDesk(t *testing.T, redisURL string) desk {
	log := slog.New(slog.DiscardHandler)
	s := must(store.Open(t.Context(), redisURL))
	t.Cleanup(s.Close)
	b := must(bus.Open(testenv.RealNATS(t), log))
	t.Cleanup(b.Close)
	a := &admin{Env: process.Env{Store: s, Bus: b, Log: log}, running: t.Context(), tokens: []Token{{Name: "op", Secret: "token", Operator: true}}}
	server := httptest.NewServer(a.serveOperators(a.routeAPI()))
	t.Cleanup(server.Close)
	t.Setenv("TICKYARD_ADMIN_TOKEN", "token")
	d := desk{a, t, server.URL}
	d.check(s.Config.Set(t.Context(), queue.Config{Queues: []queue.Queue{duel}, KeepResults: time.Hour}))
	return d
}

func (d desk) check(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d desk) try(args ...string) (string, error) {
	var out bytes.Buffer
	command, err := kong.Must(new(ctl.Command)).Parse(append([]string{"--url", d.url}, args...))
	if err == nil {
		err = command.Run(ctl.Terminal{Context: d.t.Context(), Stdout: &out, Stderr: &out})
	}
	return out.String(), err
}

func (d desk) ctl(args ...string) string {
	d.t.Helper()
	out, err := d.try(args...)
	d.check(err)
	return out
}

func (d desk) expectRefusal(words string, args ...string) {
	d.t.Helper()
	_, err := d.try(args...)
	expectText(d.t, fmt.Sprint(err), words)
}

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("got %s\nwant it to have %q", text, part)
		}
	}
}

func expectNoText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("got %s\nwant it not to have %q", text, part)
		}
	}
}

// start places a duel on a pod.
func (d desk) start(players ...control.Player) *cluster.Room {
	m := cluster.Match{Room: control.RoomInRegion(d.Region, token.NewID()), Queue: duel}
	for seat, p := range players {
		m.Seats = append(m.Seats, cluster.MatchSeat{Seat: seat})
		m.Seats[seat].ID, m.Seats[seat].Name = p.ID, p.Name
	}
	must(d.Store.Rooms.Place(d.t.Context(), cluster.Placement{Match: m, Pod: cluster.Pod{ID: "pod", Instance: "i"}}))
	return must(d.Store.Rooms.Get(d.t.Context(), m.Room))
}

// end does what a pod does at the end of a duel.
func (d desk) end(room *cluster.Room) control.Result {
	r := control.Result{ID: room.Room, Room: room.Room, Queue: duel.Name, Rated: true, Region: d.Region, EndedAt: time.Now().UTC()}
	for _, s := range room.Seats {
		r.Standings = append(r.Standings, control.Standing{Occupant: control.Occupant{Seat: s.Seat, Player: s.ID, Name: s.Name}, Rank: s.Seat + 1})
	}
	d.check(d.Store.Rooms.End(d.t.Context(), room, cluster.Outcome{Result: &r}))
	return r
}

// rate does a matchmaker's first step. The first seat gains 2 points of skill, and the second loses them.
func (d desk) rate(r control.Result) control.Result {
	return must(d.Store.Records.Ratings.Rate(d.t.Context(), r, time.Now(), func(_ []control.Standing, ratings []rating.Rating) []rating.Rating {
		ratings[0].Mu += 2
		ratings[1].Mu -= 2
		return ratings
	}))
}

// record does what a matchmaker and a Result hook do with a result, and leaves an arena's kind of receipt too.
func (d desk) record(r control.Result) control.Result {
	ctx, records := d.t.Context(), d.Store.Records
	r = d.rate(r)
	must(records.Results.RecordWithEvent(ctx, r, time.Hour, true, time.Now()))
	for _, s := range r.Standings {
		d.check(records.Profiles.Update(ctx, s.Player, func(json.RawMessage) (json.RawMessage, error) { return []byte(`{"coins":7}`), nil }))
		d.check(records.Results.ReportStay(ctx, &control.Result{ID: "stay-" + r.ID + fmt.Sprint(s.Seat), Room: r.Room, Standings: r.Standings}, s.Player, "ticket"))
	}
	return r
}

func (d desk) finish(room *cluster.Room) control.Result { return d.record(d.end(room)) }

func (d desk) play(winner, loser control.Player) control.Result {
	return d.finish(d.start(winner, loser))
}

func (d desk) backup() string {
	file := filepath.Join(d.t.TempDir(), "backup.jsonl")
	d.ctl("export", file)
	return file
}
