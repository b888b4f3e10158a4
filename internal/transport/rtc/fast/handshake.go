package fast

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/x509"
	"encoding/gob"
	"errors"
	"fmt"

	"github.com/pion/dtls/v3"
	"github.com/pion/dtls/v3/pkg/crypto/prf"

	"github.com/tickyard/tickyard/internal/transport/rtc"
	"github.com/tickyard/tickyard/internal/transport/rtc/fast/internal/record"
	"github.com/tickyard/tickyard/internal/transport/rtc/internal/session"
	"github.com/tickyard/tickyard/internal/transport/udp"
)

// maxHandshakeDatagrams bounds what one handshake reads, and so its memory and
// its replies. An honest one takes three, and a few more for each loss.
const maxHandshakeDatagrams = 64

var errWrongCertificate = errors.New("the peer's certificate does not match its description's fingerprint")

// A handshake is the loop's handle on the goroutine that runs pion's DTLS server.
type handshake struct {
	inbox     chan<- []byte
	datagrams int
	cancel    context.CancelFunc
}

// A handshakeEvent is what a handshake tells the loop: a datagram to send, a cipher with the
// last datagram, or why it failed.
type handshakeEvent struct {
	link     *link
	datagram []byte
	cipher   *record.Cipher
	err      error
}

// feedHandshake starts the handshake on the first datagram, so that an offer
// costs no goroutine until its peer has passed an ICE check.
func (l *link) feedHandshake(d udp.Datagram) (dropped string) {
	if _, _, ok := record.Split(d.Data); !ok {
		return rtc.DropMalformed
	}
	if l.handshake == nil {
		l.startHandshake()
	}
	if l.handshake.datagrams == maxHandshakeDatagrams {
		return rtc.DropFlood
	}
	l.handshake.datagrams++
	// The channel has room for maxHandshakeDatagrams, so this cannot block.
	l.handshake.inbox <- bytes.Clone(d.Data)
	l.path, l.pathLastReceived = d.Path, l.endpoint.now
	return ""
}

func (l *link) startHandshake() {
	e := l.endpoint
	ctx, cancel := context.WithCancel(context.Background())
	report := func(p handshakeEvent) {
		p.link = l
		select {
		case e.handshakeEvents <- p:
		case <-ctx.Done():
		}
	}
	inbox := make(chan []byte, maxHandshakeDatagrams)
	l.handshake = &handshake{inbox: inbox, cancel: cancel}
	pipe := newPipe(inbox, func(datagram []byte) { report(handshakeEvent{datagram: datagram}) })
	fingerprint := l.remote.Fingerprint
	e.handshakes.Go(func() {
		cipher, err := serveDTLS(ctx, pipe, e.identity, fingerprint)
		if err != nil {
			report(handshakeEvent{err: fmt.Errorf("%w: %w", rtc.ErrHandshake, err)})
			return
		}
		report(handshakeEvent{cipher: cipher, datagram: *pipe.lastFlight.Load()})
	})
}

func (l *link) onHandshakeEvent(p handshakeEvent) {
	switch {
	case l.handshake == nil: // The link has ended.
	case p.err != nil:
		l.fail(p.err)
	default:
		l.endpoint.outbox.add(l.path, p.datagram)
		if p.cipher != nil {
			l.stopHandshake()
			l.cipher, l.lastFlight = p.cipher, p.datagram
			// The peer starts SCTP too, but after a loss it may wait a second or more.
			l.association.Connect(l.endpoint.now)
			l.schedule()
		}
	}
}

func (l *link) stopHandshake() {
	if l.handshake != nil {
		l.handshake.cancel()
		l.handshake = nil
	}
}

// requireFingerprint accepts only the certificate that a description named.
func requireFingerprint(fingerprint [sha256.Size]byte) dtls.Option {
	return dtls.WithVerifyPeerCertificate(func(chain [][]byte, _ [][]*x509.Certificate) error {
		if len(chain) == 0 || sha256.Sum256(chain[0]) != fingerprint {
			return errWrongCertificate
		}
		return nil
	})
}

// serveDTLS runs the handshake with pion, and returns a cipher with its keys. pion is not used
// after that.
func serveDTLS(ctx context.Context, p *pipe, id session.Identity, fingerprint [sha256.Size]byte) (*record.Cipher, error) {
	conn, err := dtls.ServerWithOptions(p, p.LocalAddr(),
		dtls.WithCertificates(id.Certificate),
		dtls.WithCipherSuites(dtls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256),
		dtls.WithExtendedMasterSecret(dtls.RequireExtendedMasterSecret),
		dtls.WithClientAuth(dtls.RequireAnyClientCert),
		requireFingerprint(fingerprint),
		// There is no media, but WebRTC clients insist on agreeing a profile.
		dtls.WithSRTPProtectionProfiles(dtls.SRTP_AEAD_AES_128_GCM, dtls.SRTP_AEAD_AES_256_GCM, dtls.SRTP_AES128_CM_HMAC_SHA1_80),
		// The peer's address has passed an ICE check, so a cookie proves nothing new.
		dtls.WithInsecureSkipVerifyHello(true),
		dtls.WithFlightInterval(session.FlightInterval),
		dtls.WithLoggerFactory(session.NoLog),
	)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	if err := conn.HandshakeContext(ctx); err != nil {
		return nil, err
	}
	state, ok := conn.ConnectionState()
	if !ok || p.lastFlight.Load() == nil {
		return nil, errors.New("pion finished the handshake without keys or a last flight")
	}
	return continueCipher(&state, true)
}

// continueCipher returns a cipher that continues a connection whose handshake is finished. pion
// exposes its secrets only in the gob that it writes for resuming a connection. If that layout
// changes, no link will open.
func continueCipher(state *dtls.State, server bool) (*record.Cipher, error) {
	encoded, err := state.MarshalBinary()
	if err != nil {
		return nil, err
	}
	var secrets struct {
		LocalRandom, RemoteRandom [32]byte
		MasterSecret              []byte
		SequenceNumber            uint64 // This is the next number, so it is at least 1 after Finished.
	}
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&secrets); err != nil {
		return nil, fmt.Errorf("reading pion's DTLS state: %w", err)
	}
	if len(secrets.MasterSecret) == 0 || secrets.SequenceNumber == 0 {
		return nil, errors.New("pion's DTLS state has no master secret or sequence number")
	}
	ofClient, ofServer := secrets.LocalRandom, secrets.RemoteRandom
	if server {
		ofClient, ofServer = ofServer, ofClient
	}
	keys, err := prf.GenerateEncryptionKeys(secrets.MasterSecret, ofClient[:], ofServer[:], 0, record.KeySize, record.SaltSize, sha256.New)
	if err != nil {
		return nil, err
	}
	write, read := record.Keys{Key: keys.ClientWriteKey, Salt: keys.ClientWriteIV}, record.Keys{Key: keys.ServerWriteKey, Salt: keys.ServerWriteIV}
	if server {
		write, read = read, write
	}
	return record.NewCipher(write, read, secrets.SequenceNumber)
}
