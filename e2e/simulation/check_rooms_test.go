package simulation

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/testenv/virtual"
	"github.com/tickyard/tickyard/internal/testenv/virtual/memredis"
)

// This file checks that a room has one owner that can write, and that a player has one seat.

const (
	roomKeyPrefix = "tickyard:{room:"
	instancesKey  = "tickyard:{fleet}:instances"
	statesKey     = "tickyard:{fleet}:states"
)

func roomKey(id string) string { return roomKeyPrefix + id + "}" }

// A directoryWatch follows each write to a room's keys, and knows which process sent it.
type directoryWatch struct {
	cluster *testCluster
	redis   redis.UniversalClient
	rooms   map[string]*roomHistory
}

// A roomHistory is what has become of one room.
type roomHistory struct {
	entry     // as Redis has it now
	beganAt   time.Duration
	arrivedAt time.Duration // on its present pod
	// interrupted is set if a pod lost the room before it could record all that it had to.
	interrupted bool
	// restoreLost is set if Redis has forgotten that the room was restored.
	restoreLost bool
}

// An entry is a room's place in the directory. It is zero if there is none.
type entry struct {
	cluster.Owner
	state     cluster.RoomState
	instance  string
	restores  int
	hasResult bool
}

func newDirectoryWatch(c *testCluster) *directoryWatch {
	return &directoryWatch{cluster: c, redis: c.redis.Direct(), rooms: map[string]*roomHistory{}}
}

func (d *directoryWatch) room(id string) *roomHistory {
	if d.rooms[id] == nil {
		d.rooms[id] = &roomHistory{beganAt: d.cluster.Elapsed()}
	}
	return d.rooms[id]
}

func (d *directoryWatch) read(id string) entry {
	values := d.redis.HMGet(context.Background(), roomKey(id), "epoch", "token", "state", "instance", "restores", "outcome").Val()
	text := func(i int) string {
		field, _ := values[i].(string) // A missing field is nil.
		return field
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(text(i)) // A missing field counts as 0.
		return n
	}
	return entry{
		Owner: cluster.Owner{Epoch: number(0), Token: text(1)}, state: cluster.RoomState(text(2)), instance: text(3),
		restores: number(4), hasResult: strings.Contains(text(5), `"result"`),
	}
}

// reread takes Redis's word for every room, after it has lost writes.
func (d *directoryWatch) reread() {
	for id, room := range d.rooms {
		before := room.entry
		room.entry = d.read(id)
		room.restoreLost = room.restoreLost || room.restores < before.restores
	}
}

func (d *directoryWatch) podOf(instance string) *pod {
	for _, p := range d.cluster.pods {
		if p.instance == instance {
			return p
		}
	}
	return nil
}

// podLost notes that a pod is about to end with work undone.
func (d *directoryWatch) podLost(p *pod) {
	for _, room := range p.rooms() {
		d.room(room.ID).interrupted = true
	}
}

// written takes the writes of one command or script, which all belong to one group of keys.
func (d *directoryWatch) written(from *virtual.Process, writes []memredis.Write) {
	savedCheckpoint := false
	for _, write := range writes {
		command, key := write.Args[0], write.Args[1]
		if command == "HSET" && key == instancesKey {
			d.registered(from, write.Args[3])
		}
		if command == "HSET" && key == statesKey {
			d.reported(from, strings.Contains(write.Args[3], `"draining":true`))
		}
		savedCheckpoint = savedCheckpoint || (command == "SET" && strings.HasSuffix(key, ":checkpoint"))
	}
	if rest, isRoom := strings.CutPrefix(writes[0].Args[1], roomKeyPrefix); isRoom {
		id, _, _ := strings.Cut(rest, "}")
		d.roomWritten(from, id, savedCheckpoint)
	}
}

func (d *directoryWatch) registered(from *virtual.Process, instance string) {
	for _, p := range d.cluster.pods {
		if p.Process == from {
			p.instance = instance
		}
	}
}

