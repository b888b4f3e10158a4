//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"os"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/pion/stun/v4"

	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
)

// junkUDP sends noise, and packets that look like each protocol of a link, and fails if
// any is answered.
func junkUDP(t *testing.T, address string) {
	conn, random := must(net.Dial("udp", address)), rand.NewChaCha8([32]byte{})
	defer conn.Close()
	check := stun.MustBuild(stun.BindingRequest, stun.TransactionID, stun.NewUsername("some:body"), stun.NewShortTermIntegrity("guess"), stun.Fingerprint)
	starts := [][]byte{nil, check.Raw, stun.MustBuild(stun.BindingRequest, stun.TransactionID).Raw, {22, 254, 253}, {23, 254, 253, 0, 1}}
	for i := range 20_000 {
		packet := make([]byte, 1+random.Uint64()%1400)
		_, _ = random.Read(packet)
		if start := starts[i%len(starts)]; len(start) >= 20 {
			packet = start
		} else {
			copy(packet, start)
		}
		must(conn.Write(packet))
		if i%100 == 0 {
			_ = conn.SetReadDeadline(time.Now().Add(20 * time.Millisecond))
			if n, err := conn.Read(packet); !errors.Is(err, os.ErrDeadlineExceeded) {
				t.Errorf("the pod answered junk with %d bytes: %v", n, err)
			}
		}
	}
}

// junkTCP opens connections that stall at each stage or send too much, and waits until
// the gateway has closed every one.
func junkTCP(t *testing.T, address string) {
	ctx, cancel := context.WithTimeout(t.Context(), testenv.Patience)
	defer cancel()
	var stalled []net.Conn
	for i := range 400 {
		conn := must(net.Dial("tcp", address))
		must(conn.Write([]byte("GET / HTTP/1.1\r\nHost: x\r\nX-Slow: "[:i%2*30])))
		stalled = append(stalled, conn)
	}
	for i := range 300 {
		ws, _, err := websocket.Dial(ctx, "ws://"+address+"/v1/connect", nil) //nolint:bodyclose // the library owns the body
		if err != nil {
			t.Fatal(err)
		}
		if i%3 > 0 {
			hello := control.Message{Type: control.Hello, Protocol: control.Protocol, Token: must(token.NewKeys(secret)).SignPlayer(control.Player{ID: token.NewID()})}
			_ = ws.Write(ctx, websocket.MessageText, hello.Encode())
		}
		if i%3 > 1 {
			_ = ws.Write(ctx, websocket.MessageBinary, bytes.Repeat([]byte{1}, 100<<10))
		}
		stalled = append(stalled, websocket.NetConn(ctx, ws, websocket.MessageText))
	}
	deadline, _ := ctx.Deadline()
	for _, conn := range stalled {
		_ = conn.SetReadDeadline(deadline)
		for err, buffer := error(nil), make([]byte, 1<<10); err == nil; {
			_, err = conn.Read(buffer)
		}
		_ = conn.Close()
		if time.Now().After(deadline) {
			t.Fatal("a stalled connection was kept open")
		}
	}
}

func TestJunkDropsNoHonestBotAndLeavesNoMemoryBehind(t *testing.T) {
	b, front, back := startBacking(t), testenv.FreeAddress(t), testenv.FreeAddress(t)
	b.service(t, "matchmaker")
	_, gateway := b.service(t, "gateway", "--listen", front, "--pprof")
	_, pod := b.service(t, "roomd", "--listen", back, "--pprof")
	run := startLoadtest(t, front, 100, "--queue", "bumper", "--ramp", "3s", "--duration", "10m")
	testenv.Await(t, "the bots", func() bool { return metric(t, pod, "tickyard_roomd_players", "webrtc") == 100 })
	memory := func() (sum float64) {
		for _, ops := range []string{gateway, pod} {
			for range 2 { // pools take two collections to empty
				must(get("http://" + ops + "/debug/pprof/heap?gc=1"))
			}
			sum += metric(t, ops, "go_memstats_heap_alloc_bytes") + metric(t, ops, "go_memstats_stack_inuse_bytes")
		}
		return sum
	}
	before, sent := memory(), make(chan struct{})

	go func() { defer close(sent); junkUDP(t, back) }()
	junkTCP(t, front)
	<-sent

	after := before
	testenv.Await(t, "memory to return", func() bool { after = memory(); return after < 1.1*before })
	interrupt(t, run)
	r := finishLoadtest(t, run)
	t.Logf("memory was %.1f MB, and is %.1f MB; %+v", before/1e6, after/1e6, r)
	for reason, want := range map[string]float64{"no_hello": 100, "oversized_message": 100} {
		if got := metric(t, gateway, "tickyard_gateway_drops_total", reason); got != want {
			t.Errorf("%v drops were counted as %s, want %v", got, reason, want)
		}
	}
	if r.Transports["webrtc"] != 100 {
		t.Errorf("the bots ended on %v, want all 100 on WebRTC", r.Transports)
	}
	if drops := metric(t, pod, "tickyard_roomd_drops_total"); drops < 1000 {
		t.Errorf("the pod counted %v drops, want at least 1,000", drops)
	}
}
