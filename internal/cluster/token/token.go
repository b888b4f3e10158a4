// Package token signs and checks the cluster's tokens, which are JWTs under
// the secret that all services share.
package token

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// MinSecret is the shortest secret allowed, in bytes.
const MinSecret = 32

// A purpose is a token's audience, so that one kind cannot pass for another.
type purpose struct {
	audience string
	life     time.Duration
}

var (
	forPlayer   = purpose{"tickyard/player", 30 * 24 * time.Hour}
	forSeat     = purpose{"tickyard/seat", 24 * time.Hour}
	forResult   = purpose{"tickyard/result", 24 * time.Hour}
	forTransfer = purpose{"tickyard/transfer", 30 * time.Second}
	forRegion   = purpose{"tickyard/region", 24 * time.Hour}
	forService  = purpose{"tickyard/service", 5 * time.Minute} // only to open a connection
)

// IDLength is the length of what [NewID] returns.
const IDLength = 16

// NewID returns a random identifier.
func NewID() string { return strings.ToLower(rand.Text()[:IDLength]) }

// Keys sign and check tokens.
type Keys struct {
	secret []byte
	old    []byte // checks tokens too, or is nil
	now    func() time.Time
}

// NewKeys returns the keys of a secret.
func NewKeys(secret string) (*Keys, error) {
	if len(secret) < MinSecret {
		return nil, fmt.Errorf("TICKYARD_SECRET has %d bytes and needs %d or more; give every service the same random text, such as the output of `openssl rand -hex 32`",
			len(secret), MinSecret)
	}
	return &Keys{secret: []byte(secret), now: time.Now}, nil
}

// SetClock has tokens expire by another clock than the system's, such as a simulation's.
func (k *Keys) SetClock(now func() time.Time) { k.now = now }

// Accept has the keys take the tokens of a second secret too, during a rotation.
func (k *Keys) Accept(old string) error {
	if len(old) < MinSecret {
		return fmt.Errorf("TICKYARD_OLD_SECRET has %d bytes, so it was never a TICKYARD_SECRET, which has %d or more", len(old), MinSecret)
	}
	k.old = []byte(old)
	return nil
}

type claims struct {
	jwt.RegisteredClaims
	Name     string `json:"name,omitzero"`
	Room     string `json:"room,omitzero"`
	Seat     int    `json:"seat,omitzero"`
	Pod      string `json:"pod,omitzero"`
	Watching bool   `json:"watching,omitzero"`
	Ticket   string `json:"ticket,omitzero"`
	Result   string `json:"result,omitzero"`

	Transfer json.RawMessage `json:"transfer,omitzero"`

	old bool // it was signed with the old secret
}

func (k *Keys) sign(p purpose, subject string, c claims) string {
	c.Subject, c.Audience, c.ExpiresAt = subject, jwt.ClaimStrings{p.audience}, jwt.NewNumericDate(k.now().Add(p.life))
	signed, err := jwt.NewWithClaims(jwt.SigningMethodHS256, c).SignedString(k.secret)
	if err != nil { // only a key of the wrong Go type can fail
		panic(err)
	}
	return signed
}

func (k *Keys) check(p purpose, signed string) (claims, error) {
	var c claims
	parse := func(secret []byte) error {
		_, err := jwt.ParseWithClaims(signed, &c, func(*jwt.Token) (any, error) { return secret, nil },
			jwt.WithValidMethods([]string{"HS256"}), jwt.WithAudience(p.audience), jwt.WithExpirationRequired(), jwt.WithTimeFunc(k.now))
		return err
	}
	err := parse(k.secret)
	if k.old != nil && errors.Is(err, jwt.ErrTokenSignatureInvalid) {
		err, c.old = parse(k.old), true
	}
	switch {
	case err == nil:
		return c, nil
	case errors.Is(err, jwt.ErrTokenExpired):
		return claims{}, errors.New("the token has expired")
	default:
		return claims{}, errors.New("the token was not issued by this cluster for this use")
	}
}

