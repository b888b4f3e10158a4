package client

import (
	"errors"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// An Error is a refusal by the cluster, or the reason that a seat was lost.
type Error struct{ Code, Message string }

func (e *Error) Error() string { return e.Message }

// The codes that a program may want to act on. docs/protocol.md has them all.
const (
	CodeBadToken     = string(control.BadToken)
	CodeNoGuests     = string(control.NoGuests)
	CodeBadRequest   = string(control.BadRequest)
	CodeBadProtocol  = string(control.BadProtocol)
	CodeBadData      = string(control.BadData)
	CodeUnknownQueue = string(control.UnknownQueue)
	CodeNotFound     = string(control.NotFound)
	CodeTooFast      = string(control.TooFast)
	CodeUnavailable  = string(control.Unavailable)
	CodeNoParty      = string(control.NoParty)
	CodePartyFull    = string(control.PartyFull)
	CodePartyUnfit   = string(control.PartyUnfit)
	CodePartyChanged = string(control.PartyChanged)
	CodeNotLeader    = string(control.NotLeader)
	CodeBusy         = string(control.Busy)
	CodeLeft         = string(control.SeatLeft)
	CodeKicked       = string(control.Kicked)
	CodeBanned       = string(control.Banned)
	CodeSeatLost     = string(control.SeatLost)
	CodeReplaced     = string(control.Replaced)
	CodeWrongBuild   = string(control.WrongBuild)
	CodeRoomClosed   = string(control.RoomClosed)
)

// ErrClosed is what calls return once their client is closed.
var ErrClosed = errors.New("the client is closed")

func asError(p control.Problem) error { return &Error{string(p.Code), p.Message} }

// codeOf returns an error's code, or "" if it is not the cluster's.
func codeOf(err error) control.Code {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return control.Code(refusal.Code)
	}
	return ""
}

// passing reports whether a refusal may not be met on another try.
func passing(code control.Code) bool { return code == control.Unavailable || code == control.TooFast }
