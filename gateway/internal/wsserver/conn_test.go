package wsserver

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gobwas/ws"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

// A link is one connection, seen from both of its ends. It is that connection's receiver.
type link struct {
	t      *testing.T
	server *Conn
	client net.Conn
	frames *bufio.Reader
	wire   *wire
	keyLog strings.Builder // the client's TLS secrets

	echo     bool
	received chan string
	started  chan struct{}
	turns    chan struct{} // It has a value once the server has finished a batch of reads.
	ended    chan struct{}

	mu    sync.Mutex
	drops []string
}

// A wire is the client's TCP connection, under its TLS if it has any.
type wire struct {
	net.Conn
	diverted io.Writer // If it is set, it takes the writes.
}

func (w *wire) Write(p []byte) (int, error) {
	if w.diverted != nil {
		return w.diverted.Write(p)
	}
	return w.Conn.Write(p)
}

type setup struct {
	polled, encrypted bool
	tlsVersion        uint16 // 0 for the latest
	echo              bool   // The server sends each packet back.
	writeTimeout      time.Duration
	withRequest       []byte // frames that the client does not wait to send
}

// inEachSetup runs a test with each pump, with and without TLS.
func inEachSetup(t *testing.T, test func(*testing.T, setup)) {
	for _, polled := range []bool{true, false} {
		for _, encrypted := range []bool{true, false} {
			t.Run(fmt.Sprintf("polled=%t,tls=%t", polled, encrypted), func(t *testing.T) {
				t.Parallel()
				test(t, setup{polled: polled, encrypted: encrypted, writeTimeout: testenv.Patience})
			})
		}
	}
}

const upgradeRequest = "GET / HTTP/1.1\r\nHost: a\r\nUpgrade: websocket\r\nConnection: keep-alive\r\nConnection: Upgrade\r\n" +
	"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"

func connect(t *testing.T, s setup) *link {
	l := dial(t, s)
	l.write(append([]byte(upgradeRequest), s.withRequest...))
	l.awaitUpgrade()
	return l
}

// dial returns a link on which the client has yet to send its request.
func dial(t *testing.T, s setup) *link {
	l := &link{
		t: t, echo: s.echo, received: make(chan string, 100),
		started: make(chan struct{}), turns: make(chan struct{}, 1), ended: make(chan struct{}),
	}
	server := New(Config{MaxMessage: 64 << 10, WriteTimeout: s.writeTimeout, Drop: l.drop, AfterReads: l.afterReads})
	site := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := server.Upgrade(w, r)
		l.check(err)
		l.server = conn
		conn.Start(l)
		close(l.started)
	}))
	if s.polled {
		site.Listener = server.Listen(site.Listener)
	}
	if s.encrypted {
		site.StartTLS()
	} else {
		site.Start()
	}
	tcp, err := net.Dial("tcp", site.Listener.Addr().String())
	l.check(err)
	t.Cleanup(func() {
		_ = l.client.Close()
		l.awaitEnd()
		server.Close()
		site.Close()
	})
	l.wire = &wire{Conn: tcp}
	l.client = l.wire
	l.check(tcp.SetDeadline(time.Now().Add(testenv.Patience)))
	if s.encrypted {
		config := site.Client().Transport.(*http.Transport).TLSClientConfig
		config.ServerName = "127.0.0.1"
		config.MaxVersion = s.tlsVersion
		config.KeyLogWriter = &l.keyLog
		config.DynamicRecordSizingDisabled = true
		client := tls.Client(l.wire, config)
		l.client = client
		l.check(client.Handshake())
	}
	l.frames = bufio.NewReader(l.client)
	return l
}

func (l *link) awaitUpgrade() {
	response, err := http.ReadResponse(l.frames, nil)
	l.check(err)
	l.check(response.Body.Close())
	expect.Equal(l.t, "the status", response.StatusCode, http.StatusSwitchingProtocols)
	<-l.started
}

func (l *link) afterReads() {
	select {
	case l.turns <- struct{}{}:
	default:
	}
}

func (l *link) ReceiveBinary(payload []byte) {
	if l.echo {
		l.server.SendBinary(payload)
		return
	}
	l.received <- "binary " + string(payload)
}

func (l *link) ReceiveText(payload []byte) { l.received <- "text " + string(payload) }
func (l *link) Ended()                     { close(l.ended) }

func (l *link) drop(reason string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.drops = append(l.drops, reason)
}

// dropped returns each reason once.
func (l *link) dropped() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Join(slices.Compact(slices.Clone(l.drops)), ",")
}

