package admin

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/admin/internal/peer"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/store/audit"
	"github.com/tickyard/tickyard/internal/cluster/store/erasures"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

// A region is a running admin with its own Redis, whose way to the records store can be cut.
type region struct {
	desk
	redisURL string
	records  *uplink
}

// An uplink is a [redis.Limiter] that counts the round trips to the records store, or refuses them.
type uplink struct {
	cut   atomic.Bool
	trips atomic.Int64
}

func (u *uplink) Allow() error {
	if u.cut.Load() {
		return store.ErrRecordsAway
	}
	u.trips.Add(1)
	return nil
}

func (*uplink) ReportResult(error) {}

func connect(t *testing.T, url string, limiter redis.Limiter) *redis.Client {
	options := must(redis.ParseURL(url))
	options.Limiter = limiter
	client := redis.NewClient(options)
	t.Cleanup(func() { client.Close() })
	return client
}

// startRegion runs an admin whose configuration lists eu, us and asia. It stands in for the
// region's matchmaker too, and publishes its status.
func startRegion(t *testing.T, name, recordsURL string) region {
	r := region{redisURL: testenv.RealRedis(t), records: new(uplink)}
	log := slog.New(slog.DiscardHandler)
	ready := make(chan struct{})
	env := process.Env{
		Region: name, Store: store.NewRegional(connect(t, r.redisURL, nil), connect(t, recordsURL, r.records), name),
		Bus: must(bus.Open(testenv.RealNATS(t), log)), Keys: must(token.NewKeys("a secret of at least thirty-two bytes")),
		Log: log, Metrics: prometheus.NewRegistry(), Ready: func() { close(ready) },
	}
	t.Cleanup(env.Bus.Close)
	t.Setenv("TICKYARD_ADMIN_TOKEN", "token")
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	r.desk = desk{&admin{Env: env}, t, "http://" + listener.Addr().String()}
	config := queue.Config{Queues: []queue.Queue{duel}, KeepResults: time.Hour}
	for _, listed := range []string{"eu", "us", "asia"} {
		config.Regions = append(config.Regions, queue.Region{Name: listed, URL: "https://" + listed + ".test"})
	}
	r.check(env.Store.Config.Set(t.Context(), config))
	r.publish()

	// Each region's token has another name, so that the audit log shows whose was used.
	settings := Settings{Listener: listener, Tokens: []Token{{Name: "op-" + name, Secret: "token", Operator: true}}}
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { expect.Equal(t, "admin's error", Run(t.Context(), env, settings), nil) })
	running.Go(func() {
		for sched.Sleep(t.Context(), 200*time.Millisecond) {
			r.publish()
		}
	})
	<-ready
	return r
}

// publish ignores errors, which come when the records store is cut off or the test ends.
func (r region) publish() {
	config, _ := r.Store.Config.Get(r.t.Context())
	_ = r.Store.Records.Directory.Publish(r.t.Context(), cluster.RegionStatus{
		Name: r.Region, Closed: config.Closed, Load: cluster.RegionLoad{Pods: 2, Seats: 100, UsedSeats: 8},
		Queues: []cluster.QueueState{{Name: duel.Name, HasSeats: true}},
	})
}

func startTwoRegions(t *testing.T) (eu, us region) {
	records := testenv.RealRedis(t)
	return startRegion(t, "eu", records), startRegion(t, "us", records)
}

// seat starts a duel in which a player holds a seat.
func (r region) seat(p control.Player) *cluster.Room {
	room := r.start(p, bo)
	r.check(r.Store.Players.Reseat(r.t.Context(), room.Room, []string{p.ID}))
	return room
}

func (r region) isPaused() bool { return len(must(r.Store.Config.Get(r.t.Context())).Paused) > 0 }

// auditLog returns who did what in which region, oldest first.
func (r region) auditLog() (log string) {
	for _, c := range must(r.Store.Records.Audit.List(r.t.Context(), 0, 100)) {
		log = fmt.Sprintf("%s %s %s %d\n", c.By, c.Action, c.Region, c.Status) + log
	}
	return log
}

func (r region) request(method, path, key string) *http.Response {
	request := must(http.NewRequestWithContext(r.t.Context(), method, r.url+path, nil))
	request.Header = http.Header{"Authorization": {"Bearer token"}, keyHeader: {key}}
	response := must(http.DefaultClient.Do(request))
	r.t.Cleanup(func() { response.Body.Close() })
	return response
}

func words(table string) string { return regexp.MustCompile(` +`).ReplaceAllString(table, " ") }

