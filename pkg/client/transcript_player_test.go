package client

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/testenv/fakegateway"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/game"
)

type fields = map[string]any

// A scriptedPlayer is a program that uses the client as docs/client.md says to, and reports what it is told.
type scriptedPlayer struct {
	t       *testing.T
	record  func(kind string, value any)
	cluster *scriptedCluster
	jitter  float64
	tokens  []string
	region  string
	onEvent func(Event)
	cancel  context.CancelFunc // It ends the latest step's context.
	// dialOnce connects for the first step that needs it. It returns nil if that failed.
	dialOnce func() *Client

	mu    sync.Mutex
	match *Match
}

func newScriptedPlayer(t *testing.T, record func(string, any), cluster *scriptedCluster) *scriptedPlayer {
	p := &scriptedPlayer{t: t, record: record, cluster: cluster, jitter: 1}
	p.dialOnce = sync.OnceValue(p.dial)
	t.Cleanup(func() {
		if c := p.dialOnce(); c != nil {
			c.Close()
		}
	})
	return p
}

func (p *scriptedPlayer) dial() *Client {
	options := Options{
		Games: []*game.Game{testgame.Game}, Name: "Ada", Region: p.region,
		OnRegion:       func(name string, reason RegionReason) { p.record("app region", fields{"name": name, "reason": reason}) },
		OnParty:        p.reportParty,
		OnAnnouncement: func(text string) { p.record("app announcement", fields{"text": text}) },
		OnAssigned:     func(string, string) { go p.takeSeat() },
	}
	if p.tokens != nil {
		asked := 0
		options.FreshToken = func(context.Context) (string, error) {
			asked++
			return p.tokens[min(asked, len(p.tokens))-1], nil
		}
	}
	config := options.config()
	config.NewDriver = p.cluster.newDriver
	config.Random = func() float64 { return p.jitter }
	c, err := dial(p.t.Context(), fakegateway.URL, config)
	p.reportError(err)
	return c
}

// perform starts a step. The client's calls wait, so each has a goroutine.
func (p *scriptedPlayer) perform(kind string, value []byte) {
	args := fromJSON[struct {
		Tokens                           []string
		Queue, Rematch, Room, Text, Code string
		Region, Name                     string
		Data                             any
	}](value)
	switch kind {
	case "player cancels":
		p.cancel()
		return
	case "player connects":
		p.tokens, p.region = args.Tokens, args.Region
	}
	ctx, cancel := context.WithCancel(p.t.Context())
	p.cancel = cancel
	options := p.playOptions()
	options.Data, options.Rematch = args.Data, args.Rematch
	go func() {
		c := p.dialOnce()
		if c == nil {
			return
		}
		switch kind {
		case "player connects":
		case "player queues":
			for again := true; again; {
				again = p.playOut(c.Play(ctx, args.Queue, options))
			}
		case "player follows":
			p.playOut(c.Follow(ctx, options))
		case "player watches":
			p.playOut(c.Watch(ctx, args.Room, WatchOptions{
				OnEvent: options.OnEvent, OnPlayers: options.OnPlayers, OnRestored: options.OnRestored, OnCutOff: options.OnCutOff,
			}))
		case "player chooses-region":
			p.reportError(c.SetRegion(args.Name))
		case "player leaves":
			p.currentMatch().Leave()
		case "player says":
			p.reportAnswer(p.currentMatch().Say(ctx, args.Text))
		case "player creates-party":
			_, err := c.CreateParty(ctx, PartyOptions{})
			p.reportAnswer(err)
		case "player joins-party":
			_, err := c.JoinParty(ctx, args.Code, PartyOptions{})
			p.reportAnswer(err)
		case "player leaves-party":
			p.reportAnswer(c.LeaveParty(ctx))
		default:
			p.t.Errorf("there is no step %q", kind)
		}
	}()
}

func (p *scriptedPlayer) playOptions() PlayOptions {
	return PlayOptions{
		OnQueued: func(waiting int, estimate time.Duration) {
			p.record("app queued", fields{"waiting": waiting, "estimate": estimate.Milliseconds()})
		},
		OnPlayers: func(players []Player) {
			var names []string
			for _, player := range players {
				names = append(names, player.Name)
			}
			p.record("app players", fields{"names": names})
		},
		OnSaid:     func(from Player, text string) { p.record("app said", fields{"from": from.Name, "text": text}) },
		OnClosing:  func(in time.Duration) { p.record("app closing", fields{"ms": in.Milliseconds()}) },
		OnFinished: func(r *Result) { p.record("app finished", fields{"id": r.ID}) },
		OnLoading: func(waiting int, in time.Duration) {
			p.record("app loading", fields{"waiting": waiting, "ms": in.Milliseconds()})
		},
		OnRestored: func() { p.record("app restored", nil) },
		OnCutOff:   func(cutOff bool) { p.record("app cut-off", cutOff) },
		OnEvent:    p.onEvent,
	}
}

func (p *scriptedPlayer) currentMatch() *Match {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.match
}

// takeSeat plays a match that the player did not queue for, once they have finished any other.
func (p *scriptedPlayer) takeSeat() {
	if m := p.currentMatch(); m != nil && !m.Watching() {
		<-m.Done()
	}
	p.playOut(p.dialOnce().AwaitMatch(p.t.Context(), p.playOptions()))
}

// playOut reports a match until it ends, and returns whether to queue again.
func (p *scriptedPlayer) playOut(m *Match, err error) (again bool) {
	if err != nil {
		p.reportError(err)
		return false
	}
	p.mu.Lock()
	p.match = m
	p.mu.Unlock()
	if m.Stats().Snapshots > 0 {
		p.record("app match", fields{"room": m.Room(), "watching": m.Watching()})
	}
	result, err := m.Result()
	if err != nil {
		p.reportError(err)
		return false
	}
	var points []int
	for _, standing := range result.Standings {
		points = append(points, standing.Points)
	}
	p.record("app result", fields{"id": result.ID, "points": points})
	return result.Again
}

func (p *scriptedPlayer) reportParty(party *Party) {
	var members []string
	if party != nil {
		for _, member := range party.Members {
			members = append(members, member.ID)
		}
	}
	p.record("app party", fields{"members": members})
}

// reportError leaves out what the player brought about, by cancelling or leaving.
func (p *scriptedPlayer) reportError(err error) {
	if err != nil && !errors.Is(err, context.Canceled) && codeOf(err) != CodeLeft {
		p.record("app error", fields{"code": codeOf(err)})
	}
}

func (p *scriptedPlayer) reportAnswer(err error) { p.record("app answer", fields{"code": codeOf(err)}) }

// codeOf returns the code of an [Error], the text of any other error, or "" for nil.
func codeOf(err error) string {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	if err != nil {
		return err.Error()
	}
	return ""
}
