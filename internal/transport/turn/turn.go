// Package turn makes short-lived credentials for TURN servers that share a secret
// with the gateways, as draft-uberti-behave-turn-rest describes and coturn's
// use-auth-secret expects.
package turn

import (
	"crypto/hmac"
	"crypto/sha1" // the scheme has no other
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// lifetime outlasts most matches, and any sane difference between two servers' clocks.
const lifetime = 10 * time.Minute

// Servers are TURN servers with one secret.
type Servers struct {
	URLs   []string
	Secret string
}

// urlSyntax is RFC 7065's. A browser makes no connection at all if one URL breaks it.
var urlSyntax = regexp.MustCompile(`^turns?:(?:[A-Za-z0-9.-]+|\[[0-9A-Fa-f:.]+\])(?::([1-9]\d*))?(?:\?transport=(?:udp|tcp))?$`)

// ValidURL reports whether clients can use a URL.
func ValidURL(url string) bool {
	parts := urlSyntax.FindStringSubmatch(url)
	if parts == nil {
		return false
	}
	_, err := strconv.ParseUint("0"+parts[1], 10, 16)
	return err == nil
}

// Admit returns the ICE servers for a player, with fresh credentials, or nil if there are no
// servers.
func (s Servers) Admit(player string, now time.Time) []control.ICEServer {
	if len(s.URLs) == 0 {
		return nil
	}
	// A server counts its quotas by the name after the colon. The name travels in the
	// clear and a studio's ids can hold anything, so it is a digest.
	name := sha256.Sum256([]byte(player))
	username := fmt.Sprintf("%d:%x", now.Add(lifetime).Unix(), name[:8])
	mac := hmac.New(sha1.New, []byte(s.Secret))
	mac.Write([]byte(username))
	return []control.ICEServer{{URLs: s.URLs, Username: username, Credential: base64.StdEncoding.EncodeToString(mac.Sum(nil))}}
}