func TestOneAdminSteersAnotherRegion(t *testing.T) {
	eu, us := startTwoRegions(t)
	room := us.seat(ada)

	eu.ctl("--region", "us", "queues", "pause", "duel")
	expect.Equal(t, "whether us is paused", us.isPaused(), true)
	expect.Equal(t, "whether eu is paused", eu.isPaused(), false)
	expectText(t, eu.ctl("--region", "us", "queues", "list"), "paused")
	eu.expectRefusal(`there is no pod "none"`, "--region", "us", "pods", "show", "none")

	// An id that names a region comes before the selector, and a player is found with none.
	expectText(t, words(eu.ctl("--region", "eu", "rooms", "show", room.Room)), "REGION us")
	expectText(t, words(eu.ctl("players", "show", ada.ID)), "STATE playing", "REGION us", room.Room)
	eu.ctl("announce", "hello", "--room", room.Room)
	eu.ctl("players", "kick", ada.ID)
	notices, _, err := us.Store.Notices.After(t.Context(), "0-1")
	us.check(err)
	expect.Equal(t, "the notices in us", fmt.Sprint(notices), fmt.Sprint([]cluster.Notice{{Announce: true, Text: "hello", Room: room.Room}, {Kick: true, Player: ada.ID, Room: room.Room}}))

	// What all regions share needs no region, so a stray variable does no harm.
	eu.ctl("--region", "mars", "chat", "off")
	must(us.Store.Records.Results.Import(t.Context(), time.Hour, us.end(room)))
	expectText(t, words(eu.ctl("matches", "list")), "MATCH REGION ENDED", room.Room+" us ")
	expect.Equal(t, "the audit log", eu.auditLog(), "op-eu pause-queue us 200\nop-eu announce us 202\nop-eu kick-player us 202\nop-eu set-chat  200\n")
	expectText(t, words(us.ctl("audit")), "NUMBER REGION AT", "1 us ", "4 - ")

	eu.expectRefusal(`there is no region "mars"; there is eu, us, asia`, "--region", "mars", "pods", "list")
	eu.expectRefusal(`there is no region "mars"`, "rooms", "show", "mars_abc")
}

func TestARepeatedChangeIsMadeOnceThroughEitherRegion(t *testing.T) {
	eu, us := startTwoRegions(t)
	const pause = "/v1/queues/duel/pause?region=us"
	eu.request(http.MethodPost, pause, "key") //nolint:bodyclose // request does
	us.ctl("queues", "resume", "duel")
	expect.Equal(t, "the repeat's status", eu.request(http.MethodPost, pause, "key").StatusCode, http.StatusOK) //nolint:bodyclose // request does
	expect.Equal(t, "whether us is paused again", us.isPaused(), false)
	status := eu.request(http.MethodPost, "/v1/queues/duel/pause", "key").StatusCode //nolint:bodyclose // request does
	expect.Equal(t, "the status of the same key for another region", status, http.StatusUnprocessableEntity)
}

func TestARepeatedKickGetsItsFirstAnswerAfterThePlayerHasLeft(t *testing.T) {
	eu, us := startTwoRegions(t)
	room := us.seat(ada)
	kick := func() int {
		return eu.request(http.MethodPost, "/v1/players/"+url.PathEscape(ada.ID)+"/kick", "key").StatusCode //nolint:bodyclose // request does
	}
	expect.Equal(t, "the status", kick(), http.StatusAccepted)
	us.end(room)
	expect.Equal(t, "the repeat's status", kick(), http.StatusAccepted)
	expect.Equal(t, "the audit log", eu.auditLog(), "op-eu kick-player us 202\n")
}

func TestAReaderCannotChangeAnotherRegion(t *testing.T) {
	d := newDesk(t, testenv.RealRedis(t))
	d.Region, d.drop = "us", func(string) {}
	w := httptest.NewRecorder()
	d.servePeers(d.routeAPI())(w, httptest.NewRequest(http.MethodPost, "/v1/queues/duel/pause", nil), peer.Caller{Name: "reader"})
	expect.Equal(t, "the status", w.Code, http.StatusForbidden)
}

func TestAnotherRegionsEventsCanBeFollowed(t *testing.T) {
	eu, us := startTwoRegions(t)
	stream := eu.request(http.MethodGet, "/v1/events?region=us&type=room", "") //nolint:bodyclose // request does
	const events = 500
	eu.Bus.Announce(bus.Event{Type: "room.started", Data: "in eu"})
	for i := range events {
		us.Bus.Announce(bus.Event{Type: "room.started", Data: i})
	}
	lines := bufio.NewScanner(stream.Body)
	for i := 0; i < events; {
		if !lines.Scan() {
			t.Fatalf("the stream ended after %d events with %v", i, lines.Err())
		}
		if strings.HasPrefix(lines.Text(), "data: ") {
			expectText(t, lines.Text(), fmt.Sprintf(`"data":%d}`, i))
			i++
		}
	}
}

