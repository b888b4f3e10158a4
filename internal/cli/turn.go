package cli

import (
	"os"
	"slices"
	"strings"

	"github.com/tickyard/tickyard/internal/transport/turn"
)

const (
	turnSecretVariable = "TICKYARD_TURN_SECRET"
	// Every player gets a name with its signature, and could guess a short secret from that
	// offline.
	minTURNSecret = 16
	// A client opens a relay on each server for each channel.
	maxTURNURLs = 4
)

type turnFlag struct {
	TURN []string `name:"turn" placeholder:"URL" help:"Let players reach the pods through this TURN server, whose secret is in TICKYARD_TURN_SECRET. Give it once for each URL."`
}

func (f turnFlag) turnServers() (turn.Servers, error) {
	s := turn.Servers{URLs: f.TURN, Secret: strings.TrimRight(os.Getenv(turnSecretVariable), "\r\n")}
	switch bad := slices.IndexFunc(s.URLs, func(url string) bool { return !turn.ValidURL(url) }); {
	case bad >= 0 && strings.Contains(s.URLs[bad], "@"):
		return s, usagef("--turn takes no user or password; players' are made from %s", turnSecretVariable)
	case bad >= 0:
		return s, usagef("--turn is %q; write turn:HOST[:PORT][?transport=udp|tcp], or turns: for TLS, with no //", s.URLs[bad])
	case len(s.URLs) > maxTURNURLs:
		return s, usagef("--turn is given %d times; the most is %d", len(s.URLs), maxTURNURLs)
	case len(s.URLs) > 0 && len(s.Secret) < minTURNSecret:
		return s, usagef("--turn needs the server's shared secret in %s, which has %d bytes and needs %d", turnSecretVariable, len(s.Secret), minTURNSecret)
	}
	return s, nil
}
