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
	UnknownQueue   Code = "unknown_queue"
	AlreadyMatched Code = "already_matched"
	TooFast        Code = "too_fast"
	Unavailable    Code = "unavailable"
)

// Why a client no longer has its seat.
const (
	SeatLeft   Code = "left"
	SeatLost   Code = "seat_lost"
	Replaced   Code = "replaced"
	WrongBuild Code = "wrong_build"
	RoomClosed Code = "room_closed"
)

// A Problem is a refusal or a loss, in words for programs and for people.
type Problem struct {
	Code    Code   `json:"code,omitzero"`
	Message string `json:"message,omitzero"`
}

// Problemf returns a problem with a formatted message.
func Problemf(code Code, format string, args ...any) *Problem {
	return &Problem{code, fmt.Sprintf(format, args...)}
}

func (p *Problem) Error() string { return p.Message }