func TestClosingTheLastOpenRegionWarns(t *testing.T) {
	eu, us := startTwoRegions(t)
	expectNoText(t, eu.ctl("regions", "close", "us"), "Warning")
	expectText(t, words(eu.ctl("regions")), "eu (here) open 2 8/100 0 0 0 https://eu.test", "us closed 2", "asia never seen - -")
	eu.expectRefusal("region us is closed to new matches", "--region", "us", "matches", "create", "duel", "a", "b")
	expectText(t, us.ctl("regions", "close", "eu"), "Warning: no other region is open")
	eu.ctl("regions", "open", "us")
	expectNoText(t, eu.ctl("regions", "close", "eu"), "Warning")
	eu.expectRefusal(`there is no region "mars"`, "regions", "close", "mars")
}

func TestEachRegionHasOneState(t *testing.T) {
	seats, none := []cluster.QueueState{{}, {HasSeats: true}}, []cluster.QueueState{{}}
	view := regionView{own: "own", config: cluster.Config{Closed: true}, published: map[string]cluster.RegionStatus{
		"own": {Queues: seats}, "open": {Queues: seats}, "full": {Queues: none}, "closed": {Closed: true, Queues: none},
		"not_answering": {Closed: true, Age: time.Minute}, "unlisted": {}, "removed": {Age: time.Minute},
	}}
	view.config.Queues = []queue.Queue{duel}
	for _, name := range []string{"own", "open", "full", "closed", "not_answering", "never_seen"} {
		view.config.Regions = append(view.config.Regions, queue.Region{Name: name})
	}
	states := func() (all []string) {
		for _, name := range view.names() {
			all = append(all, view.describe(name).State)
		}
		return all
	}
	expect.Equal(t, "the states", fmt.Sprint(states()), "[closed open full closed not_answering never_seen unlisted]")
	expect.Equal(t, "the warning", view.closingWarning(), "")
	delete(view.published, "open")
	expectText(t, view.closingWarning(), "is full")

	view.published, view.unreadable = nil, errors.New("away")
	expect.Equal(t, "the states without the records store", fmt.Sprint(states()), "[closed unknown unknown unknown unknown unknown]")
	expectText(t, view.closingWarning(), "it is not known")
}

func TestARegionIsSteeredWithoutTheRecordsStoreAndAuditedLater(t *testing.T) {
	eu, us := startTwoRegions(t)
	ticket := cluster.Ticket{ID: cluster.Terms{Size: 1}.NewID(), Queue: duel.Name, Members: []cluster.Member{{Player: ada}}}
	must(eu.Store.Queues.Enqueue(t.Context(), ticket, cluster.Asker{ID: "gateway", New: true}))
	eu.records.cut.Store(true)
	expectText(t, eu.ctl("regions", "close", "eu"), "Warning: the records store does not answer")
	eu.ctl("players", "kick", ada.ID)
	eu.ctl("queues", "pause", "duel")
	expect.Equal(t, "whether eu is paused", eu.isPaused(), true)
	expectText(t, words(eu.ctl("regions")), "Warning: the other regions cannot be seen", "eu (here) closed", "us unknown")
	eu.expectRefusal("region us is reached through the records store, which does not answer", "--region", "us", "pods", "list")
	eu.expectRefusal("nothing was done, since the records store cannot be reached", "players", "ban", ada.ID)
	eu.expectRefusal("but us and asia did not", "players", "kick", "elsewhere")
	expect.Equal(t, "the audit log during the outage", us.auditLog(), "")

	eu.records.cut.Store(false)
	testenv.Await(t, "the backlog to arrive", func() bool { return us.auditLog() != "" })
	expect.Equal(t, "the audit log after it", us.auditLog(), "op-eu close-region eu 200\nop-eu kick-player eu 202\nop-eu pause-queue eu 200\n")
}

