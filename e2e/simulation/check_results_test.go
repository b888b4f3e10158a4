package simulation

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/virtual"
	"github.com/tickyard/tickyard/internal/testenv/virtual/memredis"
)

// This file checks results and ratings.

const (
	resultKeyPrefix = "tickyard:result:"
	resultsTag      = "tickyard:{results}:"

	// maxIdleInARatedLoss is the longest that the cluster may keep a player from a match, at a
	// stretch, and still lower their rating for it. A pod allows 5 s, and takes up to 3 s to
	// notice a stalled gateway. The rest is for loading the game.
	maxIdleInARatedLoss = 10 * time.Second
	// comeBackWithin is how long a player's own absence may still keep them away after its end.
	comeBackWithin = 10 * time.Second
)

// A resultWatch sees each result wherever it appears: at a player, in Redis, on NATS and at
// the webhook.
type resultWatch struct {
	cluster *testCluster
	byID    map[string]*resultHistory
	all     []*resultHistory // in the order in which they appeared
}

// A resultHistory is where one id has been seen.
type resultHistory struct {
	*control.Result        // as it was first seen
	firstSeen       string // where
	ratings         string // It is empty until the result has been seen with them.

	recorded                  bool
	announcements, deliveries int
}

func newResultWatch(c *testCluster) *resultWatch {
	return &resultWatch{cluster: c, byID: map[string]*resultHistory{}}
}

func endOf(r *control.Result) time.Duration { return r.EndedAt.Sub(virtual.Epoch) }

// see checks that one id has one content.
//
// The exception is the ratings in it. If Redis loses them, the result is rated again, and
// perhaps from other ratings, because earlier matches were lost too.
func (w *resultWatch) see(r *control.Result, where string) *resultHistory {
	c, h := w.cluster, w.byID[r.ID]
	if h == nil {
		h = &resultHistory{Result: r, firstSeen: where}
		w.byID[r.ID] = h
		w.all = append(w.all, h)
	}
	if describe(r) != describe(h.Result) {
		c.violate("one id has two contents: %s %s, and %s %s", describe(h.Result), h.firstSeen, describe(r), where)
	}
	ratings := ratingsIn(r)
	if ratings != "" && h.ratings != "" && ratings != h.ratings && !c.recordsLostSince(endOf(r)) {
		c.violate("result %s was rated twice: as %s, and %s as %s", r.ID, h.ratings, where, ratings)
	}
	if ratings != "" {
		h.ratings = ratings
	}
	return h
}

func ratingsIn(r *control.Result) (text string) {
	for _, s := range r.Everyone() {
		if s.Rating != nil {
			text += fmt.Sprint(*s.Rating)
		}
	}
	return text
}

// told takes a stay that the cluster has just ended.
func (w *resultWatch) told(st *stay) {
	for _, r := range []*control.Result{st.last.OwnResult, st.last.Result} {
		if r != nil {
			w.see(r, "at "+st.player.id)
		}
	}
}

func (w *resultWatch) written(writes []memredis.Write) {
	for _, write := range writes {
		id, isResult := strings.CutPrefix(write.Args[1], resultKeyPrefix)
		if !isResult || write.Args[0] != "SET" {
			continue
		}
		if r := w.stored(id); r != nil {
			w.cluster.Tracef("redis: has the result %s", describe(r))
			w.see(r, "in Redis").recorded = true
			w.checkRatings(r)
		}
	}
}

// stored returns the result that Redis has under just this id, or nil.
func (w *resultWatch) stored(id string) *control.Result {
	r := must(w.cluster.store.Records.Results.Get(context.Background(), id))
	if r == nil || r.ID != id {
		return nil
	}
	return r
}

// announced checks that a result is recorded once, unless Redis has lost that record.
func (w *resultWatch) announced(e bus.Event) {
	r, isResult := e.Data.(control.Result)
	if !isResult {
		return
	}
	h := w.see(&r, "on NATS")
	w.checkOwn(&r, "NATS")
	h.announcements++
	if h.announcements > 1 && !w.cluster.recordsLostSince(endOf(&r)) {
		w.cluster.violate("result %s was recorded and announced twice", r.ID)
	}
}

func (w *resultWatch) delivered(id string, body []byte) {
	var event struct{ Data control.Result }
	err := json.Unmarshal(body, &event)
	if err != nil || event.Data.ID != id {
		w.cluster.violate("the webhook got the id %s with the body %s", id, body)
		return
	}
	w.see(&event.Data, "at the webhook").deliveries++
	w.checkOwn(&event.Data, "webhook")
}

// checkOwn checks that a region announces and delivers only the results of its own matches.
func (w *resultWatch) checkOwn(r *control.Result, where string) {
	if c := w.cluster; control.RegionOfRoom(r.Room) != c.region {
		c.violate("the %s of region %s got the result of room %s", where, c.region, r.Room)
	}
}

// checkRatings checks that no rating falls because of the cluster. A player who neither quit
// nor went away must not count as having left, and must have been able to play.
func (w *resultWatch) checkRatings(r *control.Result) {
	c := w.cluster
	match := interval{c.directory.room(r.Room).beganAt - comeBackWithin, endOf(r)}
	for _, s := range r.Everyone() {
		if s.Rating == nil || s.Rating.After.Mu >= s.Rating.Before.Mu {
			continue
		}
		p := c.player(s.Player)
		quit := slices.ContainsFunc(p.stays, func(st *stay) bool { return st.room == r.Room && st.quit })
		idle := time.Duration(s.Figures[longestIdleFigure]) * time.Second / time.Duration(c.game.TickRate)
		switch {
		case quit || p.absentDuring(match):
		case s.Left:
			c.violate("%s kept trying to play, and lost rating for leaving: %s", p.id, describe(r))
		case idle > maxIdleInARatedLoss:
			c.violate("%s lost rating in a match that the cluster kept them from for %v: %s", p.id, idle, describe(r))
		}
	}
}

