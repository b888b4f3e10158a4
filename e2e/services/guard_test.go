package services

import (
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/golang-jwt/jwt/v5"

	"github.com/tickyard/tickyard/gateway"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/pkg/client"
	"github.com/tickyard/tickyard/roomd"
)

// status makes a request of a gateway, with headers given as names and values.
func (c *cluster) status(gateway *running, method, path string, headers ...string) int {
	o := operator{c.t, gateway.address, http.Header{}}
	for i := 0; i < len(headers); i += 2 {
		o.header.Add(headers[i], headers[i+1])
	}
	response := o.open(method, path, "")
	defer response.Body.Close()
	return response.StatusCode
}

func TestExpiredForgedUnsignedAndOtherRoomsTokensAreRefused(t *testing.T) {
	c, gateway, _ := startCluster(t)
	player, own := c.seatedSocket(gateway)
	_, others := c.seatedSocket(gateway)
	bad := func(audience string) map[string]string {
		sign := func(method jwt.SigningMethod, key any, life time.Duration) string {
			return must(jwt.NewWithClaims(method, jwt.MapClaims{"sub": player.id, "room": own.Room, "aud": audience, "exp": time.Now().Add(life).Unix()}).SignedString(key))
		}
		secret := []byte(strings.Repeat("s", 32))
		if _, _, err := c.keys.CheckSeat(sign(jwt.SigningMethodHS256, secret, time.Hour)); (err == nil) != (audience == "tickyard/seat") {
			t.Fatalf("these tokens are wrong in more ways than are meant: %v", err)
		}
		return map[string]string{
			"expired":        sign(jwt.SigningMethodHS256, secret, -time.Minute),
			"forged":         sign(jwt.SigningMethodHS256, []byte(strings.Repeat("x", 32)), time.Hour),
			"unsigned":       sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, time.Hour),
			"another room's": others.Token,
		}
	}
	for _, signed := range bad("tickyard/player") {
		s := c.bareSocket(gateway)
		s.send(control.Message{Type: control.Hello, Protocol: control.Protocol, Token: signed})
		s.expectError(control.BadToken, "")
	}
	for _, signed := range bad("tickyard/seat") {
		player.join(&control.Assignment{Token: signed, Build: own.Build}, "session")
		player.expectError(control.BadToken, "")
	}
	t.Log("even a token that the cluster signed plays only a seat that its player has")
	player.join(&control.Assignment{Token: c.keys.SignSeat(token.Seat{Player: player.id, Room: others.Room}), Build: own.Build}, "session")
	if m := player.expect(control.Left); m.Code != control.SeatLost {
		t.Errorf("%+v", m)
	}
}

func TestRotatingTheSecretSignsNobodyOutAndDropsNoMatch(t *testing.T) {
	c := newCluster(t)
	c.matchmaker()
	before, after := strings.Repeat("s", 32), strings.Repeat("t", 32)
	gateway, pod := c.gateway(""), c.pod(patient)
	player := c.dial(gateway, client.Options{NoWebRTC: true})
	m := c.play("solo", player)[0]
	for _, secrets := range [][]string{{before, after}, {after, before}, {after}} {
		c.keys = must(token.NewKeys(secrets[0]))
		if len(secrets) > 1 && c.keys.Accept(secrets[1]) != nil {
			t.Fatal("the second secret was refused")
		}
		next := c.pod(func(s *roomd.Settings) {
			if len(secrets) > 1 {
				patient(s)
			}
		})
		pod.stop()
		gateway.stop()
		gateway, pod = c.gateway(gateway.address), next
		c.tap(m, m)
	}
	if c.dial(gateway, client.Options{Token: player.Token()}).ID() != player.ID() {
		t.Error("the guest is somebody else")
	}
}

func TestEachAddressHasItsOwnLimitsAndOnlyATrustedProxyNamesOne(t *testing.T) {
	c := newCluster(t)
	limited := func(s *gateway.Settings) {
		s.MaxPerAddress, s.Unlimited = 3, []netip.Prefix{netip.MustParsePrefix("192.0.2.99/32")}
	}
	exposed, proxied := c.gateway("", limited), c.gateway("", limited, func(s *gateway.Settings) {
		s.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("10.0.0.0/8")}
	})
	admitted := func(gateway *running, forwardedFor ...string) (n int) {
		for _, chain := range forwardedFor {
			if c.status(gateway, "POST", "/v1/guests", "X-Forwarded-For", chain) == 200 {
				n++
			}
		}
		return n
	}
	for name, got := range map[string]int{
		"claims with no proxy":         admitted(exposed, "192.0.2.1", "192.0.2.2", "192.0.2.3", "192.0.2.99"),
		"claims before a proxy's word": admitted(proxied, "192.0.2.1", "192.0.2.2, 192.0.2.1", "192.0.2.99, 192.0.2.1:80, 10.0.0.1", "junk, 192.0.2.1"),
		"one IPv6 subscriber":          admitted(proxied, "2001:db8::1", "2001:db8::2", "2001:db8::3", "2001:db8::4"),
		"an unlimited address":         admitted(proxied, "192.0.2.99", "192.0.2.99", "192.0.2.99", "192.0.2.99") - 1,
	} {
		if got != 3 {
			t.Errorf("%s: %d", name, got)
		}
	}
	if n := proxied.metric("gateway_drops_total", "too_many_sign_ins"); n != 2 {
		t.Errorf("%v refusals were counted", n)
	}
}