// SignPlayer returns a token that says who its holder is.
func (k *Keys) SignPlayer(p control.Player) string {
	return k.sign(forPlayer, p.ID, claims{Name: p.Name})
}

// CheckPlayer reads a player's token.
func (k *Keys) CheckPlayer(signed string) (control.Player, error) {
	c, err := k.check(forPlayer, signed)
	return control.Player{ID: c.Subject, Name: c.Name}, err
}

// RenewPlayer returns a token to replace a player's that is a day old or has the old
// secret, and "" for any other. So a guest who keeps playing is never signed out.
func (k *Keys) RenewPlayer(signed string) string {
	c, err := k.check(forPlayer, signed)
	if err != nil || (!c.old && c.ExpiresAt.Sub(k.now()) > forPlayer.life-24*time.Hour) {
		return ""
	}
	return k.SignPlayer(control.Player{ID: c.Subject, Name: c.Name})
}

// A Seat is one player's place in one room.
type Seat struct {
	Player, Room string
	Index        int
	Pod          string // where the room was, for when Redis cannot say
	Watching     bool   // it is a spectator's place, and has no Index
	Ticket       string // the ticket that the seat was given for, or empty if that is not known
}

// SignSeat returns a token whose holder may play a seat.
func (k *Keys) SignSeat(s Seat) string {
	return k.sign(forSeat, s.Player, claims{Room: s.Room, Seat: s.Index, Pod: s.Pod, Watching: s.Watching, Ticket: s.Ticket})
}

// CheckSeat reads a seat's token. Its age is how long ago it was signed, to within a second.
func (k *Keys) CheckSeat(signed string) (seat Seat, age time.Duration, err error) {
	c, err := k.check(forSeat, signed)
	if err != nil {
		return Seat{}, 0, err
	}
	seat = Seat{Player: c.Subject, Room: c.Room, Index: c.Seat, Pod: c.Pod, Watching: c.Watching, Ticket: c.Ticket}
	signedAt := c.ExpiresAt.Add(-forSeat.life)
	return seat, max(0, k.now().Sub(signedAt)), nil
}

// A Result says that a room has told a player the result of one stay, which the ticket that won
// the seat names.
type Result struct {
	ID                   string
	Player, Room, Ticket string
}

// SignResult returns a token with which a player can prove that they were told a result.
func (k *Keys) SignResult(r Result) string {
	return k.sign(forResult, r.Player, claims{Result: r.ID, Room: r.Room, Ticket: r.Ticket})
}

// CheckResult reads a result's token. It returns the zero value with an error.
func (k *Keys) CheckResult(signed string) (Result, error) {
	c, err := k.check(forResult, signed)
	return Result{ID: c.Result, Player: c.Subject, Room: c.Room, Ticket: c.Ticket}, err
}

// SignTransfer returns a token in which a player takes some JSON along to another region.
func (k *Keys) SignTransfer(player string, transfer json.RawMessage) string {
	return k.sign(forTransfer, player, claims{Transfer: transfer})
}

// CheckTransfer reads a transfer's token.
func (k *Keys) CheckTransfer(signed string) (player string, transfer json.RawMessage, err error) {
	c, err := k.check(forTransfer, signed)
	return c.Subject, c.Transfer, err
}

// SignRegion returns a token by which other regions can tell that they share a region's secret. It
// gives its holder no rights.
func (k *Keys) SignRegion(name string) string { return k.sign(forRegion, name, claims{}) }

// SharedWith reports whether a region's token was signed with a secret that these keys accept.
func (k *Keys) SharedWith(name, signed string) bool {
	c, err := k.check(forRegion, signed)
	return err == nil && c.Subject == name
}

// SignService returns a token with which one service calls another.
func (k *Keys) SignService() string { return k.sign(forService, "", claims{}) }

// CheckService reads a service's token.
func (k *Keys) CheckService(signed string) error {
	_, err := k.check(forService, signed)
	return err
}
