package stun

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"net/netip"
	"testing"

	pion "github.com/pion/stun/v4"

	"github.com/tickyard/tickyard/internal/transport/rtc"
)

const password = "the password"

var (
	username  = pion.NewUsername("server:client")
	integrity = pion.NewShortTermIntegrity(password)
)

func build(setters ...pion.Setter) []byte {
	return pion.MustBuild(append([]pion.Setter{pion.NewTransactionIDSetter([12]byte{1, 2, 3, 11: 4})}, setters...)...).Raw
}

func TestPionAcceptsTheResponse(t *testing.T) {
	request := build(pion.BindingRequest, pion.NewSoftware("odd"), username, integrity, pion.Fingerprint)
	check, dropped := Parse(request)
	responder := NewResponder(password)
	if dropped != "" || string(check.To) != "server" || string(check.From) != "client" || !responder.Authentic(check) {
		t.Fatalf("parsed %+v, %q", check, dropped)
	}
	if NewResponder("another").Authentic(check) {
		t.Error("a check passed under another password")
	}
	for _, text := range []string{"192.0.2.1:32853", "[2001:db8:1234:5678:11:2233:4455:6677]:1"} {
		source := netip.MustParseAddrPort(text)
		mapped := &pion.XORMappedAddress{IP: source.Addr().AsSlice(), Port: int(source.Port())}
		want := build(pion.BindingSuccess, mapped, integrity, pion.Fingerprint)
		if got := responder.Respond(nil, check, source); !bytes.Equal(got, want) {
			t.Errorf("the response to %v is\n%x, want\n%x", source, got, want)
		}
	}
}

func TestOnlySignedRequestsParse(t *testing.T) {
	for want, datagram := range map[string][]byte{
		rtc.DropMalformed:       build(pion.BindingRequest, username, integrity),
		rtc.DropUnauthenticated: build(pion.BindingRequest, username, pion.Fingerprint),
		rtc.DropUnsupported:     build(pion.BindingSuccess, username, integrity, pion.Fingerprint),
	} {
		if _, dropped := Parse(datagram); dropped != want {
			t.Errorf("%x was dropped as %q, want %q", datagram, dropped, want)
		}
	}
	if check, _ := Parse(build(pion.BindingRequest, integrity, username, pion.Fingerprint)); check.To != nil {
		t.Error("a username that the signature does not cover was read")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(build(pion.BindingRequest, username, integrity, pion.Fingerprint))
	f.Add(build(pion.BindingRequest, pion.NewSoftware("odd"), username, integrity, pion.NewRealm("x"), pion.Fingerprint))
	responder := NewResponder(password)
	f.Fuzz(func(t *testing.T, data []byte) {
		Parse(data)
		if len(data) < headerSize+fingerprintSize {
			return
		}
		// Fix the fields that a fuzzer cannot guess, so that it reaches the attributes.
		data = bytes.Clone(data)
		end := len(data) - fingerprintSize
		binary.BigEndian.PutUint16(data[2:], uint16(len(data)-headerSize))
		binary.BigEndian.PutUint32(data[end+4:], crc32.ChecksumIEEE(data[:end])^fingerprintXOR)
		check, dropped := Parse(data)
		if dropped != "" {
			return
		}
		responder.Respond(nil, check, netip.AddrPortFrom(netip.IPv6Loopback(), 1))
		var m pion.Message
		if pion.Decode(data, &m) == nil && responder.Authentic(check) != (integrity.Check(&m) == nil) {
			t.Fatal("pion disagrees about the signature")
		}
	})
}
