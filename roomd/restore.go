package roomd

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/placement"
	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/transport/podlink"
)

// maxCrashes is how many pods in a row a room may be found dead on, soon after it
// came to each, before it is taken for the cause.
const maxCrashes = 3

func (p *pod) answerAlive(_ context.Context, instance string) error {
	if instance != p.self.Instance {
		return errors.New("this is another process")
	}
	return nil
}

// inherit restores a room for a player who has come to it, if the directory has it
// waiting for this pod and its own does not answer. A pod that has only lost Redis
// still does, so it keeps its rooms.
func (p *pod) inherit(ctx context.Context, id string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), podlink.Inherit.Timeout) // others may be waiting too
	defer cancel()
	if r, standby := p.room(id), false; r != nil && r.loop.do(func() { standby = r.standby() }) && standby {
		// Its pod may have died while moving it here.
		if record, err := p.orphan(ctx, id); err != nil || record.Heir != p.self.ID {
			return cmp.Or(err, errors.New("the room is on its way here"))
		}
		r.discard()
	}
	return p.once(id, func() error {
		record, err := p.orphan(ctx, id)
		if err != nil {
			return err
		}
		return p.takeFromCheckpoint(ctx, record)
	})
}

// orphan returns a room that is this pod's to restore, or says why it is not.
func (p *pod) orphan(ctx context.Context, id string) (*cluster.Room, error) {
	record, err := p.Store.Rooms.Get(ctx, id)
	switch {
	case err != nil:
		return nil, err
	case record == nil || record.State != cluster.Running || (record.Heir != p.self.ID && record.Pod != p.self.ID):
		return nil, errors.New("the room is not waiting for this pod")
	case p.endAgain(ctx, record):
		return nil, errOver
	case !p.runs(record):
		return nil, errors.New("this pod has another build of its game")
	}
	return record, p.checkSilent(ctx, record)
}

func (p *pod) runs(record *cluster.Room) bool {
	build, _ := p.self.Build(record.Queue.Game)
	return build.Build == record.Build
}

// bequeath finds an heir for a room that this pod ran with another build, before it
// restarted. The matchmakers do not, since they take the pod for alive.
func (p *pod) bequeath(ctx context.Context, record *cluster.Room) {
	_ = placement.NominateSuccessor(ctx, p.Store, record) // the next heartbeat tries again
}

func (p *pod) checkSilent(ctx context.Context, record *cluster.Room) error {
	pods, err := p.Store.Fleet.CachedPods(ctx)
	i := slices.IndexFunc(pods, func(old cluster.Pod) bool { return old.Instance == record.Instance && old.ID != p.self.ID })
	if i >= 0 && podlink.Alive.Ask(ctx, p.Network(), pods[i].Address, record.Instance) == nil {
		return errors.New("the room's own pod is alive")
	}
	return err
}

func (p *pod) takeFromCheckpoint(ctx context.Context, record *cluster.Room) error {
	next := record.Next(p.self)
	next.Restores, next.Crashes = record.Restores+1, record.Crashes+1
	// Loading first leaves nothing that can fail between owning and running.
	state, err := p.Store.Rooms.Load(ctx, record.Room)
	gone := errors.Is(err, cluster.ErrNoCheckpoint)
	if err != nil && !gone {
		return err
	}
	if owned, err := p.Store.Rooms.Transfer(ctx, next, record.Owner); !owned {
		return errors.Join(err, errors.New("the room has gone elsewhere"))
	}
	p.open(next, func(r *room) {
		switch {
		case gone:
			r.end(cluster.Outcome{Reason: cluster.ServerLost})
		case next.Crashes > maxCrashes:
			r.fail("the match was given up, since every server that ran it crashed")
		case len(state) == 0:
			r.begin()
		default:
			r.restore(state)
		}
	})
	return nil
}

// restore goes on from a checkpoint, with every player away until they come.
func (r *room) restore(state []byte) {
	var c checkpoint
	err := json.Unmarshal(state, &c)
	for i := range c.Seats {
		c.Seats[i].Session = "" // it may have changed since
	}
	if err == nil {
		err = r.load(&c)
	}
	if err != nil {
		r.log.Error("could not restore a room", "error", err)
		r.end(cluster.Outcome{Reason: cluster.ServerLost})
		return
	}
	r.run()
	r.pod.metrics.restores.Inc()
	r.announce("room.restored", roomEvent{})
	r.log.Warn("restored a room", "tick", r.core.Frame().Tick(), "restores", r.restores)
}

func (r *room) load(c *checkpoint) error {
	config, err := r.configure()
	if err != nil {
		return err
	}
	frame, err := c.frame(r.game, len(r.seats))
	if err == nil {
		r.core = authority.Restore(config, frame)
		r.adopt(c)
	}
	return err
}
