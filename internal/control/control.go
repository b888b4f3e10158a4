// Package control defines the JSON that clients and gateways exchange, on the
// WebSocket and over HTTP. docs/protocol.md says when each message is sent.
package control

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// Protocol is the version of the control messages and the game packets.
const Protocol = 1

// CapabilityWebRTC is named by a side that can use a data channel.
const CapabilityWebRTC = "webrtc"

// Limits of the protocol.
const (
	MaxMessage = 24 << 10 // bytes from a client: an SDP offer, escaped
	MaxData    = 1 << 10  // bytes of player data
	MaxSession = 64       // bytes
	// The gateway pings every Heartbeat, and either side gives up on a
	// connection that is silent for Patience.
	Heartbeat = 5 * time.Second
	Patience  = 3 * Heartbeat
)

// A Type says what a [Message] is.
type Type string

// What clients send.
const (
	Hello  Type = "hello"
	Queue  Type = "queue"
	Cancel Type = "cancel"
	Join   Type = "join"
	Offer  Type = "offer"
	Leave  Type = "leave"
	Pong   Type = "pong"
)

// What gateways send.
const (
	Welcome   Type = "welcome"
	Queued    Type = "queued"
	Cancelled Type = "cancelled"
	Assigned  Type = "assigned"
	Joined    Type = "joined"
	Roster    Type = "roster"
	Answer    Type = "answer"
	Detached  Type = "detached"
	Ended     Type = "ended"
	Left      Type = "left"
	Failed    Type = "error"
	Ping      Type = "ping"
)

// A Message is one text frame. Each type uses a few of the fields. Receivers
// pass over fields that they do not know, so that some can be added.
type Message struct {
	Type Type `json:"type"`

	Protocol     int      `json:"protocol,omitzero"`
	Capabilities []string `json:"capabilities,omitzero"`
	Token        string   `json:"token,omitzero"` // a player's in hello, a seat's in join
	Player       *Player  `json:"player,omitzero"`
	HeartbeatMS  int      `json:"heartbeat_ms,omitzero"`

	Queue      string          `json:"queue,omitzero"`
	Data       json.RawMessage `json:"data,omitzero"`
	Assignment *Assignment     `json:"assignment,omitzero"`

	Room         string     `json:"room,omitzero"`
	Build        string     `json:"build,omitzero"`
	Session      string     `json:"session,omitzero"`
	Resume       bool       `json:"resume,omitzero"`
	Epoch        int        `json:"epoch,omitzero"`
	TickRate     int        `json:"tick_rate,omitzero"`
	SnapshotRate int        `json:"snapshot_rate,omitzero"`
	Roster       []Occupant `json:"roster,omitzero"`
	Result       *Result    `json:"result,omitzero"`

	ID  int    `json:"id,omitzero"` // pairs an offer with its answer or error
	SDP string `json:"sdp,omitzero"`

	About Type `json:"about,omitzero"` // the request that an error answers
	Problem
}

// Decode parses a text frame.
func Decode(frame []byte) (Message, error) {
	var m Message
	err := json.Unmarshal(frame, &m)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return Message{}, fmt.Errorf("the field %q cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	if err != nil || m.Type == "" {
		return Message{}, errors.New(`a message must be a JSON object with a "type"`)
	}
	return m, nil
}

// Encode returns the text frame of a message.
func (m Message) Encode() []byte {
	frame, err := json.Marshal(m)
	if err != nil { // only Data can be at fault, and it is always JSON
		panic(err)
	}
	return frame
}

// A Player is who a token says its holder is.
type Player struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// An Assignment is a seat that is waiting for its player.
type Assignment struct {
	Room   string `json:"room"`
	Seat   int    `json:"seat"`
	Queue  string `json:"queue"`
	Game   string `json:"game"`
	Build  string `json:"build"`
	Bundle string `json:"bundle"` // the path under which the game's files are served
	Token  string `json:"token"`
}

// An Occupant is who has a seat.
type Occupant struct {
	Seat   int    `json:"seat"`
	Team   int    `json:"team"`
	Player string `json:"player,omitzero"` // empty for a bot
	Name   string `json:"name"`
	Bot    bool   `json:"bot"`
}

// A Result is how a match ended.
type Result struct {
	Ticks     int        `json:"ticks"`
	Standings []Standing `json:"standings"`
}

// A Standing is how one player did.
type Standing struct {
	Occupant
	Rank    int            `json:"rank"`
	Points  int            `json:"points"`
	Figures map[string]int `json:"figures,omitempty"`
}

// SignIn is the body of a guest's sign-in.
type SignIn struct {
	Name string `json:"name"`
}

// SignedIn answers a sign-in.
type SignedIn struct {
	Token  string `json:"token"`
	Player Player `json:"player"`
}

// QueueList answers a request for the queues.
type QueueList struct {
	Items []QueueInfo `json:"items"`
}

// QueueInfo is what a lobby shows of a queue.
type QueueInfo struct {
	Name     string `json:"name"`
	Game     string `json:"game"`
	Teams    int    `json:"teams"`
	TeamSize int    `json:"team_size"`
	Bots     bool   `json:"bots"`
	Bundle   string `json:"bundle,omitzero"` // empty while no pod runs the game
}
