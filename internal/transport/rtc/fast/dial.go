package fast

import (
	"context"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"net"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/pion/dtls/v3"
	pionstun "github.com/pion/stun/v4"

	"github.com/tickyard/tickyard/internal/transport/rtc/fast/internal/record"
	"github.com/tickyard/tickyard/internal/transport/rtc/internal/session"
	"github.com/tickyard/tickyard/internal/transport/udp"
)

// This file does a [Peer]'s ICE check and DTLS handshake, on a goroutine that may block.

const checkRetry = 200 * time.Millisecond

// newCheck returns an ICE check that also nominates the address that it is sent to.
func newCheck(local, remote session.Description) []byte {
	return pionstun.MustBuild(pionstun.BindingRequest, pionstun.TransactionID, pionstun.NewUsername(remote.Ufrag+":"+local.Ufrag),
		pionstun.RawAttribute{Type: pionstun.AttrPriority, Value: binary.BigEndian.AppendUint32(nil, 110<<24|0xffffff)},
		pionstun.RawAttribute{Type: pionstun.AttrICEControlling, Value: binary.BigEndian.AppendUint64(nil, rand.Uint64())},
		pionstun.RawAttribute{Type: pionstun.AttrUseCandidate},
		pionstun.NewShortTermIntegrity(remote.Password), pionstun.Fingerprint).Raw
}

// findPath checks each of a pod's addresses in turn, until one answers. Closing conn stops it.
func findPath(conn *net.UDPConn, local, remote session.Description, addresses []netip.AddrPort) (netip.AddrPort, error) {
	buffer := make([]byte, udp.MaxSize)
	for try := 0; ; try++ {
		to := addresses[try%len(addresses)]
		// There may be no route to this address.
		_, _ = conn.WriteToUDPAddrPort(newCheck(local, remote), to)
		_ = conn.SetReadDeadline(time.Now().Add(checkRetry))
		n, from, err := conn.ReadFromUDPAddrPort(buffer)
		if errors.Is(err, net.ErrClosed) {
			return to, err
		}
		answer := pionstun.Message{Raw: buffer[:n]}
		if answer.Decode() == nil && answer.Type == pionstun.BindingSuccess && pionstun.NewShortTermIntegrity(remote.Password).Check(&answer) == nil {
			return netip.AddrPortFrom(from.Addr().Unmap(), from.Port()), conn.SetReadDeadline(time.Time{})
		}
	}
}

// A borrowedConn is the peer's socket, lent to pion for one DTLS handshake.
type borrowedConn struct {
	*net.UDPConn
	returned atomic.Bool // Anything that pion writes after this would reuse our nonces.
}

func (l *borrowedConn) ReadFrom(buffer []byte) (int, net.Addr, error) {
	for !l.returned.Load() {
		// A first byte up to 3 means STUN, which is skipped.
		if n, from, err := l.UDPConn.ReadFrom(buffer); err != nil || (n > 0 && buffer[0] > 3) {
			return n, from, err
		}
	}
	return 0, nil, net.ErrClosed
}

func (l *borrowedConn) WriteTo(datagram []byte, to net.Addr) (int, error) {
	if l.returned.Load() {
		return len(datagram), nil
	}
	return l.UDPConn.WriteTo(datagram, to)
}

func (l *borrowedConn) Close() error { return l.SetReadDeadline(time.Unix(1, 0)) }

func dialDTLS(ctx context.Context, socket *net.UDPConn, to netip.AddrPort, id session.Identity, remote session.Description) (*record.Cipher, error) {
	borrowed := &borrowedConn{UDPConn: socket}
	conn, err := dtls.ClientWithOptions(borrowed, net.UDPAddrFromAddrPort(to),
		dtls.WithCertificates(id.Certificate),
		dtls.WithCipherSuites(dtls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256),
		dtls.WithExtendedMasterSecret(dtls.RequireExtendedMasterSecret),
		dtls.WithInsecureSkipVerify(true), requireFingerprint(remote.Fingerprint),
		dtls.WithSRTPProtectionProfiles(dtls.SRTP_AEAD_AES_128_GCM),
		dtls.WithFlightInterval(session.FlightInterval),
		dtls.WithLoggerFactory(session.NoLog),
	)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	err = conn.HandshakeContext(ctx)
	borrowed.returned.Store(true)
	if err != nil {
		return nil, err
	}
	state, _ := conn.ConnectionState() // If there is no state, continueCipher reports the missing keys.
	return continueCipher(&state, false)
}
