package queue

import (
	"reflect"
	"testing"
	"time"
)

const oneQueue = "queues: [{name: bumper}]\n"

func TestRegionsKeepTheirOrderAndTheirURLsAreOrigins(t *testing.T) {
	c := parse(t, oneQueue+`regions:
  - {name: us, url: "HTTPS://US.Example.com:443/"}
  - {name: eu-1, url: " http://10.0.0.1:8080 "}
`)
	want := []Region{{"us", "https://us.example.com"}, {"eu-1", "http://10.0.0.1:8080"}}
	if !reflect.DeepEqual(c.Regions, want) {
		t.Errorf("got %v, want %v", c.Regions, want)
	}
	file, err := c.File()
	if err != nil {
		t.Fatal(err)
	}
	if again := parse(t, string(file)); !reflect.DeepEqual(again, c) {
		t.Errorf("written and read again it is %+v, want %+v", again, c)
	}
}

func TestEachMistakeInTheRegionsNamesItsLineAndItsCause(t *testing.T) {
	const eu = "\n  - {name: eu, url: 'https://eu.test'}"
	for regions, want := range map[string]string{
		" eu":                                    `line 2: regions is "eu"; make it a list`,
		eu + "\n  - {name: eu, url: 'http://b'}": "line 4: the region on line 3 is also named eu; rename one of them",
		eu + "\n  - {name: e-u, url: 'http://b'}":     "line 4: the region on line 3 is named eu, and a party's code could not tell that from e-u",
		eu + "\n  - {name: us, url: https://eu.test}": "line 4: the region on line 3 also has the url https://eu.test",
		"\n  - {url: 'http://a'}":                     "line 3: this region has no name",
		"\n  - {name: EU, url: 'http://a'}":           `line 3: name is "EU"; use a lower-case letter`,
		"\n  - {name: eu}":                            "line 3: region eu: there is no url",
		"\n  - {name: eu, uri: 'http://a'}":           `line 3: unknown key "uri"; did you mean "url"?`,
	} {
		wantError(t, oneQueue+"regions:"+regions, want)
	}
	for _, url := range []string{"eu.test", "wss://eu.test", "https://eu.test/play", "https://u:p@eu.test", "https://eu.test?a", "https://eu.test;script-src", "https://*.test"} {
		wantError(t, oneQueue+"regions: [{name: eu, url: '"+url+"'}]", `line 2: region eu: url is "`+url+`"; write it as https://HOST`)
	}
}

func TestTheLatencyCapWidensUpToItsLimit(t *testing.T) {
	const regions = "regions: [{name: eu, url: 'http://a'}]\n"
	const ms = time.Millisecond
	for keys, want := range map[string][3]time.Duration{ // at once, after 10 s and after an hour
		"":                    {100 * ms, 200 * ms, 300 * ms},
		"latency_limit: 60ms": {60 * ms, 60 * ms, 60 * ms},
		"latency_cap: 400ms":  {400 * ms, 400 * ms, 400 * ms},
		"latency_widen: 0s":   {100 * ms, 100 * ms, 100 * ms},
		"latency_cap: 40ms, latency_widen: 2ms, latency_limit: 80ms": {40 * ms, 60 * ms, 80 * ms},
	} {
		reach := parse(t, regions+"queues: [{name: bumper, "+keys+"}]").Queues[0].Reach
		if got := [3]time.Duration{reach.CapAfter(0), reach.CapAfter(10 * time.Second), reach.CapAfter(time.Hour)}; got != want {
			t.Errorf("with %q the cap is %v, want %v", keys, got, want)
		}
	}
	wantError(t, "queues: [{name: bumper, latency_cap: 150}]", `line 1: queue bumper: latency_cap is "150"; `)
	wantError(t, "queues: [{name: bumper, latency_cap: 150s}]", `line 1: queue bumper: latency_cap is "150s"; the most is 2s`)
	wantError(t, "queues: [{name: bumper, latency_cap: 90ms, latency_limit: 80ms}]", `line 1: queue bumper: latency_cap is "90ms"; the cap widens up to latency_limit, which is 80ms`)
}

func TestWithNoRegionsAQueueIsAsItWasWithoutTheirKeys(t *testing.T) {
	if got, want := parse(t, "queues: [{name: bumper, move_after: 1s}]").Queues[0], Default(games[0]); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
