package cluster

import (
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// PartyLease is how long a member stays in a party without being renewed:
// enough to reload a page.
const PartyLease = 30 * time.Second

// LeaderLease takes the place of [PartyLease] for a party's leader. A phone suspends their page while
// they send the party's link from another app.
const LeaderLease = 2 * time.Minute

// A Party is players who queue together, or who share a private room.
type Party struct {
	Code    string
	Queue   string   // a private room's, or empty
	Members []Member // the leader first
	Moved   bool     // It has left for another region, and its members are to follow.
	Said    int      // This counts the chat messages that it has had in this region.
}

// Member returns the member who has an id.
func (p Party) Member(id string) (_ Member, found bool) {
	i := slices.IndexFunc(p.Members, func(m Member) bool { return m.ID == id })
	if i < 0 {
		return Member{}, false
	}
	return p.Members[i], true
}

// A PartyMessage is one message in a party's chat.
type PartyMessage struct {
	From control.Player `json:"from"`
	Text string         `json:"text"`
	// Number is its place in the chat, from 1.
	Number int `json:"-"`
}

// Setup returns what the host of a private room has chosen, or nil. It leaves with the host.
func (p Party) Setup() *control.Setup {
	if len(p.Members) == 0 {
		return nil
	}
	return p.Members[0].Setup
}

// Why a player is not in a party.
var (
	ErrNoParty   = errors.New("there is no such party")
	ErrPartyFull = errors.New("the party is full")
)

// A code is six characters that are hard to mistake for each other. In a region they follow the
// region's name, as in EU-ABC234.
const (
	alphabet   = "23456789ABCDEFGHJKMNPQRSTVWXYZ"
	codeLength = 6
)

// NewPartyCode returns a random code of a region, which may be empty.
func NewPartyCode(region string) string {
	code := make([]byte, codeLength)
	_, _ = rand.Read(code) // it never fails
	for i, b := range code {
		code[i] = alphabet[int(b)%len(alphabet)]
	}
	return codePrefix(region) + string(code)
}

func codePrefix(region string) string {
	if region == "" {
		return ""
	}
	return strings.ToUpper(region) + "-"
}

// ReadPartyCode returns the code that a player has typed, and the region that it names among some.
// It ignores case, spaces and hyphens. The code is empty if no party could have it.
func ReadPartyCode(typed string, regions []string) (code, region string) {
	bare := func(text string) string {
		return strings.ToUpper(strings.Join(strings.Fields(strings.ReplaceAll(text, "-", " ")), ""))
	}
	typed = bare(typed)
	split := max(len(typed)-codeLength, 0)
	prefix, random := typed[:split], typed[split:]
	if len(random) < codeLength || strings.Trim(random, alphabet) != "" {
		return "", ""
	}
	if prefix == "" {
		return random, ""
	}
	for _, region := range regions {
		if bare(region) == prefix {
			return codePrefix(region) + random, region
		}
	}
	return "", ""
}
