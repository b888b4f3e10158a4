package wsserver

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"crypto/tls"
	"encoding/binary"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gobwas/ws"
	"golang.org/x/crypto/chacha20poly1305"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

func inEachTLSVersion(t *testing.T, test func(*testing.T, setup)) {
	for _, version := range []uint16{tls.VersionTLS12, tls.VersionTLS13} {
		t.Run(tls.VersionName(version), func(t *testing.T) {
			t.Parallel()
			test(t, setup{polled: true, encrypted: true, tlsVersion: version, writeTimeout: testenv.Patience})
		})
	}
}

func textFrame(text string) []byte { return masked(fragment(ws.OpText, true, text)) }

// capture returns the bytes that the client sends during a call, and keeps them from the server.
func (l *link) capture(send func()) []byte {
	var sent bytes.Buffer
	l.wire.diverted = &sent
	send()
	l.wire.diverted = nil
	return sent.Bytes()
}

// encrypt returns the client's next records. Each message starts a new one.
func (l *link) encrypt(messages ...string) []byte {
	return l.capture(func() {
		for _, message := range messages {
			l.write(textFrame(message))
		}
	})
}

// writeInOneTurn sends bytes as they are, and waits for the poller's turn.
func (l *link) writeInOneTurn(data []byte) {
	l.t.Helper()
	select {
	case <-l.turns:
	default:
	}
	_, err := l.wire.Write(data)
	l.check(err)
	select {
	case <-l.turns:
	case <-time.After(testenv.Patience):
		l.t.Fatal("the poller took no turn")
	}
}

func TestEachRecordIsDeliveredOnceItIsWholeWhereverAReadEnds(t *testing.T) {
	inEachTLSVersion(t, func(t *testing.T, s setup) {
		l := connect(t, s)
		for cut := 1; ; cut++ {
			first, others := l.encrypt("a"), l.encrypt("b", "c")
			records := slices.Concat(first, others)
			if cut == len(records) {
				return
			}
			l.writeInOneTurn(records[:cut])
			if cut >= len(first) {
				l.expectReceived("text a")
			}
			l.writeInOneTurn(records[cut:])
			if cut < len(first) {
				l.expectReceived("text a")
			}
			l.expectReceived("text b")
			l.expectReceived("text c")
		}
	})
}

func TestRecordsOfEverySizeAreDelivered(t *testing.T) {
	inEachTLSVersion(t, func(t *testing.T, s setup) {
		l := connect(t, s)
		const frameHeaderSize = 8
		for _, size := range []int{255, 256, 4 << 10, readSize - 1, readSize, readSize + 1, 3 * readSize} {
			long := strings.Repeat("x", size-frameHeaderSize)
			l.writeInOneTurn(l.encrypt(long, "next"))
			l.expectReceived("text " + long)
			l.expectReceived("text next")
		}
	})
}

func TestRecordsThatTheHTTPServerLeftInTLSAreDelivered(t *testing.T) {
	inEachTLSVersion(t, func(t *testing.T, s setup) {
		l := dial(t, s)
		request := l.capture(func() { l.write([]byte(upgradeRequest)) })
		whole, split := l.encrypt("a", "b"), l.encrypt("c", "d")
		_, err := l.wire.Write(slices.Concat(request, whole, split[:recordHeaderSize+1]))
		l.check(err)
		l.awaitUpgrade()
		l.expectReceived("text a")
		l.expectReceived("text b")
		l.writeInOneTurn(split[recordHeaderSize+1:])
		l.expectReceived("text c")
		l.expectReceived("text d")
	})
}

func TestCloseNotifyEndsAConnectionAfterItsData(t *testing.T) {
	for name, lateBytes := range map[string]int{"with the data": 0, "in two reads": 3} {
		t.Run(name, func(t *testing.T) {
			inEachTLSVersion(t, func(t *testing.T, s setup) {
				l := connect(t, s)
				records := l.encrypt("a", "b")
				records = append(records, l.capture(func() { l.check(l.client.(*tls.Conn).CloseWrite()) })...)
				l.check(l.wire.SetWriteDeadline(time.Time{})) // CloseWrite has put it in the past.
				cut := len(records) - lateBytes
				l.writeInOneTurn(records[:cut])
				l.expectReceived("text a")
				l.expectReceived("text b")
				if lateBytes > 0 {
					l.writeInOneTurn(records[cut:])
				}
				l.awaitEnd()
			})
		})
	}
}

