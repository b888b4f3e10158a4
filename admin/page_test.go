package admin

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// crowded returns an admin whose Redis has so many rooms of 8 people, a hundred to a pod.
// Only the last is of the queue "rare".
func crowded(tb testing.TB, rooms int) (http.Handler, *store.Store) {
	ctx := tb.Context()
	s := must(store.Open(ctx, testenv.RealRedis(tb)))
	tb.Cleanup(s.Close)
	for first := 0; first < rooms; first += 100 {
		pod := cluster.Pod{ID: "pod" + strconv.Itoa(first/100), Instance: "i", MaxSeats: 800}
		must(s.Fleet.Heartbeat(ctx, pod))
		var placements []cluster.Placement
		for i := range 100 {
			m := cluster.Match{Room: token.NewID(), Queue: queue.Queue{Name: "common", Teams: 8, TeamSize: 1}}
			if first+i == rooms-1 {
				m.Room, m.Queue.Name = "zzzzzzzzzzzzzzzz", "rare"
			}
			placements = append(placements, cluster.Placement{Match: m, Pod: pod})
		}
		must(s.Fleet.Reserve(ctx, placements...))
		var checkpoints []cluster.Checkpoint
		for i, site := range must(s.Rooms.Place(ctx, placements...)) {
			c := cluster.Checkpoint{Room: &cluster.Room{Match: placements[i].Match, Site: site}}
			for seat := range 8 {
				c.Summary.People = append(c.Summary.People, cluster.SeatSummary{
					Occupant: control.Occupant{Seat: seat, Player: token.NewID(), Name: "Guest 0421"}, Quality: cluster.Quality{Link: "webrtc", RTTMS: 40},
				})
			}
			checkpoints = append(checkpoints, c)
		}
		must(s.Rooms.Save(ctx, checkpoints...))
	}
	a := &admin{Env: process.Env{Store: s, Log: slog.New(slog.DiscardHandler)}, tokens: []Token{{Secret: "token"}}}
	return a.serveOperators(a.routeAPI()), s
}

func page[T any](tb testing.TB, api http.Handler, path string) (p adminapi.Page[T]) {
	request, answer := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer token")
	api.ServeHTTP(answer, request)
	if answer.Code != http.StatusOK || json.Unmarshal(answer.Body.Bytes(), &p) != nil {
		tb.Fatalf("%s: %s", path, answer.Body)
	}
	return p
}

// walk returns the ids in a whole list, whose pages must keep to a limit.
func walk(t *testing.T, api http.Handler, path string, limit int) (ids []string) {
	for next, more := "", true; more; more = next != "" {
		p := page[struct{ ID string }](t, api, fmt.Sprintf("%s&limit=%d&cursor=%s", path, limit, next))
		next = p.Next
		if len(p.Items) > limit {
			t.Fatalf("a page of %s has %d items", path, len(p.Items))
		}
		for _, item := range p.Items {
			ids = append(ids, item.ID)
		}
	}
	return ids
}

func TestEveryListGivesEachOfTenThousandRoomsOnceInPages(t *testing.T) {
	api, s := crowded(t, 10_000)
	moment := time.Now()
	for i := range 700 { // more at one moment than fit a batch
		must(s.Records.Results.Import(t.Context(), time.Hour, control.Result{ID: strconv.Itoa(i), EndedAt: moment.Add(-time.Duration(i/600) * time.Second), Standings: []control.Standing{{}}}))
	}
	for path, want := range map[string]int{
		"/v1/rooms?": 10_000, "/v1/rooms?queue=rare": 1, "/v1/rooms?pod=pod7": 100, "/v1/players?pod=pod7": 800, "/v1/pods?": 100, "/v1/matches?": 700,
	} {
		ids := walk(t, api, path, 99)
		slices.Sort(ids)
		if len(ids) != want || len(slices.Compact(ids)) != want {
			t.Errorf("%s has %d items, want %d different ones", path, len(ids), want)
		}
	}
}

// BenchmarkListing fails if a page costs much more among 10,000 rooms than among 200.
func BenchmarkListing(b *testing.B) {
	few, _ := crowded(b, 200)
	many, _ := crowded(b, 10_000)
	var small, large, filtered time.Duration
	measure := func(sum *time.Duration, api http.Handler, path string) {
		began := time.Now()
		page[adminapi.Room](b, api, path)
		*sum += time.Since(began)
	}
	for b.Loop() {
		measure(&small, few, "/v1/rooms")
		measure(&large, many, "/v1/rooms")
		measure(&filtered, many, "/v1/rooms?queue=rare")
	}
	b.ReportMetric(large.Seconds()*1000/float64(b.N), "ms/page")
	b.ReportMetric(filtered.Seconds()*1000/float64(b.N), "ms/search")
	b.ReportMetric(float64(large)/float64(small), "times")
	if large > 2*small {
		b.Errorf("a page took %v, and %v among few rooms", large, small)
	}
}
