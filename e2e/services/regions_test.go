package services

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

// getFrom makes a request as a page of some origin would.
func getFrom(origin, url string) (status int, header http.Header, body string) {
	request := must(http.NewRequest(http.MethodGet, url, nil))
	request.Header.Set("Origin", origin)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		panic(err)
	}
	defer response.Body.Close()
	return response.StatusCode, response.Header, strings.TrimSpace(string(must(io.ReadAll(response.Body))))
}

func TestAClusterWithNoRegionsListsNoneAndNamesNoneInItsPolicy(t *testing.T) {
	_, gw, _ := startCluster(t)
	_, header, body := getFrom("", "http://"+gw.address+"/v1/regions")
	expect.Equal(t, "the list", body, `{"items":[]}`)
	_, pageHeader, _ := getFrom("", "http://"+gw.address+"/")
	expect.Equal(t, "what the front page preloads", pageHeader.Get("Link"), "")
	expect.Equal(t, "the policy", header.Get("Content-Security-Policy"),
		"default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'; "+
			"img-src 'self' data: blob:; media-src 'self' data: blob:; connect-src 'self' data: blob:; worker-src 'self' blob:; "+
			"object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'self'")
}

func TestAGatewayListsTheRegionsAndServesTheirPagesAlone(t *testing.T) {
	c := newCluster(t)
	c.region = "eu"
	c.config.Store(config + `regions: [{name: us, url: "https://us.test"}, {name: eu, url: "http://eu.test:8080"}]`)
	c.matchmaker()
	url := "http://" + c.gateway("").address
	listIs := func(want string) func() bool {
		return func() bool {
			_, _, body := getFrom("https://us.test", url+"/v1/regions")
			return body == want
		}
	}
	const open = `{"items":[{"name":"us","url":"https://us.test","open":false},{"name":"eu","url":"http://eu.test:8080","open":true}],"region":"eu"}`
	testenv.Await(t, "the list in its order, with the region that never ran as not open", listIs(open))

	status, header, body := getFrom("https://us.test", url+"/v1/latency")
	expect.Equal(t, "the probe's status", status, http.StatusOK)
	expect.Equal(t, "the probe", body, `{"region":"eu","open":true}`)
	expect.Equal(t, "who may time it", header.Get("Timing-Allow-Origin"), "*")
	for _, want := range []string{
		"script-src 'self' https://us.test http://eu.test:8080 'wasm-unsafe-eval'",
		"connect-src 'self' https://us.test http://eu.test:8080 wss://us.test ws://eu.test:8080 data:",
	} {
		if policy := header.Get("Content-Security-Policy"); !strings.Contains(policy, want) {
			t.Errorf("the policy is %s, want it to have %s", policy, want)
		}
	}
	_, header, _ = getFrom("", url+"/")
	if links, want := header.Get("Link"), "<sdk/router.js>; rel=modulepreload"; !strings.Contains(links, want) {
		t.Errorf("the front page preloads %q, want it to have %s", links, want)
	}
	for _, stranger := range []string{"http://us.test", "https://us.test:8443", "https://us.test.example"} {
		status, _, _ := getFrom(stranger, url+"/v1/regions")
		expect.Equal(t, "the status for "+stranger, status, http.StatusForbidden)
	}

	if err := c.store.Config.SetClosed(t.Context(), true); err != nil {
		t.Fatal(err)
	}
	testenv.Await(t, "the region to be listed as closed", listIs(strings.Replace(open, "true", "false", 1)))
}

func TestGuessingTheCodesOfAnotherRegionIsLimited(t *testing.T) {
	c := newCluster(t)
	c.region = "eu"
	c.config.Store(config + `regions: [{name: us, url: "https://us.test"}, {name: eu, url: "http://eu.test"}]`)
	c.matchmaker()
	gateway := c.gateway("")
	testenv.Await(t, "the gateway to list the regions", func() bool {
		_, _, body := getFrom("", "http://"+gateway.address+"/v1/regions")
		return strings.Contains(body, "us.test")
	})
	answer, guesses := control.WrongRegion, 0
	for ; answer == control.WrongRegion && guesses < 200; guesses++ {
		s := c.socket(gateway, "")
		s.send(control.Message{Type: control.PartyJoin, PartyCode: "US-AAAAAA"})
		answer = s.expect(control.Failed).Code
	}
	expect.Equal(t, "the last answer", answer, control.TooFast)
	expect.Above(t, "the guesses that were allowed", guesses, 30)
}
