package client

// These tests cover what the Go client does not share with the JavaScript SDK.

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/tickyard/tickyard/internal/testenv/testgame"
)

func TestWhereTheGoClientDiffersFromTheSDK(t *testing.T) {
	for name, script := range map[string]string{
		"Dial makes one attempt": `
			player queues {"queue":"duel"}
			include guest
			gateway sends {"type":"error","about":"hello","code":"unavailable"}
			client hangs-up
			app error {"code":"unavailable"}
			wait 10000`,
		"Play waits out an outage of any length": `
			include queued
			ignore client dials
			ignore client hangs-up
			ignore client sends {"type":"hello"}
			gateway hangs-up
			wait 120000
			stop ignoring
			ignore client hangs-up
			after 0..15000 client dials
			client sends {"type":"hello"}
			include welcome
			client sends {"type":"queue"}`,
		"a guest whose token is refused does not become another player": `
			include queued
			gateway hangs-up
			include redial
			gateway sends {"type":"error","about":"hello","code":"bad_token"}
			client hangs-up
			app error {"code":"bad_token"}
			wait 10000`,
		"a seat that comes after a cancel is given back": `
			include queued
			player cancels
			client sends {"type":"cancel"}
			gateway sends {"type":"error","about":"cancel","code":"already_matched"}
			include assignment
			client sends {"type":"join","token":"seat1","session":"declined"}
			client sends {"type":"leave"}
			wait 10000`,
		"a seat of another build is given back": `
			include queued
			gateway sends {"type":"assigned","assignment":{"room":"r1","game":"$game","build":"other","token":"seat1"}}
			client sends {"type":"join","build":"other","session":"declined"}
			client sends {"type":"leave"}
			app error {"code":"wrong_build"}`,
		"Follow waits on when the leader cancels, and ends with the party": `
			include leading
			player follows
			gateway sends {"type":"cancelled","code":"party_changed"}
			wait 1000
			gateway sends {"type":"party"}
			app party {"members":[]}
			app error {"code":"no_party"}`,
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { newRunner(t).script(script) })
		})
	}
}

// playWithEvents runs an opening, and returns the list to which the match's events are added.
func playWithEvents(t *testing.T, opening string) (*runner, *[]Event) {
	r, events := newRunner(t), &[]Event{}
	r.player.onEvent = func(e Event) { *events = append(*events, e) }
	r.script(opening)
	return r, events
}

func tap(t *testing.T, m *Match) {
	t.Helper()
	if err := m.SetInput(testgame.Input{Tap: true}); err != nil {
		t.Fatal(err)
	}
}

// expectOneTap checks that the events are a tap that was predicted, and then given a verdict.
func expectOneTap(t *testing.T, events []Event, verdict EventStatus) {
	t.Helper()
	if len(events) == 0 {
		t.Fatalf("got no events, want a tap that is predicted and then %s", verdict)
	}
	// A correction may move the event to another tick.
	id, firstTick, lastTick := events[0].ID, events[0].Tick, events[len(events)-1].Tick
	if firstTick == 0 {
		t.Error("the event's tick is 0, want that of the tap")
	}
	want := []Event{
		{Type: "Tapped", Data: testgame.Tapped{}, Status: EventPredicted, First: true, ID: id, Tick: firstTick},
		{Type: "Tapped", Data: testgame.Tapped{}, Status: verdict, ID: id, Tick: lastTick},
	}
	if !slices.Equal(events, want) {
		t.Errorf("got the events %+v, want %+v", events, want)
	}
}

func TestAnEventIsPredictedAndThenConfirmed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, events := playWithEvents(t, "include playing")
		tap(t, r.player.currentMatch())
		r.script("wait 500")
		expectOneTap(t, *events, EventConfirmed)
	})
}

func TestAnEventThatARestoreUndoesIsCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, events := playWithEvents(t, "include playing")
		// Snapshots still come, but the client sends no input while it is detached.
		r.script("include detached")
		tap(t, r.player.currentMatch())
		r.script(`wait 50
			include restored
			wait 1000`)
		expectOneTap(t, *events, EventCancelled)
	})
}

func TestTheLastEventsComeBeforeDone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, events := playWithEvents(t, "include playing")
		m := r.player.currentMatch()
		tap(t, m)
		// The match ends just after the snapshot that confirms the tap, before the client's next tick.
		for state := (testgame.State{}); state.Taps[0] == 0; {
			r.script("wait 1")
			if _, err := m.Confirmed(&state); err != nil {
				t.Fatal(err)
			}
		}
		if len(*events) != 1 {
			t.Fatalf("%d events came before the end, want only the prediction", len(*events))
		}
		r.script(`ignore app result
			gateway sends {"type":"ended","room":"r1","result":{"id":"r1"}}`)
		<-m.Done()
		expectOneTap(t, *events, EventConfirmed)
	})
}

func TestASpectatorHasNoSeatAndCannotAct(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRunner(t)
		r.script("include watching")
		m := r.player.currentMatch()
		if m.Seat() != -1 {
			t.Errorf("the seat is %d, want -1", m.Seat())
		}
		const want = "a spectator cannot send input, commands or chat"
		for _, err := range []error{m.SetInput(testgame.Input{}), m.Command(testgame.Say{}), m.Say(t.Context(), "hi")} {
			if got := codeOf(err); got != want {
				t.Errorf("got the error %q, want %q", got, want)
			}
		}
	})
}

func TestAClientHasOneMatchAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		newRunner(t).script(`include playing
			player queues {"queue":"duel"}
			app error {"code":"busy"}
			player watches {"room":"r2"}
			app error {"code":"busy"}`)
	})
}

func TestClosingEndsTheMatchAndLaterCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRunner(t)
		r.script("include playing")
		c := r.player.dialOnce()
		c.Close()
		_, resultErr := r.player.currentMatch().Result()
		_, playErr := c.Play(t.Context(), "duel", PlayOptions{})
		for call, err := range map[string]error{"Result": resultErr, "Play": playErr, "LeaveParty": c.LeaveParty(t.Context())} {
			if !errors.Is(err, ErrClosed) {
				t.Errorf("%s returned %v, want ErrClosed", call, err)
			}
		}
	})
}
