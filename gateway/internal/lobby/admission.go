package lobby

import (
	"context"
	"errors"
	"time"

	"github.com/tickyard/tickyard/gateway/internal/session"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/hooks"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const queueHookTimeout = 2 * time.Second

// An Admission asks the studio's Queue hook who may play, and with what data. It is safe for
// concurrent use.
type Admission struct {
	services *Services
	studio   hooks.Studio
	guard    *hooks.Guard
}

// NewAdmission returns the admission of a gateway. It lets everybody in if there is no Queue hook.
func NewAdmission(s *Services, runner *hooks.Runner) *Admission {
	return &Admission{services: s, studio: runner.Studio, guard: runner.RequestGuard("queue", queueHookTimeout)}
}

// hasHook reports whether there is a hook to show the profiles of a queue's players to.
func (a *Admission) hasHook(q queue.Queue) bool { return a.studio.For(q.Game).Queue != nil }

// admit returns the members of a ticket with the data that the hook gives them, or why one of
// them cannot play. The first member is the one who asked.
func (a *Admission) admit(ctx context.Context, q queue.Queue, members []cluster.Member, records []store.PlayerRecord, private bool) ([]cluster.Member, *control.Problem) {
	if !a.hasHook(q) {
		return members, nil
	}
	entry := hooks.Entry{Queue: q.Name, Game: q.Game, Private: private}
	for _, m := range members {
		entry.Party = append(entry.Party, m.Player)
	}
	admitted, errs := make([]cluster.Member, len(members)), make([]error, len(members))
	calls := sched.NewGroup(a.services.Scheduler)
	for i, m := range members {
		calls.Go(func() { admitted[i], errs[i] = a.ask(ctx, entry, m, records[i]) })
	}
	calls.Wait()

	for i, err := range errs {
		refusal, refused := errors.AsType[hooks.Refusal](err)
		switch {
		case refused && i == 0:
			return nil, control.Problemf(control.Refused, "%s", refusal.Reason)
		case refused:
			return nil, control.Problemf(control.Refused, "%s cannot play: %s", members[i].Name, refusal.Reason)
		}
	}
	if errors.Join(errs...) != nil {
		return nil, session.Unavailable("check whether you may play")
	}
	return admitted, nil
}

// ask calls the hook for one member.
func (a *Admission) ask(ctx context.Context, entry hooks.Entry, m cluster.Member, record store.PlayerRecord) (cluster.Member, error) {
	entry.Player = m.Player
	entry.Profile, entry.ProfileErr = record.Profile, record.ProfileErr
	if record.ProfileErr != nil && !errors.Is(record.ProfileErr, store.ErrRecordsAway) {
		a.services.Report.Failure("read a profile", record.ProfileErr)
	}
	admitted, err := hooks.Call(ctx, a.guard, m.ID+" "+entry.Queue, func(ctx context.Context) (cluster.Member, error) {
		data := a.studio.PlayerData(entry.Game, m)
		own := entry
		own.Data = data.Pointer()
		if err := a.studio.Queue(ctx, own); err != nil {
			return m, err
		}
		return data.Grant(m)
	}, "player", m.ID, "queue", entry.Queue)
	if err != nil && entry.ProfileErr != nil {
		return m, entry.ProfileErr // With their own profile the player might not be refused.
	}
	return admitted, err
}

// admitToRoom checks a player who opens a private room of a queue, or joins one. Otherwise a
// player whom the hook refuses would keep the host from starting.
func (a *Admission) admitToRoom(ctx context.Context, queueName string, m cluster.Member) *control.Problem {
	if a.studio.Queue == nil || queueName == "" {
		return nil
	}
	_, q, problem := a.services.Catalog.Queue(ctx, queueName)
	if problem != nil || !a.hasHook(q) {
		return problem
	}
	records, problem := a.services.Records.lookUp(ctx, store.Lookup{Players: []string{m.ID}, Profiles: true})
	if problem == nil {
		_, problem = a.admit(ctx, q, []cluster.Member{m}, records, true)
	}
	return problem
}

// admitByCode is like admitToRoom for a player who has a code, which may not be a private room's.
func (a *Admission) admitByCode(ctx context.Context, code string, m cluster.Member) *control.Problem {
	if a.studio.Queue == nil || code == "" {
		return nil
	}
	queueName, err := a.services.Store.Parties.QueueOf(ctx, code)
	if err != nil {
		return a.services.Report.Unavailable("change your party", err)
	}
	return a.admitToRoom(ctx, queueName, m)
}