func TestConnectionsPastALimitAreRefusedUntilSomeClose(t *testing.T) {
	c := newCluster(t)
	two := c.gateway("", func(s *gateway.Settings) { s.MaxPerAddress = 2 })
	first, _ := c.socket(two, ""), c.socket(two, "")
	if _, err := client.Dial(c.ctx(), "http://"+two.address, client.Options{Token: first.token}); code(err) != client.CodeTooFast {
		t.Errorf("a third WebSocket: %v", err)
	}
	for want, limited := range map[int]*running{429: two, 503: c.gateway("", func(s *gateway.Settings) { s.MaxConnections = 4 })} {
		var stalled []net.Conn
		testenv.Await(t, "a refusal", func() bool {
			stalled = append(stalled, must(net.Dial("tcp", limited.address)))
			return c.status(limited, "GET", "/") == want
		})
		for _, conn := range stalled {
			_ = conn.Close()
		}
		testenv.Await(t, "room again", func() bool { return c.status(limited, "GET", "/") == 200 })
	}
}

func TestGuessingCodesIsLimitedAcrossConnections(t *testing.T) {
	c, gateway, _ := startCluster(t)
	party := must(c.dial(gateway, client.Options{}).CreateParty(c.ctx(), client.PartyOptions{}))
	guess := func(partyCode string) string {
		s := c.socket(gateway, "")
		s.send(control.Message{Type: control.PartyJoin, PartyCode: partyCode})
		return string(s.expect(control.Failed).Code)
	}
	guesses := 0
	for guess("AAAAAA") == client.CodeNoParty && guesses < 1000 {
		guesses++
	}
	if guesses < 30 || guesses == 1000 {
		t.Errorf("%d guesses were allowed", guesses)
	}
	testenv.Await(t, "the allowance to come back", func() bool {
		_, err := c.dial(gateway, client.Options{}).JoinParty(c.ctx(), party.Code, client.PartyOptions{})
		return err == nil
	})
}

func TestOnlyTheGatewaysOwnPagesAndTheListedOnesMayUseIt(t *testing.T) {
	c := newCluster(t)
	front := c.gateway("", func(s *gateway.Settings) { s.Origins = []string{"https://*.studio.example", "http://localhost:*"} })
	for origin, welcome := range map[string]bool{
		"http://" + front.address: true, "https://play.studio.example": true, "http://localhost:5173": true,
		"null": false, "https://other.example": false, "http://play.studio.example": false, "https://a.studio.example.other.example": false,
	} {
		ws, _, err := websocket.Dial(c.ctx(), "ws://"+front.address+"/v1/connect", &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {origin}}}) //nolint:bodyclose // the library owns the body
		if err == nil {
			_ = ws.CloseNow()
		}
		if status := c.status(front, "POST", "/v1/guests", "Origin", origin); (err == nil) != welcome || (status == 200) != welcome {
			t.Errorf("%s: %d, %v", origin, status, err)
		}
	}
}

func TestOffersAndRequestsAreLimitedAndAFloodIsCutOff(t *testing.T) {
	c, front, _ := startCluster(t)
	s, _ := c.seatedSocket(front)
	testenv.Await(t, "an offer to be one too many", func() bool {
		s.send(control.Message{Type: control.Offer, ID: 1})
		s.expect(control.Failed)
		return front.metric("gateway_drops_total", "too_many_offers") > 0
	})
	costly := []byte(`{"type":"pong","roster":[` + strings.Repeat("{},", 7000) + "{}]}")
	testenv.Await(t, "the flood to be cut off", func() bool { return s.ws.Write(s.ctx, websocket.MessageText, costly) != nil })
	if front.metric("gateway_drops_total", "flood") != 1 {
		t.Error("it was not counted")
	}
	strict := c.gateway("", func(s *gateway.Settings) { s.MaxPerAddress = 5 })
	testenv.Await(t, "a request to be one too many", func() bool {
		c.status(strict, "GET", "/v1/queues")
		return strict.metric("gateway_drops_total", "too_many_requests") > 0
	})
}
