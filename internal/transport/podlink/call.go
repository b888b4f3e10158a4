package podlink

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
)

const (
	callPath = "/v1/" // and the call's name
	// maxCall bounds a request, which may hold a room with its replay.
	maxCall    = 32 << 20
	maxRefusal = 1 << 10
)

// A Call is a request of type Q to one pod, which succeeds or says why not. It goes
// straight to the pod's own port, so it needs neither Redis nor NATS.
type Call[Q any] struct {
	Name    string
	Timeout time.Duration
}

// Alive asks whether the process at an address is some instance of a pod.
var Alive = Call[string]{"alive", 400 * time.Millisecond}

// Inherit asks a room's heir to restore it, for a player who has come. It succeeds
// if the room then runs there.
var Inherit = Call[string]{"inherit", 3 * time.Second}

// WindUp is for a room that nobody came back to. It asks the room's heir to restore it and
// close it at once. That gives an arena's players their results, which only the game's code
// can work out.
var WindUp = Call[string]{"wind-up", 3 * time.Second}

// CloseRoom and MoveRoom are an operator's commands.
var (
	CloseRoom = Call[Command]{"close", 2 * time.Second}
	MoveRoom  = Call[Command]{"move", 12 * time.Second}
)

// A Command names a room and its present owner. So a command that arrives after the room has
// changed owners does nothing.
type Command struct {
	Room   string `json:"room"`
	Owner  string `json:"owner"` // its token
	Reason string `json:"reason,omitzero"`
	To     string `json:"to,omitzero"` // a pod, or empty for any
}

// A Refusal is a pod's own word on why a call failed.
type Refusal string

func (r Refusal) Error() string { return "the pod refused: " + string(r) }

// Ask makes the call.
func (c Call[Q]) Ask(ctx context.Context, n Network, address string, q Q) error {
	request, err := json.Marshal(q)
	if err != nil {
		return err
	}
	return n.Call(ctx, address, c.Name, request, c.Timeout)
}

// Handlers are a pod's answers to calls, by the calls' names.
type Handlers map[string]func(ctx context.Context, request []byte) error

// Handle adds the call's answer to a pod's handlers.
func (c Call[Q]) Handle(h Handlers, answer func(context.Context, Q) error) {
	h[c.Name] = func(ctx context.Context, request []byte) error {
		var q Q
		if err := json.Unmarshal(request, &q); err != nil {
			return err
		}
		return answer(ctx, q)
	}
}

// Answer passes a call to its handler, as [Server] requires.
func (h Handlers) Answer(ctx context.Context, name string, request []byte) error {
	handler, known := h[name]
	if !known {
		return fmt.Errorf("this release has no call named %.32q", name)
	}
	return handler(ctx, request)
}