func TestDataIsDeliveredAroundKeyUpdates(t *testing.T) {
	l, client := connectWithSealer(t)
	l.writeInOneTurn(client.keyUpdate())
	l.writeInOneTurn(slices.Concat(client.text("a"), client.keyUpdate(), client.text("b"), client.text("c")))
	l.expectReceived("text a")
	l.expectReceived("text b")
	l.expectReceived("text c")

	l.writeInOneTurn(slices.Concat(client.text("d"), client.keyUpdate()))
	l.expectReceived("text d")
	l.server.SendText([]byte("under the server's new key"))
	expect.Equal(t, "what the client received", string(l.read().Payload), "under the server's new key")
}

func TestAFloodOfKeyUpdatesEndsTheConnection(t *testing.T) {
	l, client := connectWithSealer(t)
	var flood []byte
	for len(flood) < 4*overheadBurst {
		flood = append(flood, client.keyUpdate()...)
		flood = append(flood, client.seal(recordTypeData, masked(ws.NewBinaryFrame(nil)))...) // Otherwise TLS itself gives up.
	}
	_, _ = l.wire.Write(flood) // The server may close before it has taken all.
	l.awaitEnd()
	expect.Equal(t, "the drops", l.dropped(), "flood")
}

const (
	recordTypeHandshake = 22
	recordTypeData      = 23
)

// A sealer makes a client's TLS 1.3 records, since package tls cannot be asked to start a key update.
// RFC 8446 describes the records in section 5, and the keys in section 7.
type sealer struct {
	link     *link
	secret   []byte
	sequence uint64
}

func connectWithSealer(t *testing.T) (*link, *sealer) {
	l := connect(t, setup{polled: true, encrypted: true, writeTimeout: testenv.Patience, echo: true})
	logged := regexp.MustCompile(`CLIENT_TRAFFIC_SECRET_0 \w+ (\w+)`).FindStringSubmatch(l.keyLog.String())
	secret, err := hex.DecodeString(logged[1])
	l.check(err)
	return l, &sealer{link: l, secret: secret, sequence: 1} // The request was the first record.
}

func (s *sealer) text(message string) []byte { return s.seal(recordTypeData, textFrame(message)) }

// keyUpdate changes the client's key, and asks the server to change its own.
func (s *sealer) keyUpdate() []byte {
	const typeKeyUpdate, updateRequested = 24, 1
	record := s.seal(recordTypeHandshake, []byte{typeKeyUpdate, 0, 0, 1, updateRequested})
	s.secret = s.derive("traffic upd", sha256.Size)
	s.sequence = 0
	return record
}

func (s *sealer) seal(recordType byte, content []byte) []byte {
	aead := s.cipher()
	nonce := s.derive("iv", aead.NonceSize())
	binary.BigEndian.PutUint64(nonce[4:], binary.BigEndian.Uint64(nonce[4:])^s.sequence)
	s.sequence++
	plain := slices.Concat(content, []byte{recordType})
	header := binary.BigEndian.AppendUint16([]byte{recordTypeData, 3, 3}, uint16(len(plain)+aead.Overhead()))
	return slices.Concat(header, aead.Seal(nil, nonce, plain, header))
}

// cipher is one of the two that package tls prefers, by whether the processor has AES.
func (s *sealer) cipher() cipher.AEAD {
	if s.link.client.(*tls.Conn).ConnectionState().CipherSuite == tls.TLS_CHACHA20_POLY1305_SHA256 {
		aead, err := chacha20poly1305.New(s.derive("key", chacha20poly1305.KeySize))
		s.link.check(err)
		return aead
	}
	block, err := aes.NewCipher(s.derive("key", 16))
	s.link.check(err)
	aead, err := cipher.NewGCM(block)
	s.link.check(err)
	return aead
}

func (s *sealer) derive(label string, size int) []byte {
	label = "tls13 " + label
	info := slices.Concat([]byte{0, byte(size), byte(len(label))}, []byte(label), []byte{0})
	derived, err := hkdf.Expand(sha256.New, s.secret, string(info), size)
	s.link.check(err)
	return derived
}
