package session

import (
	"errors"
	"net/netip"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/transport/rtc"
)

// Shaped like Firefox's, which puts the fingerprint before the section.
var offer = strings.ReplaceAll(`v=0
o=- 1 0 IN IP4 0.0.0.0
s=-
t=0 0
a=fingerprint:sha-256 `+strings.Repeat("AB:", 31)+`CD
a=group:BUNDLE data
m=application 9 UDP/DTLS/SCTP webrtc-datachannel
c=IN IP4 0.0.0.0
a=candidate:0 1 UDP 2122252543 192.0.2.1 40000 typ host
a=ice-pwd:0123456789abcdef0123456789abcdef
a=ice-ufrag:a+b/
a=mid:data
a=setup:actpass
a=sctp-port:5001
`, "\n", "\r\n")

func TestOfferIsReadWithoutItsCandidates(t *testing.T) {
	d, err := ParseOffer(offer)
	if err != nil || d.Ufrag != "a+b/" || d.Mid != "data" || d.SCTPPort != 5001 || d.Fingerprint[31] != 0xcd {
		t.Fatalf("read %+v, %v; want the offer's own ufrag, mid, port and fingerprint", d, err)
	}
	if strings.Contains(d.Offer(), "192.0.2.1") {
		t.Errorf("the peer's candidate survives:\n%s", d.Offer())
	}
}

func TestAnswerNamesEachAddressInOrder(t *testing.T) {
	answer := Description{}.Answer([]netip.Addr{netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("2001:db8::1")}, 7000)
	want := "a=candidate:1 1 udp 2130706431 192.0.2.1 7000 typ host\r\n" +
		"a=candidate:2 1 udp 2130706175 2001:db8::1 7000 typ host\r\na=end-of-candidates\r\n"
	if !strings.HasSuffix(answer, want) {
		t.Errorf("the answer is\n%s\nwant it to end with\n%s", answer, want)
	}
}

func TestErrorNamesWhatIsWrong(t *testing.T) {
	for _, test := range []struct{ old, new, want string }{
		{"v=0", "<html>", "does not parse"},
		{"s=-", "s=" + strings.Repeat("x", rtc.MaxOffer), "the limit is 16384"},
		{"a=mid:data", "m=audio 9 UDP/TLS/RTP/SAVPF 0", "2 media sections"},
		{"UDP/DTLS/SCTP", "TCP/DTLS/SCTP", "its section is"},
		{"ufrag:a+b/", "ufrag:a:bc", "a=ice-ufrag"},
		{"pwd:0123456789abcdef", "pwd:", "a=ice-pwd"},
		{"mid:data", "mid:a b", "a=mid"},
		{"actpass", "passive", "a=setup"},
		{"a=group:BUNDLE data", "a=ice-lite", "a=ice-lite"},
		{"5001", "70000", "a=sctp-port"},
		{"sha-256", "sha-1", "a=fingerprint"},
		{":CD", "", "a=fingerprint"},
	} {
		_, err := ParseOffer(strings.Replace(offer, test.old, test.new, 1))
		if !errors.Is(err, rtc.ErrBadOffer) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("with %.20q the error is %v, want it to say %q", test.new, err, test.want)
		}
	}
}

func FuzzParseOffer(f *testing.F) {
	f.Add(offer)
	f.Fuzz(func(t *testing.T, text string) {
		d, err := ParseOffer(text)
		if err != nil {
			if len(err.Error()) > 1000 || strings.ContainsAny(err.Error(), "\r\n\x1b") {
				t.Fatalf("the error is not one short line: %q", err)
			}
			return
		}
		if again, err := ParseOffer(d.Offer()); err != nil || again != d {
			t.Fatalf("%+v came back as %+v, %v", d, again, err)
		}
	})
}
