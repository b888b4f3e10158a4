// Package session reads SDP offers and writes answers for one data channel
// (RFC 8839, RFC 8841). Both links use it, so they accept the same offers.
package session

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pion/sdp/v3"

	"github.com/tickyard/tickyard/internal/transport/rtc"
)

// SCTPPort is the port that our descriptions name, and the default of others.
const SCTPPort = 5000

// A Description is what one end says about itself.
//
// It has no candidates. A lite agent learns its peer's addresses from
// authenticated checks, so no offer can make it send to a third party.
type Description struct {
	Ufrag       string
	Password    string
	Fingerprint [sha256.Size]byte
	Mid         string
	SCTPPort    uint16
}

var (
	ufragSyntax    = regexp.MustCompile(`^[A-Za-z0-9+/_=-]{4,256}$`)
	passwordSyntax = regexp.MustCompile(`^[A-Za-z0-9+/_=-]{22,256}$`)
	midSyntax      = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,32}$`)
)

// ParseOffer reads an offer. Its errors wrap [rtc.ErrBadOffer].
func ParseOffer(text string) (Description, error) {
	d, err := parse(text, func(setup string, lite bool) error {
		if setup != "actpass" && setup != "active" {
			return fmt.Errorf("a=setup is %.16q, want actpass or active", setup)
		}
		if lite {
			return errors.New("a=ice-lite: the client must be a full ICE agent")
		}
		return nil
	})
	if err != nil {
		return Description{}, fmt.Errorf("%w: %w", rtc.ErrBadOffer, err)
	}
	return d, nil
}

var hostCandidate = regexp.MustCompile(`(?mi)^a=candidate:\S+ 1 udp \d+ (\S+) (\d+) typ host`)

// ParseAnswer reads a pod's answer, and the addresses that it listens on.
func ParseAnswer(text string) (d Description, addresses []netip.AddrPort, err error) {
	for _, candidate := range hostCandidate.FindAllStringSubmatch(text, -1) {
		if a, err := netip.ParseAddrPort(net.JoinHostPort(candidate[1], candidate[2])); err == nil {
			addresses = append(addresses, a)
		}
	}
	d, err = parse(text, func(setup string, lite bool) error {
		if setup != "passive" || !lite || addresses == nil {
			return errors.New("it is not that of a lite agent and DTLS server with an address")
		}
		return nil
	})
	return d, addresses, err
}

func parse(text string, checkRole func(setup string, lite bool) error) (Description, error) {
	attribute, err := channelSection(text)
	if err != nil {
		return Description{}, err
	}
	var d Description
	// These outlive the offer, so they must not keep its text in memory.
	for name, field := range map[string]*string{"ice-ufrag": &d.Ufrag, "ice-pwd": &d.Password, "mid": &d.Mid} {
		value, _ := attribute(name)
		*field = strings.Clone(value)
	}
	setup, _ := attribute("setup")
	_, lite := attribute("ice-lite")
	switch {
	case !ufragSyntax.MatchString(d.Ufrag):
		return d, errors.New("a=ice-ufrag must be 4 to 256 ICE characters")
	case !passwordSyntax.MatchString(d.Password):
		return d, errors.New("a=ice-pwd must be 22 to 256 ICE characters")
	case !midSyntax.MatchString(d.Mid):
		return d, errors.New("a=mid must be 1 to 32 letters or digits")
	}
	if err := checkRole(setup, lite); err != nil {
		return d, err
	}
	d.SCTPPort = SCTPPort
	if value, ok := attribute("sctp-port"); ok {
		port, err := strconv.ParseUint(value, 10, 16)
		if err != nil || port == 0 {
			return d, fmt.Errorf("a=sctp-port is %.16q, want 1 to 65535", value)
		}
		d.SCTPPort = uint16(port)
	}
	fingerprint, _ := attribute("fingerprint")
	d.Fingerprint, err = parseFingerprint(fingerprint)
	return d, err
}

// channelSection returns a look-up of the attributes that apply to the offer's
// only section.
func channelSection(text string) (func(name string) (string, bool), error) {
	if len(text) > rtc.MaxOffer {
		return nil, fmt.Errorf("it has %d bytes, and the limit is %d", len(text), rtc.MaxOffer)
	}
	var parsed sdp.SessionDescription
	if err := parsed.UnmarshalString(text); err != nil {
		// The parser's error quotes the peer's text, at any length.
		return nil, fmt.Errorf("it does not parse: %.80q", err.Error())
	}
	if n := len(parsed.MediaDescriptions); n != 1 {
		return nil, fmt.Errorf("it has %d media sections, want one data channel section", n)
	}
	section := parsed.MediaDescriptions[0]
	if name := section.MediaName; name.Media != "application" ||
		strings.Join(name.Protos, "/") != "UDP/DTLS/SCTP" ||
		!slices.Contains(name.Formats, "webrtc-datachannel") {
		return nil, fmt.Errorf("its section is %.64q, want application UDP/DTLS/SCTP webrtc-datachannel", name.String())
	}
	return func(name string) (string, bool) {
		if value, ok := section.Attribute(name); ok {
			return value, true
		}
		return parsed.Attribute(name)
	}, nil
}

func parseFingerprint(value string) ([sha256.Size]byte, error) {
	algorithm, digits, _ := strings.Cut(value, " ")
	sum, err := hex.DecodeString(strings.ReplaceAll(digits, ":", ""))
	if !strings.EqualFold(algorithm, "sha-256") || err != nil || len(sum) != sha256.Size {
		return [sha256.Size]byte{}, errors.New("a=fingerprint must be a sha-256 digest")
	}
	return [sha256.Size]byte(sum), nil
}

// Reply returns our side of the session that d offers, with new credentials.
func (d Description) Reply(id Identity) Description {
	return Description{
		Ufrag:       rand.Text()[:16],
		Password:    rand.Text(),
		Fingerprint: id.Fingerprint,
		Mid:         d.Mid,
		SCTPPort:    SCTPPort,
	}
}

// Offer writes d as an offer.
func (d Description) Offer() string {
	return d.text("", "actpass")
}

// Answer writes d as the answer of a lite agent and DTLS server that listens
// on port at each of addrs, the most preferred first.
func (d Description) Answer(addrs []netip.Addr, port uint16) string {
	var b strings.Builder
	b.WriteString(d.text("a=ice-lite\r\n", "passive"))
	for i, addr := range addrs {
		const hostPreference, component = 126, 1 // RFC 8445, section 5.1.2.1
		priority := hostPreference<<24 | (0xffff-i)<<8 | (256 - component)
		fmt.Fprintf(&b, "a=candidate:%d %d udp %d %v %d typ host\r\n", i+1, component, priority, addr, port)
	}
	b.WriteString("a=end-of-candidates\r\n")
	return b.String()
}

func (d Description) text(sessionAttributes, setup string) string {
	fingerprint := strings.ReplaceAll(fmt.Sprintf("% X", d.Fingerprint), " ", ":")
	return strings.Join([]string{
		"v=0",
		"o=- 1 1 IN IP4 0.0.0.0",
		"s=-",
		"t=0 0",
		sessionAttributes + "a=group:BUNDLE " + d.Mid,
		"m=application 9 UDP/DTLS/SCTP webrtc-datachannel",
		"c=IN IP4 0.0.0.0",
		"a=mid:" + d.Mid,
		"a=ice-ufrag:" + d.Ufrag,
		"a=ice-pwd:" + d.Password,
		"a=fingerprint:sha-256 " + fingerprint,
		"a=setup:" + setup,
		"a=sctp-port:" + strconv.Itoa(int(d.SCTPPort)),
		"a=max-message-size:" + strconv.Itoa(rtc.MaxMessage),
		"",
	}, "\r\n")
}
