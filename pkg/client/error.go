package client

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/transport/gatewayclient"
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
	CodeBadSetup     = string(control.BadSetup)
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
	CodeRefused      = string(control.Refused)
	CodeNoPlace      = string(control.NoPlace)
	CodeLeft         = string(control.SeatLeft)
	CodeKicked       = string(control.Kicked)
	CodeBanned       = string(control.Banned)
	CodeSeatLost     = string(control.SeatLost)
	CodeReplaced     = string(control.Replaced)
	CodeWrongBuild   = string(control.WrongBuild)
	CodeRoomClosed   = string(control.RoomClosed)
	CodeWrongRegion  = string(control.WrongRegion)
	// CodeRegionLost is the client's own: the match's region stopped answering, and the client has
	// gone to another. Call [Client.Play] again.
	CodeRegionLost = string(control.RegionLost)
	// CodeCutOff is the client's own: no snapshot came for 30 s.
	CodeCutOff = string(gatewayclient.CutOff)
)

// ErrClosed is what calls return once their client is closed.
var ErrClosed = gatewayclient.ErrClosed

// asError returns err with an [Error] in place of the problem that it wraps, if it wraps one.
func asError(err error) error {
	problem, ok := errors.AsType[*control.Problem](err)
	if !ok {
		return err
	}
	refusal := &Error{Code: string(problem.Code), Message: problem.Message}
	if prefix := strings.TrimSuffix(err.Error(), problem.Message); prefix != "" {
		return fmt.Errorf("%s%w", prefix, refusal)
	}
	return refusal
}
