// Package control defines the JSON that clients and gateways exchange, on the
// WebSocket and over HTTP. docs/protocol.md says when each message is sent.
package control

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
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
	MaxSaid    = 200      // characters of one chat message
	MaxParty   = 16       // players, unless it is a private room
	// A player may send ChatBurst chat messages at once, and then ChatPerSecond.
	ChatBurst     = 5
	ChatPerSecond = 1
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
	Watch  Type = "watch"
	Join   Type = "join"
	Offer  Type = "offer"
	Leave  Type = "leave"
	Say    Type = "say"
	Pong   Type = "pong"
	Report Type = "report"

	// SayToTeam is a type of its own, so that an older gateway refuses it and an older pod drops it,
	// where either would ignore a new field and tell everybody.
	SayToTeam Type = "say_team"

	PartyCreate Type = "party_create"
	PartyJoin   Type = "party_join"
	PartyLeave  Type = "party_leave"
	PartySetup  Type = "party_setup"
	PartyRename Type = "party_rename"
	PartyRemove Type = "party_remove"
	SayToParty  Type = "say_party"
)

// IsChat reports whether a client sends a chat message to its match with this type.
func (t Type) IsChat() bool { return t == Say || t == SayToTeam }

// What gateways send.
const (
	Welcome   Type = "welcome"
	Reported  Type = "reported"
	Queued    Type = "queued"
	Cancelled Type = "cancelled"
	Assigned  Type = "assigned"
	Joined    Type = "joined"
	Loading   Type = "loading"
	Finished  Type = "finished"
	Roster    Type = "roster"
	Said      Type = "said"
	Announced Type = "announcement"
	InParty   Type = "party"
	Answer    Type = "answer"
	Moving    Type = "moving"
	Moved     Type = "moved"
	Closing   Type = "closing"
	Detached  Type = "detached"
	Ended     Type = "ended"
	Left      Type = "left"
	Redirect  Type = "redirect"
	Failed    Type = "error"
	Ping      Type = "ping"

	SaidToParty  Type = "said_party"
	RematchAsked Type = "rematch"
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
	Rematch    string          `json:"rematch,omitzero"` // the room of the match to play again
	Players    []Player        `json:"players,omitzero"` // those who ask for a rematch
	Waiting    int             `json:"waiting,omitzero"`
	EstimateMS int             `json:"estimate_ms,omitzero"`
	Assignment *Assignment     `json:"assignment,omitzero"`

	// Region is the gateway's own in a welcome, and the one that the player has chosen in a queue
	// request. In a redirect or a wrong_region error it is where to go, and URL is its address.
	Region     string         `json:"region,omitzero"`
	URL        string         `json:"url,omitzero"`
	LatencyMS  Latencies      `json:"latency_ms,omitempty"`
	Reason     RedirectReason `json:"reason,omitzero"`
	Transfer   string         `json:"transfer,omitzero"`   // a token from a redirect, for the next hello
	Redirected bool           `json:"redirected,omitzero"` // the request follows a wrong_region error

	PartyCode string          `json:"party_code,omitzero"`
	Name      string          `json:"name,omitzero"`   // a guest's new one
	Member    string          `json:"member,omitzero"` // the id of the player to remove
	Team      *int            `json:"team,omitzero"`
	Party     *Party          `json:"party,omitzero"`
	Setup     json.RawMessage `json:"setup,omitzero"` // a [Setup]

	Room         string     `json:"room,omitzero"`
	Build        string     `json:"build,omitzero"`
	Session      string     `json:"session,omitzero"`
	Resume       bool       `json:"resume,omitzero"`
	Silent       bool       `json:"silent,omitzero"` // the client has stopped hearing from its room
	Follow       *int       `json:"follow,omitzero"` // the seat whose view a spectator asks for, or gets
	Host         string     `json:"host,omitzero"`   // stands for the process that runs a room
	Again        bool       `json:"again,omitzero"`  // the player should queue again
	InMS         int        `json:"in_ms,omitzero"`
	Epoch        int        `json:"epoch,omitzero"`
	TickRate     int        `json:"tick_rate,omitzero"`
	SnapshotRate int        `json:"snapshot_rate,omitzero"`
	Roster       []Occupant `json:"roster,omitzero"`
	Result       *Result    `json:"result,omitzero"`

	// These concern a player whom the rules have finished before the end of the match.
	SeatFinished bool    `json:"seat_finished,omitzero"` // in joined
	OwnResult    *Result `json:"own_result,omitzero"`    // in ended, beside the match's
	ResultToken  string  `json:"result_token,omitzero"`  // in finished, and in each join after it

	From     *Occupant `json:"from,omitzero"`
	Text     string    `json:"text,omitzero"`
	TeamOnly bool      `json:"team_only,omitzero"`
	Reported string    `json:"reported,omitzero"` // the id of the player whom a report is about

	ID  int    `json:"id,omitzero"` // pairs a request with its answer or error
	SDP string `json:"sdp,omitzero"`

	ICEServers []ICEServer `json:"ice_servers,omitzero"`

	About Type `json:"about,omitzero"` // the request that an error answers
	Problem
}

// Decode parses a text frame.
func Decode(frame []byte) (Message, error) {
	var m Message
	err := json.Unmarshal(frame, &m)
	return checked(m, err)
}

// DecodeRequest is Decode for a frame from a client. It passes over the fields that only
// gateways send, whose lists would cost many times their text to read.
func DecodeRequest(frame []byte) (Message, error) {
	var r struct {
		Type                                  Type
		ID, Protocol                          int
		Token, Queue, Rematch, Build, Session string
		Room, Host, SDP, Text, Reported       string
		Name, Member                          string
		PartyCode                             string `json:"party_code"`
		ResultToken                           string `json:"result_token"`
		Data, Setup                           json.RawMessage
		Team, Follow                          *int
		Resume, Silent, Redirected            bool
		Region, Transfer                      string
		LatencyMS                             Latencies `json:"latency_ms"`
	}
	err := json.Unmarshal(frame, &r)
	return checked(Message{
		Type: r.Type, ID: r.ID, Protocol: r.Protocol, Token: r.Token, Queue: r.Queue, Rematch: r.Rematch, Build: r.Build, Session: r.Session,
		Room: r.Room, Host: r.Host, SDP: r.SDP, Text: r.Text, PartyCode: r.PartyCode, Data: r.Data, Team: r.Team,
		Follow: r.Follow, Resume: r.Resume, Silent: r.Silent, ResultToken: r.ResultToken, Setup: r.Setup, Reported: r.Reported,
		Region: r.Region, LatencyMS: r.LatencyMS, Transfer: r.Transfer, Redirected: r.Redirected, Name: r.Name, Member: r.Member,
	}, err)
}

func checked(m Message, err error) (Message, error) {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return Message{}, fmt.Errorf("the field %q cannot be a JSON %s", strings.ToLower(wrong.Field), wrong.Value)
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
