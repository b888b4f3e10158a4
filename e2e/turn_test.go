//go:build e2e

package e2e

import (
	"context"
	"net/netip"
	"testing"

	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/pkg/client"
	"github.com/tickyard/tickyard/pkg/game"
)

const turnSecret = "known to coturn and the gateway"

// A turnOnlySite is a cluster whose pods' UDP can be reached only through coturn.
type turnOnlySite struct {
	backing
	url      string
	stopTURN func()
}

// onEachTURNOnlySite runs a test with TURN over UDP and over TCP, each on one of the
// pods' stacks. The first TURN server that players are told of never answers.
func onEachTURNOnlySite(t *testing.T, test func(t *testing.T, s turnOnlySite, pod func() *process)) {
	for transport, stack := range map[string]string{"udp": "fast", "tcp": "pion"} {
		t.Run(transport, func(t *testing.T) {
			if !testenv.Isolated() { // In its namespace the test is alone, and may set variables.
				t.Parallel()
			}
			testenv.Isolate(t, func() {
				t.Setenv("TICKYARD_TURN_SECRET", turnSecret)
				testenv.OnlyThroughTURN(t, 7000, 7009)
				web := netip.AddrPortFrom(testenv.ServerIP, 8080).String()
				s := turnOnlySite{startBacking(t), "http://" + web, testenv.Coturn(t, turnSecret)}
				s.service(t, "matchmaker", "--config", "testdata/browser/queues.yaml")
				s.service(t, "gateway", "--listen", web,
					"--turn", "turn:"+testenv.ProxyIP.String()+":7009", "--turn", "turn:"+testenv.TURNAddress.String()+"?transport="+transport)
				test(t, s, func() *process {
					p, _ := s.service(t, "roomd", "--webrtc", stack, "--listen", testenv.FreeAddress(t), "--udp-listen", "0.0.0.0", "--udp-ports", "7000-7008")
					return p
				})
			})
		})
	}
}

func TestTheGoClientPlaysThroughTURN(t *testing.T) {
	onEachTURNOnlySite(t, func(t *testing.T, s turnOnlySite, pod func() *process) {
		ctx, cancel := context.WithTimeout(t.Context(), 3*testenv.Patience)
		defer cancel()
		first := pod()
		player := must(client.Dial(ctx, s.url, client.Options{Games: []*game.Game{bumper.Game}}))
		defer player.Close()
		match := must(player.Play(ctx, "solo", client.PlayOptions{}))
		playsOn := func(what string, webRTC bool) {
			t.Helper()
			since := match.Stats()
			testenv.Await(t, "a second of play "+what, func() bool {
				now := match.Stats()
				if now.WebRTC != webRTC {
					since = now
				}
				return now.Snapshots-since.Snapshots >= ticksASecond/2
			})
		}
		playsOn("through TURN", true)

		pod()
		interrupt(t, first)
		first.wait(t)
		playsOn("through TURN, after a move", true)

		s.stopTURN()
		playsOn("on the WebSocket, as there is no other way", false)
	})
}

// rejectFirstTURN has Chromium throw at the first TURN server's URL from now on, as a browser does at a form that it does not know.
const rejectFirstTURN = `{
	const { setConfiguration } = RTCPeerConnection.prototype;
	RTCPeerConnection.prototype.setConfiguration = function (configuration) {
		setConfiguration.call(this, JSON.parse(JSON.stringify(configuration).replace(":7009", ":7009?transport=unknown")));
	};
	true
}`

func TestBrowserPlaysThroughTURN(t *testing.T) {
	onEachTURNOnlySite(t, func(t *testing.T, s turnOnlySite, pod func() *process) {
		first, b := pod(), openTab(t, s.url+"/?queue=solo")
		playsThroughTURN := func() (username string) {
			t.Helper()
			b.awaitPlay("WebRTC")
			expectPlayOnChannel(t, b.traffic)
			expectMove(b, b)
			if kind := eval[string](b, "probe.peers.at(-1).sctp.transport.iceTransport.getSelectedCandidatePair().local.type"); kind != "relay" {
				t.Errorf("the channel's candidate is of type %s, want relay", kind)
			}
			return eval[string](b, "probe.peers.at(-1).getConfiguration().iceServers[0].username")
		}
		before := playsThroughTURN()
		eval[bool](b, rejectFirstTURN)

		pod()
		interrupt(t, first)
		first.wait(t)
		if after := playsThroughTURN(); after <= before {
			t.Errorf("the first channel had the credentials of %s, and the next those of %s", before, after)
		}
		if urls := eval[[]string](b, "probe.peers.at(-1).getConfiguration().iceServers.flatMap(({ urls }) => urls)"); len(urls) != 1 {
			t.Errorf("the channel has the TURN servers %q, want only the one that was not rejected", urls)
		}

		s.stopTURN()
		b.awaitText("WebSocket")
		expectMove(b, b)
		testenv.Coturn(t, turnSecret)
		playsThroughTURN()
	})
}