func (l *link) check(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

func (l *link) write(data []byte) {
	l.t.Helper()
	_, err := l.client.Write(data)
	l.check(err)
}

func (l *link) read() ws.Frame {
	l.t.Helper()
	header, err := ws.ReadHeader(l.frames)
	l.check(err)
	payload := make([]byte, header.Length)
	_, err = io.ReadFull(l.frames, payload)
	l.check(err)
	return ws.Frame{Header: header, Payload: payload}
}

func (l *link) expectReceived(want string) {
	l.t.Helper()
	select {
	case got := <-l.received:
		expect.Equal(l.t, "what the server received", got, want)
	case <-time.After(testenv.Patience):
		l.t.Fatalf("the server did not receive %.40q", want)
	}
}

func (l *link) expectClose(want ws.StatusCode) {
	l.t.Helper()
	f := l.read()
	for f.Header.OpCode != ws.OpClose {
		f = l.read()
	}
	status, _ := ws.ParseCloseFrameData(f.Payload)
	expect.Equal(l.t, "the close frame's status", status, want)
}

func (l *link) awaitEnd() {
	l.t.Helper()
	select {
	case <-l.ended:
	case <-time.After(testenv.Patience):
		l.t.Fatal("the connection did not end")
	}
}

// clog sends more than the kernel takes for a client that is not reading.
func (l *link) clog() {
	l.server.SendText(make([]byte, 15<<20))
	_, err := l.frames.Peek(1) // Then the message has left the outbox.
	l.check(err)
}

func TestMessagesGoBothWays(t *testing.T) {
	inEachSetup(t, func(t *testing.T, s setup) {
		s.withRequest = masked(fragment(ws.OpText, true, "hello"))
		l := connect(t, s)
		l.expectReceived("text hello")

		long := strings.Repeat("x", 50<<10)
		l.write(masked(fragment(ws.OpBinary, true, long), fragment(ws.OpPing, true, "there?"), fragment(ws.OpText, true, "bye")))
		l.expectReceived("binary " + long)
		l.expectReceived("text bye")
		l.server.SendBinary([]byte("packet"))
		l.server.SendText([]byte(long))
		for _, want := range []ws.Frame{ws.NewPongFrame([]byte("there?")), ws.NewBinaryFrame([]byte("packet")), ws.NewTextFrame([]byte(long))} {
			got := l.read()
			expect.Equal(t, "the header", got.Header, want.Header)
			expect.Equal(t, "the payload", string(got.Payload), string(want.Payload))
		}
	})
}

func TestASlowClientLosesItsOldestPacketsAndNoMessage(t *testing.T) {
	inEachSetup(t, func(t *testing.T, s setup) {
		l := connect(t, s)
		l.clog()
		l.server.SendText([]byte("joined"))
		for i := range 100 {
			l.server.SendBinary(fmt.Append(nil, i))
		}
		l.server.SendText([]byte("ended"))

		expect.Equal(t, "the length of the first message", len(l.read().Payload), 15<<20)
		var got []string
		for range 10 {
			got = append(got, string(l.read().Payload))
		}
		expect.Equal(t, "what followed", strings.Join(got, " "), "joined 92 93 94 95 96 97 98 99 ended")
		expect.Equal(t, "the drops", l.dropped(), "slow_client")
	})
}

func TestAClientThatLetsMessagesPileUpIsDisconnected(t *testing.T) {
	inEachSetup(t, func(t *testing.T, s setup) {
		l := connect(t, s)
		l.clog()
		for range maxQueuedMessages {
			l.server.SendText([]byte("news"))
		}
		expect.Equal(t, "the drops at the limit", l.dropped(), "")
		l.server.SendText([]byte("news"))
		l.awaitEnd()
		expect.Equal(t, "the drops", l.dropped(), "slow_reader")
	})
}

func TestABurstOfPingsDoesNotFillTheOutbox(t *testing.T) {
	inEachSetup(t, func(t *testing.T, s setup) {
		l := connect(t, s)
		l.clog()
		pings := slices.Repeat(masked(ws.NewPingFrame(nil)), sideFrameBurst-1)
		l.write(slices.Concat(pings, masked(fragment(ws.OpPing, true, "last"), fragment(ws.OpText, true, "done"))))
		l.expectReceived("text done")

		expect.Equal(t, "the length of the first message", len(l.read().Payload), 15<<20)
		expect.Equal(t, "the pong's payload", string(l.read().Payload), "last")
		expect.Equal(t, "the drops", l.dropped(), "")
	})
}

func TestAClientThatNeverReadsIsDisconnected(t *testing.T) {
	inEachSetup(t, func(t *testing.T, s setup) {
		s.writeTimeout = time.Second
		l := connect(t, s)
		l.clog()
		l.awaitEnd()
		expect.Equal(t, "the drops", l.dropped(), "slow_reader")
	})
}

func TestClosingDeliversWhatWasSentAndNothingLater(t *testing.T) {
	inEachSetup(t, func(t *testing.T, s setup) {
		l := connect(t, s)
		l.server.SendText([]byte("ended"))
		l.server.Close(ws.StatusGoingAway, "")
		l.server.SendText([]byte("too late"))
		expect.Equal(t, "the last message", string(l.read().Payload), "ended")
		l.expectClose(ws.StatusGoingAway)
		rest, _ := io.ReadAll(l.frames) // The client does not answer, so the server gives up.
		expect.Equal(t, "what followed the close frame", string(rest), "")
		l.awaitEnd()
	})
}

func TestWhatEndsAConnection(t *testing.T) {
	for name, c := range map[string]struct {
		stream []byte
		status ws.StatusCode
		drop   string
	}{
		"a close frame":     {masked(ws.NewCloseFrame(ws.NewCloseFrameBody(ws.StatusNormalClosure, ""))), ws.StatusNormalClosure, ""},
		"a bad close frame": {masked(ws.NewCloseFrame([]byte{1})), ws.StatusProtocolError, ""},
		"a long message":    {masked(ws.NewTextFrame(make([]byte, 64<<10+1))), ws.StatusMessageTooBig, "oversized_message"},
		"a frame unmasked":  {ws.MustCompileFrame(ws.NewTextFrame(nil)), ws.StatusProtocolError, ""},
		"a flood of pongs":  {slices.Repeat(masked(ws.NewPongFrame(nil)), 10*sideFrameBurst), ws.StatusPolicyViolation, "flood"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			inEachSetup(t, func(t *testing.T, s setup) {
				l := connect(t, s)
				l.write(slices.Concat(c.stream, masked(fragment(ws.OpText, true, "too late"))))
				l.expectClose(c.status)
				l.awaitEnd()
				expect.Equal(t, "the drops", l.dropped(), c.drop)
				expect.Equal(t, "the messages received", len(l.received), 0)
			})
		})
	}
}
