package bus

import (
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// StartRoom asks a pod to start a room that was placed on it. The reply says
// whether the room is running there.
var StartRoom = Call[StartRequest, bool]{"start", time.Second}

// A StartRequest names a room, and the ownership under which it may start.
type StartRequest struct {
	Room  string        `json:"room"`
	Owner cluster.Owner `json:"owner"`
}

// Signal passes a client's WebRTC offer to its room's pod.
var Signal = Call[SignalRequest, SignalReply]{"signal", 5 * time.Second}

// A SignalRequest is an offer from the session that plays a seat.
type SignalRequest struct {
	Token   string `json:"token"` // the seat's
	Session string `json:"session"`
	SDP     string `json:"sdp"`
}

// A SignalReply is an answer or a refusal.
type SignalReply struct {
	SDP     string           `json:"sdp,omitzero"`
	Problem *control.Problem `json:"problem,omitzero"`
}