func TestAChangeHasOneEntryHoweverItReachesTheLog(t *testing.T) {
	testenv.OnEachRealRedis(t, func(t *testing.T, url string) {
		r := region{desk: newDesk(t, url)}
		ctx, log, backlog := t.Context(), r.Store.Records.Audit, r.Store.AuditBacklog
		begun := audit.Change{ID: "1", At: now(), By: "ada", Action: "drain-pod", Region: "eu"}
		pending := audit.Answer{Try: "1"}

		// The log took the entry, but its reply was lost.
		must(log.Begin(ctx, "key", new(begun), pending))
		must(backlog.Begin(ctx, "key", new(begun), pending))
		expect.Equal(t, "the try that a repeat meets", must(backlog.Begin(ctx, "key", new(begun), audit.Answer{Try: "2"})).Try, "1")
		finished := begun
		finished.Status = http.StatusAccepted
		for range 2 {
			r.check(backlog.Finish(ctx, "key", finished, nil))
			r.check(backlog.Ship(ctx, log))
		}
		// A copy of the first write was held up in the network.
		must(log.Begin(ctx, "key", new(begun), pending))
		expect.Equal(t, "the audit log", r.auditLog(), "ada drain-pod eu 202\n")

		// One change is still being made, and another's admin has died.
		must(backlog.Begin(ctx, "running", &audit.Change{ID: "2", At: now(), By: "bo"}, pending))
		must(backlog.Begin(ctx, "died", &audit.Change{ID: "3", At: now().Add(-time.Hour), By: "cy"}, pending))
		r.check(backlog.Ship(ctx, log))
		expect.Equal(t, "the audit log", r.auditLog(), "ada drain-pod eu 202\ncy   0\n")
	})
}

func TestAnErasureFinishesOnlyWhenEveryRegionIsClean(t *testing.T) {
	records := testenv.RealRedis(t)
	eu, us := startRegion(t, "eu", records), startRegion(t, "us", records)
	// The test sweeps through a link of its own, so that it decides when.
	eu.peers = peer.NewLink(eu.Env)
	eu.running = t.Context()
	var listening sync.WaitGroup
	t.Cleanup(listening.Wait)
	listening.Go(func() { eu.peers.Run(t.Context(), eu.servePeers(http.NotFoundHandler())) })
	begin := func(player string) (isFinished func() bool) {
		eu.check(eu.beginErasures(t.Context(), erasures.ByPlayer{player: {Player: player, At: now()}}))
		return func() bool {
			eu.check(eu.sweepPending(t.Context()))
			return !must(eu.Store.Records.Erasures.Get(t.Context(), player))[player].FinishedAt.IsZero()
		}
	}

	room := us.seat(ada)
	isFinished := begin(ada.ID)
	notices, _, err := us.Store.Notices.After(t.Context(), "0-1")
	us.check(err)
	expectText(t, fmt.Sprint(notices), "your data is being erased")
	for range 2 {
		expect.Equal(t, "whether it has finished while she plays in us", isFinished(), false)
	}
	us.end(room) // Its result waits in us.
	testenv.Await(t, "the erasure to finish", isFinished)
	expectNoText(t, fmt.Sprint(dump(t, us.redisURL)), ada.Name, ada.ID)

	isFinished = begin("nobody")
	eu.check(eu.Store.Records.Directory.Publish(t.Context(), cluster.RegionStatus{Name: "asia"}))
	expectText(t, fmt.Sprint(eu.sweepPending(t.Context())), "cannot finish until every region has answered: region asia does not answer")
	expectText(t, eu.ctl("players", "erasures"), "not yet")
	startRegion(t, "asia", records)
	expect.Equal(t, "whether it has finished once asia answers", isFinished(), true)
}

func TestARegionThatHasNoConfigurationYetStillWaitsForTheOthersToErase(t *testing.T) {
	own, records := connect(t, testenv.RealRedis(t), nil), connect(t, testenv.RealRedis(t), nil)
	env := process.Env{Region: "asia", Store: store.NewRegional(own, records, "asia"), Keys: must(token.NewKeys("a secret of at least thirty-two bytes"))}
	asia := desk{admin: &admin{Env: env, peers: peer.NewLink(env)}, t: t}
	asia.check(asia.Store.Records.Directory.Publish(t.Context(), cluster.RegionStatus{Name: "eu"}))
	asia.check(asia.Store.Records.Erasures.Begin(t.Context(), erasures.Erasure{Player: ada.ID, At: now()}))
	expectText(t, fmt.Sprint(asia.sweepPending(t.Context())), "region eu does not answer")

	stopped := regionView{own: "asia", published: map[string]cluster.RegionStatus{"eu": {Age: time.Minute}}}
	expect.Equal(t, "the regions to wait for, when eu has stopped", fmt.Sprint(stopped.others()), "[eu]")
}

