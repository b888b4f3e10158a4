package lobby

import (
	"context"
	"errors"
	"time"

	"github.com/tickyard/tickyard/gateway/internal/session"
	"github.com/tickyard/tickyard/internal/cluster/accounts"
	"github.com/tickyard/tickyard/internal/cluster/hooks"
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
	return &Moderator{services: s, hook: runner.Studio.Moderate, guard: runner.RequestGuard("moderate", moderateHookTimeout)}
}

// name returns the name that other players are to see, or why the player cannot play under theirs.
func (m *Moderator) name(ctx context.Context, p control.Player) (string, *control.Problem) {
	given, err := m.services.Store.Records.Renames.Get(ctx, p.ID)
	if err != nil {
		return "", m.services.Report.Unavailable("check your name", err)
	}
	if given != "" {
		return given, nil
	}
	masked := m.services.Catalog.Latest().Words.Mask(p.Name)
	name, problem := m.ask(ctx, hooks.Text{Player: p, Text: masked, IsName: true})
	if problem != nil || name == masked {
		return name, problem
	}
	name, err = accounts.CleanName(name)
	if err != nil {
		return "", m.services.Report.Unavailable("check the name that the Moderate hook returned", err)
	}
	return name, nil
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

// Chat returns what a room is to hear of a player's message, or why it hears nothing.
func (m *Moderator) Chat(ctx context.Context, p control.Player, room, text string) (string, *control.Problem) {
	text, problem := m.Mask(text)
	if problem != nil {
		return "", problem
	}
	if policy := m.services.Catalog.Latest().Policy; len(policy.ChatOffQueues) > 0 {
		listings, err := m.services.Store.Rooms.Listings(ctx, room)
		if err != nil {
			return "", m.services.Report.Unavailable("send your message", err)
		}
		if queue := listings[0].Queue; queue == "" || !policy.AllowsChat(queue) {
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
