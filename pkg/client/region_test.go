package client

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestRegionsAreReportedAsMeasured(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRunner(t)
		r.script(`regions [{"name":"eu","ms":20},{"name":"us","ms":90,"state":"closed"},{"name":"asia","state":"silent"}]
			include new-guest
			after 60..60 client dials
			client sends {"type":"hello"}
			include welcome-eu
			app region
			wait 4000`)
		c := r.player.dialOnce()
		want := []Region{
			{Name: "eu", URL: "http://eu.test", Latency: 20 * time.Millisecond, Open: true},
			{Name: "us", URL: "http://us.test", Latency: 90 * time.Millisecond},
			{Name: "asia", URL: "http://asia.test"},
		}
		if got := c.Regions(); !slices.Equal(got, want) {
			t.Errorf("the regions are %+v, want %+v", got, want)
		}
		if got := c.Region(); got != "eu" {
			t.Errorf("the client is in %q, want eu", got)
		}
	})
}

func TestLatenciesAreMeasuredAgainOnlyWhenATicketFindsThemStale(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRunner(t)
		r.script(`include in-eu
			gateway pings
			regions [{"name":"eu","ms":30},{"name":"us","ms":90},{"name":"sa","ms":150}]
			wait 600000`)
		if got := r.cluster.regions.Probes(); got != 9 {
			t.Errorf("an idle client made %d probes in 10 minutes, want only the first 9", got)
		}
		r.script(`player queues {"queue":"duel"}
			client sends {"type":"queue","latency_ms":{"eu":20,"asia":200,"sa":false}}
			after 1000..1000 client sends {"type":"queue","latency_ms":{"eu":30,"asia":false,"sa":150}}`)
	})
}

func TestAnUnknownRegionIsRefusedWithTheKnownOnes(t *testing.T) {
	const refusal = `{"code":"there is no such region as \"mars\"; the gateway lists %s"}`
	for name, script := range map[string]string{
		"by Dial": `include near-eu
			player connects {"region":"mars"}
			client signs-in
			after 0..60 app error ` + fmt.Sprintf(refusal, "eu, us, asia"),
		"by SetRegion": `include in-eu
			player chooses-region {"name":"mars"}
			app error ` + fmt.Sprintf(refusal, "eu, us, asia"),
		"in a cluster with no regions": `player connects {"region":"mars"}
			include guest
			include welcome
			client hangs-up
			app error ` + fmt.Sprintf(refusal, "none"),
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { newRunner(t).script(script) })
		})
	}
}

func TestDialGoesBackToItsURLIfTheNearestRegionRefusesIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		newRunner(t).script(`include near-us
			include new-guest
			after 60..60 client dials {"region":"us"}
			client sends {"type":"hello"}
			gateway sends {"type":"error","about":"hello","code":"unavailable"}
			client hangs-up
			client dials {"region":"eu"}
			client sends {"type":"hello"}
			include welcome-eu
			app region {"name":"eu","reason":"returned"}
			player queues {"queue":"duel"}
			client sends {"type":"queue","latency_ms":{"us":false}}`)
	})
}

func TestARequestFollowsFiveReferralsAtMost(t *testing.T) {
	script := "include in-eu\ninclude join-referred-to-us\n"
	for hop := range 5 {
		script += fmt.Sprintf(`client dials
			client sends {"type":"hello"}
			include welcome-us
			client sends {"type":"party_join","id":"$hop%d"}
			gateway sends {"type":"error","about":"party_join","id":"$hop%[1]d","code":"wrong_region","region":"us","url":"http://us.test"}
			client hangs-up
		`, hop)
	}
	synctest.Test(t, func(t *testing.T) { newRunner(t).script(script + `app answer {"code":"wrong_region"}`) })
}

func TestWhatARedirectMayInterrupt(t *testing.T) {
	for name, script := range map[string]string{
		"not a match": `include playing-in-eu
			gateway sends {"type":"redirect","region":"us","url":"http://us.test","reason":"best"}
			client plays-on ["relay"]`,
		"a ticket, which is sent again if the redirect has no usable URL": `include queued-in-eu
			gateway sends {"type":"redirect","region":"us","url":"us.test","reason":"best"}
			client hangs-up
			client dials {"region":"eu"}
			client sends {"type":"hello"}
			include welcome-eu
			client sends {"type":"queue","latency_ms":{"eu":20,"us":false}}`,
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { newRunner(t).script(script) })
		})
	}
}
