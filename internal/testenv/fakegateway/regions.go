package fakegateway

import (
	"encoding/json"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A State says how a region answers new requests. The WebSockets that are open stay as they are.
type State string

// The states of a region. The zero state is like Open.
const (
	Open     State = "open"
	Closed   State = "closed"   // It answers, and says that it is not open.
	Silent   State = "silent"   // Requests hang.
	Refusing State = "refusing" // Requests fail at once.
)

// A Region is served at http://NAME.test.
type Region struct {
	Name  string
	MS    int // This is how long a latency probe takes. Other requests take no time.
	State State
}

func (r Region) host() string { return r.Name + ".test" }

// Regions are those of a fake gateway, which at first has none. They are safe for concurrent use.
type Regions struct {
	mu     sync.Mutex
	list   []Region
	probes int
}

// Set replaces the regions. The first is also served at [URL].
func (rs *Regions) Set(list []Region) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.list = list
}

// SetState changes the state of a region that has been set.
func (rs *Regions) SetState(name string, state State) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.list[slices.IndexFunc(rs.list, func(r Region) bool { return r.Name == name })].State = state
}

// Probes returns how many latency probes have been answered.
func (rs *Regions) Probes() int {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	return rs.probes
}

// of returns the region that a request is for, which is zero if there are none.
func (rs *Regions) of(request *http.Request) Region {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if len(rs.list) == 0 {
		return Region{}
	}
	i := slices.IndexFunc(rs.list, func(r Region) bool { return r.host() == request.Host })
	return rs.list[max(i, 0)]
}

// guard passes on the requests for the regions that answer. The others' hang until ended is closed, or fail.
func (rs *Regions) guard(routes http.Handler, ended <-chan struct{}) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		switch rs.of(request).State {
		case Silent:
			<-ended
		case Refusing:
			panic(http.ErrAbortHandler)
		default:
			routes.ServeHTTP(w, request)
		}
	}
}

func (rs *Regions) serveList(w http.ResponseWriter, request *http.Request) {
	list := control.RegionList{Region: rs.of(request).Name}
	if list.Region == "" {
		http.NotFound(w, request)
		return
	}
	rs.mu.Lock()
	for _, r := range rs.list {
		list.Items = append(list.Items, control.Region{Name: r.Name, URL: "http://" + r.host(), Open: r.State != Closed})
	}
	rs.mu.Unlock()
	_ = json.NewEncoder(w).Encode(list)
}

func (rs *Regions) serveProbe(w http.ResponseWriter, request *http.Request) {
	r := rs.of(request)
	if !sched.Sleep(request.Context(), time.Duration(r.MS)*time.Millisecond) {
		return
	}
	rs.mu.Lock()
	rs.probes++
	rs.mu.Unlock()
	_ = json.NewEncoder(w).Encode(control.LatencyProbe{Region: r.Name, Open: r.State != Closed})
}
