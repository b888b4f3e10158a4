package lobby

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tickyard/tickyard/gateway/internal/session"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/accounts"
	"github.com/tickyard/tickyard/internal/cluster/hooks"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const moderateHookTimeout = 2 * time.Second

var errChatOff = control.Problemf(control.Refused, "chat is turned off")

// A Moderator applies the operators' policy and the studio's Moderate hook to names and chat. It
// is safe for concurrent use.
type Moderator struct {
	services *Services
	hook     func(context.Context, hooks.Text) (string, error) // or nil
	guard    *hooks.Guard
}

// NewModerator returns the moderator of a gateway.
func NewModerator(s *Services, runner *hooks.Runner) *Moderator {
	return &Moderator{services: s, hook: runner.Moderate, guard: runner.RequestGuard("moderate", moderateHookTimeout)}
}

// checkNames gives some members the names that other players are to see, or says why the first
// cannot play under theirs. The hook sees only the first, since it saw the others when they joined.
func (m *Moderator) checkNames(ctx context.Context, members []cluster.Member, records []store.PlayerRecord) *control.Problem {
	asker := members[0].Player
	words := m.services.Catalog.Latest().Words
	for i, member := range members {
		members[i].Name = cmp.Or(records[i].Rename, words.Mask(member.Name))
	}
	if records[0].Rename != "" {
		return nil
	}
	name, problem := m.ask(ctx, hooks.Text{Player: asker, Text: members[0].Name, IsName: true})
	if problem != nil || name == members[0].Name {
		return problem
	}
	var err error
	members[0].Name, err = accounts.CleanName(name)
	if err != nil {
		return m.services.Report.Unavailable("check the name that the Moderate hook returned", err)
	}
	return nil
}

// checkName is checkNames for one player who makes a party or joins one.
func (m *Moderator) checkName(ctx context.Context, member cluster.Member) (cluster.Member, *control.Problem) {
	members := []cluster.Member{member}
	records, problem := m.services.Records.lookUp(ctx, store.Lookup{Players: []string{member.ID}})
	if problem == nil {
		problem = m.checkNames(ctx, members, records)
	}
	return members[0], problem
}

// ChatMayWait reports whether [Moderator.Chat] may have to wait for Redis or the hook.
func (m *Moderator) ChatMayWait() bool {
	view := m.services.Catalog.Latest()
	return m.hook != nil || len(view.Policy.ChatOffQueues) > 0
}

// Mask is [Moderator.Chat] for when that would not wait.
func (m *Moderator) Mask(text string) (string, *control.Problem) {
	view := m.services.Catalog.Latest()
	if view.Policy.ChatOff {
		return "", errChatOff
	}
	return view.Words.Mask(text), nil
}

// Chat returns what a room is to hear of a player's message, or why it hears nothing. It calls
// findQueue for the room's queue only if that matters.
func (m *Moderator) Chat(ctx context.Context, p control.Player, text string, findQueue func() (string, error)) (string, *control.Problem) {
	text, problem := m.Mask(text)
	if problem != nil {
		return "", problem
	}
	if policy := m.services.Catalog.Latest().Policy; len(policy.ChatOffQueues) > 0 {
		queue, err := findQueue()
		if err != nil {
			return "", m.services.Report.Unavailable("send your message", err)
		}
		if !policy.AllowsChat(queue) {
			return "", errChatOff
		}
	}
	return m.ask(ctx, hooks.Text{Player: p, Text: text})
}

func (m *Moderator) ask(ctx context.Context, t hooks.Text) (string, *control.Problem) {
	if m.hook == nil {
		return t.Text, nil
	}
	text, err := hooks.Call(ctx, m.guard, "", func(ctx context.Context) (string, error) { return m.hook(ctx, t) }, "player", t.Player.ID)
	if refusal, refused := errors.AsType[hooks.Refusal](err); refused {
		return "", control.Problemf(control.Refused, "%s", refusal.Reason)
	}
	if err != nil {
		return "", session.Unavailable("check what you wrote")
	}
	return text, nil
}