// pending names a result that has yet to be recorded or delivered, or returns "".
func (w *resultWatch) pending() string {
	c := w.cluster
	for _, id := range c.recordsClient().HKeys(context.Background(), c.recordsTag()+"bodies").Val() {
		return "result " + id + " waits for a matchmaker"
	}
	if c.recordsApart() && must(c.store.Outbox.ResultForwarder.Backlog(context.Background())).Count > 0 {
		return "a result waits to be forwarded"
	}
	return ""
}

// checkAll makes the checks that need every result to have been dealt with.
func (w *resultWatch) checkAll() {
	w.cluster.studio.checkAll()
	for _, h := range w.all {
		w.checkKept(h)
	}
	for _, p := range w.cluster.players {
		w.checkCountedOnce(p)
		for _, st := range p.stays {
			w.checkNotContradicted(st)
			w.checkPlaceStands(st)
			w.checkOnePerStay(p, st.room)
		}
	}
}

// checkKept checks that a result which anybody saw is recorded and delivered.
//
// There are two exceptions. A pod can lose a room, or die, between telling the players and
// telling Redis. And Redis can lose a write that it has acknowledged. A pod that was cut off
// between the two may record the same standings without their rating.
func (w *resultWatch) checkKept(h *resultHistory) {
	c := w.cluster
	switch {
	case c.lostWritesSince(endOf(h.Result)):
	case !h.recorded && w.recordedUnrated(h.Result):
	case !h.recorded && !c.directory.room(h.Room).interrupted:
		c.violate("the result %s was seen %s, and was never recorded", describe(h.Result), h.firstSeen)
	case h.recorded && w.stored(h.ID) == nil:
		c.violate("result %s was recorded, and is gone", h.ID)
	case h.recorded && h.deliveries == 0:
		c.violate("result %s was recorded, and never reached the webhook", h.ID)
	}
}

// recordedUnrated reports whether Redis has a result that is the same but for its rating.
func (w *resultWatch) recordedUnrated(r *control.Result) bool {
	unrated := *r
	unrated.ID += "-unrated"
	unrated.Rated = false
	stored := w.stored(unrated.ID)
	return stored != nil && describe(stored) == describe(&unrated)
}

// checkNotContradicted checks that, once a player has been told how a match ended, the match
// is rated by that result or not at all. A result that Redis has lost no longer counts. Nor does
// what a player hears from a copy of the match that Redis brought back, if they heard the result too.
func (w *resultWatch) checkNotContradicted(st *stay) {
	told := st.last.Result
	if told == nil && st.last.Code != control.RoomClosed {
		return
	}
	if told != nil && told.Early { // It says nothing of how the match ended.
		return
	}
	for _, h := range w.all {
		if h.Room != st.room || !h.Rated || st.player.wasTold(h.ID) || w.stored(h.ID) == nil {
			continue
		}
		heard := fmt.Sprintf("%q", st.last.Message)
		if told != nil {
			heard = describe(told)
		}
		w.cluster.violate("%s was told %s, and the match was rated as %s", st.player.id, heard, describe(h.Result))
	}
}

func (p *player) wasTold(resultID string) bool {
	return slices.ContainsFunc(p.stays, func(st *stay) bool { return st.last.Result != nil && st.last.Result.ID == resultID })
}

// checkOnePerStay checks that a player has no more results from a room than stays in it. It
// counts those that Redis has now, since one that Redis lost may be replaced by another.
func (w *resultWatch) checkOnePerStay(p *player, room string) {
	stays := 0
	for _, st := range p.stays {
		if st.room == room {
			stays++
		}
	}
	ids := w.storedFor(p, func(r *control.Result) bool { return r.Room == room })
	if len(ids) > stays {
		w.cluster.violate("%s had %d stays in room %s, and has the results %v", p.id, stays, room, ids)
	}
}

// checkCountedOnce checks that the ladder has counted each of a player's rated results once, from every region.
func (w *resultWatch) checkCountedOnce(p *player) {
	var ids []string
	for _, c := range w.cluster.clusters {
		for _, h := range c.results.all {
			listed := slices.ContainsFunc(h.Everyone(), func(s control.Standing) bool { return s.Player == p.id })
			if listed && h.Rated && w.stored(h.ID) != nil {
				ids = append(ids, h.ID)
			}
		}
	}
	counted := must(w.cluster.store.Records.Ratings.Contenders(context.Background(), duel, p.id))[0].Matches
	if counted != len(ids) {
		w.cluster.violate("the ladder has counted %d matches of %s, whose rated results are %v", counted, p.id, ids)
	}
}

// storedFor returns the ids of some of the results that Redis has of a player.
func (w *resultWatch) storedFor(p *player, wanted func(*control.Result) bool) (ids []string) {
	for _, h := range w.all {
		listed := slices.ContainsFunc(h.Standings, func(s control.Standing) bool { return s.Player == p.id })
		if listed && wanted(h.Result) && w.stored(h.ID) != nil {
			ids = append(ids, h.ID)
		}
	}
	return ids
}
