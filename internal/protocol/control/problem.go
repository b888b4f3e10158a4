package control

import "fmt"

// A Code names a kind of problem, for programs.
type Code string

// Why a request was refused.
const (
	BadRequest     Code = "bad_request"
	BadProtocol    Code = "bad_protocol"
	BadToken       Code = "bad_token"
	BadData        Code = "bad_data"
	BadSetup       Code = "bad_setup"
	UnknownQueue   Code = "unknown_queue"
	AlreadyMatched Code = "already_matched"
	NoGuests       Code = "no_guests"
	NotFound       Code = "not_found"
	NoParty        Code = "no_party"
	PartyFull      Code = "party_full"
	PartyUnfit     Code = "party_unfit"
	NotLeader      Code = "not_leader"
	PartyChanged   Code = "party_changed"
	Banned         Code = "banned"
	BadOrigin      Code = "bad_origin"
	Busy           Code = "busy"
	NoPlace        Code = "no_place"
	Refused        Code = "refused" // by the studio's own code
	TooFast        Code = "too_fast"
	Unavailable    Code = "unavailable"
	WrongRegion    Code = "wrong_region"
)

// Why a client no longer has its seat.
const (
	SeatLeft   Code = "left"
	SeatLost   Code = "seat_lost"
	Kicked     Code = "kicked"
	TooLate    Code = "too_late"
	Replaced   Code = "replaced"
	WrongBuild Code = "wrong_build"
	RoomClosed Code = "room_closed"
	RegionLost Code = "region_lost" // The client itself finds this, and no gateway sends it.
)

// ServerStopped is why a room is closed when its pod can neither keep nor move it.
const ServerStopped = "the match's server was stopped"

// A Problem is a refusal or a loss, in words for programs and for people.
type Problem struct {
	Code    Code   `json:"code,omitzero"`
	Message string `json:"message,omitzero"`
	// Elsewhere is where a [WrongRegion] refusal sends the player. It travels in [Message.Region] and [Message.URL].
	Elsewhere *Region `json:"-"`
}

// Problemf returns a problem with a formatted message.
func Problemf(code Code, format string, args ...any) *Problem {
	return &Problem{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (p *Problem) Error() string { return p.Message }

// TooLateFor tells a client that the running match it was sent to cannot take it.
func TooLateFor(room string) Message {
	return Message{Type: Left, Room: room, Problem: Problem{Code: TooLate, Message: "the match ended or filled up before you reached it"}}
}