func TestAnErasureClearsEveryAuditEntryThatWaited(t *testing.T) {
	url := testenv.RealRedis(t)
	d := newDesk(t, url)
	for i := range 1000 {
		change := audit.Change{ID: fmt.Sprint(i), At: now(), Action: "kick-player", Target: ada.ID, Body: ada.Name, Status: http.StatusAccepted}
		d.check(d.Store.AuditBacklog.Finish(t.Context(), change.ID, change, nil))
	}
	must(d.sweepRegion(t.Context(), []string{ada.ID}))
	expect.Equal(t, "how often her name is left", strings.Count(fmt.Sprint(dump(t, url)), ada.Name), 0)
}

// An endlessScan is a [redis.Hook] that stands in for a store that is too large or too far to scan in time.
type endlessScan struct{}

func (endlessScan) DialHook(next redis.DialHook) redis.DialHook { return next }

func (endlessScan) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (endlessScan) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if cmd.Name() == "scan" {
			<-ctx.Done()
		}
		return next(ctx, cmd)
	}
}

func TestAnImportWhoseErasuresOutlastItSaysToWaitForThem(t *testing.T) {
	url := testenv.RealRedis(t)
	near, far := newDesk(t, url), connect(t, url, nil)
	far.AddHook(endlessScan{})
	slow := &admin{Env: process.Env{Store: store.New(far)}}
	records := []adminapi.Record{{Erasure: &adminapi.Erasure{Player: ada.ID, At: now()}}}
	importSlowly := func() error {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := slow.importErasures(ctx, records)
		return err
	}
	expectText(t, fmt.Sprint(importSlowly()), "admin carries on with them, so wait")
	near.check(near.sweepPending(t.Context()))
	expect.Equal(t, "the error once they are", importSlowly(), nil)
}

func TestAnImportTakesFewRoundTripsToTheRecordsStore(t *testing.T) {
	eu := startRegion(t, "eu", testenv.RealRedis(t))
	const each = 70
	lines := []any{map[string]int{"tickyard_records": 1}}
	for i := range each {
		id := fmt.Sprint("player", i)
		lines = append(lines,
			adminapi.Record{Erasure: &adminapi.Erasure{Player: "gone" + id, At: now()}},
			adminapi.Record{Ban: &adminapi.Ban{Player: id, At: now()}},
			adminapi.Record{Rating: &adminapi.Ranking{Queue: duel.Name, Player: id, Sigma: 1}},
			adminapi.Record{Result: &control.Result{ID: id, Room: id, Queue: duel.Name, EndedAt: now(), Standings: []control.Standing{{}}}},
			adminapi.Record{Profile: &adminapi.Profile{Player: id, Revision: 1, Data: json.RawMessage("{}")}},
			adminapi.Record{Rename: &adminapi.Rename{Player: id, Name: "Renamed"}},
			adminapi.Record{Report: &adminapi.Report{At: now(), Reporter: bo, Reported: control.Player{ID: id}}})
	}
	var text []byte
	for _, line := range append(lines, map[string]int{"count": 7 * each}) {
		text = append(append(text, must(json.Marshal(line))...), '\n')
	}
	file := filepath.Join(t.TempDir(), "records.jsonl")
	eu.check(os.WriteFile(file, text, 0o600))

	before := eu.records.trips.Load()
	expectText(t, eu.ctl("import", file), fmt.Sprintf("Added %d. Skipped 0", 7*each))
	expect.Below(t, "the round trips", eu.records.trips.Load()-before, 80)
	expect.Equal(t, "the board, on which all are banned", eu.board(duel.Name), "")
}

func TestAClusterWithNoRegionsSaysSo(t *testing.T) {
	d := newDesk(t, testenv.RealRedis(t))
	d.play(ada, bo)
	d.ctl("queues", "pause", "duel")
	expect.Equal(t, "the list", d.ctl("regions"), "This cluster has no regions.\n")
	expectNoText(t, d.ctl("matches", "list")+d.ctl("audit")+d.ctl("players", "show", ada.ID), "REGION")
	d.expectRefusal("started without --region", "--region", "eu", "pods", "list")
	d.expectRefusal("started without --region", "regions", "close", "eu")
	d.expectRefusal(`there is no room "no_such"`, "rooms", "show", "no_such")
}

func TestEveryLocatedRouteExists(t *testing.T) {
	paths := newDesk(t, testenv.RealRedis(t)).api.OpenAPI().Paths
	for _, routes := range []map[string]locator{selectable, selfLocating} {
		for pattern := range routes {
			method, path, _ := strings.Cut(pattern, " ")
			item := paths[path]
			if item == nil || (method == http.MethodGet && item.Get == nil) || (method == http.MethodPost && item.Post == nil) {
				t.Errorf("the API has no route %s", pattern)
			}
		}
	}
}