// reported starts the clock of an operator's drain when the pod shows that it has the order.
// If Redis loses the order, the pod rightly stops draining, and the clock stops too.
func (d *directoryWatch) reported(from *virtual.Process, draining bool) {
	for _, p := range d.cluster.pods {
		switch {
		case p.Process != from || !p.ordered:
		case draining && p.emptyBy == 0:
			p.emptyBy = d.cluster.Elapsed() + p.drainFor
		case !draining && d.cluster.lostWritesSince(p.orderedAt):
			p.emptyBy = 0
		}
	}
}

func (d *directoryWatch) roomWritten(from *virtual.Process, id string, savedCheckpoint bool) {
	c, room := d.cluster, d.room(id)
	before, after := room.entry, d.read(id)
	room.entry = after
	owner := d.podOf(after.instance)
	if after != before {
		c.Tracef("redis: %v has room %s %s on %v, at epoch %d", from, id, after.state, owner, after.Epoch)
	}
	if after.instance != before.instance {
		room.arrivedAt = c.Elapsed()
	}
	byOwner := owner != nil && owner.Process == from
	justEnded := before.state != cluster.Ended && after.state == cluster.Ended
	room.interrupted = room.interrupted || after.restores > 0 || (justEnded && !byOwner)
	switch {
	case from == nil: // A test is arranging things.
	case savedCheckpoint && !byOwner:
		c.violate("%v saved a checkpoint of room %s, which %v owns", from, id, owner)
	case justEnded && after.hasResult && !byOwner:
		c.violate("%v recorded the result of room %s, which %v owns", from, id, owner)
	case justEnded && !byOwner && owner != nil && c.reachable(owner.Process) && owner.plays(id):
		c.violate("%v closed room %s, which %v owns and is playing", from, id, owner)
	case before.state == cluster.Ended && after.state != cluster.Ended && after.state != "":
		c.violate("%v brought back room %s, which had ended", from, id)
	case after.state != "" && after.Owner != before.Owner && after.Epoch <= before.Epoch:
		c.violate("%v changed the owner of room %s from %v to %v, and the epoch did not rise", from, id, before.Owner, after.Owner)
	}
}

func (p *pod) plays(id string) bool {
	for _, room := range p.rooms() {
		if room.ID == id && room.Playing {
			return true
		}
	}
	return false
}

// oneCopyWithin is how long after a fault a pod may take to find that it has lost a room.
const oneCopyWithin = 5 * time.Second

// checkCopies checks that, while there are no faults, only one pod plays each room.
func (c *testCluster) checkCopies() {
	if c.calmFor() < oneCopyWithin {
		return
	}
	playedBy := map[string]*pod{}
	for _, p := range c.pods {
		for _, room := range p.rooms() {
			if !room.Playing {
				continue
			}
			if other := playedBy[room.ID]; other != nil {
				c.violate("both %v and %v play room %s, %v after the last fault", other, p, room.ID, c.calmFor())
			}
			playedBy[room.ID] = p
		}
	}
}

// checkSeats checks that no player has two seats in the copies of rooms that can write.
//
// It has two exceptions. A seat does not count once the player has left it or been told that
// it is gone, since a restore can undo a departure. And a Redis that loses writes forgets who
// is seated, so until the pods have told it again a player can be given a second seat.
func (c *testCluster) checkSeats() {
	seatedIn := map[string]string{}
	for _, p := range c.pods {
		for _, room := range p.rooms() {
			history := c.directory.room(room.ID)
			if history.Owner != room.Owner || history.state != cluster.Running || c.lostWritesSince(history.beganAt) {
				continue
			}
			for _, id := range room.Players {
				if c.player(id).hasLeft(room.ID) {
					continue
				}
				if other, seated := seatedIn[id]; seated {
					c.violate("%s has a seat in room %s and another in room %s", id, other, room.ID)
				}
				seatedIn[id] = room.ID
			}
		}
	}
}

func (c *testCluster) player(id string) *player {
	return c.players[slices.IndexFunc(c.players, func(p *player) bool { return p.id == id })]
}

// hasLeft reports whether the player has finished a stay in a room.
func (p *player) hasLeft(room string) bool {
	return slices.ContainsFunc(p.stays, func(st *stay) bool { return st.room == room && (st.quit || st.over()) })
}
