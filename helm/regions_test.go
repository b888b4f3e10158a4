package helm

import (
	"os"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func asRegion(flags ...string) []string {
	return append([]string{"-f", "examples/region.yaml"}, flags...)
}

func TestEveryServiceKnowsItsRegionAndOnlySomeReachTheRecordsStore(t *testing.T) {
	r := render(t, asRegion("--set", "region=us,recordsRedis.tls.clientCertificate=true")...)
	for service, connects := range map[string]bool{"gateway": true, "matchmaker": true, "admin": true, "roomd": false, "scaler": false} {
		text := r.text("Deployment/tickyard-" + service)
		if !strings.Contains(strings.Join(strings.Fields(text), " "), "name: TICKYARD_REGION value: us") {
			t.Errorf("%s is not told its region", service)
		}
		for _, setting := range []string{"name: records-redis", "secretName: records-tls", "mountPath: /etc/tickyard/records", "RECORDS_REDIS_CA", "RECORDS_REDIS_KEY"} {
			if has := strings.Contains(text, setting); has != connects {
				t.Errorf("%s has %q: got %t, want %t", service, setting, has, connects)
			}
		}
	}
}

func TestTheRegionsAreAddedToEitherFormOfConfiguration(t *testing.T) {
	const sample = "../examples/tickyard.yaml"
	written, err := os.ReadFile(sample)
	check(t, err)
	for start, flags := range map[string][]string{"queues:": nil, string(written): {"--set-file", "config=" + sample}} {
		r := render(t, asRegion(flags...)...)
		text := at(r["ConfigMap/tickyard-matchmaker"], "data", "tickyard.yaml").(string)
		var config any
		check(t, yaml.Unmarshal([]byte(text), &config))
		if !strings.HasPrefix(text, start) || at(config, "regions", 1, "url") != "https://us.example.com" {
			t.Errorf("with %v the configuration is\n%s\nwant it as it was given, and then the regions", flags, text)
		}
		if checked := at(r["Job/tickyard-prepare"], "spec", "template", "metadata", "annotations", "tickyard.yaml"); checked != text {
			t.Errorf("with %v the Job checks\n%s\nwant the matchmakers' configuration", flags, checked)
		}
	}
}

func TestAConfigurationThatTheRegionsCannotBeAddedToIsNamed(t *testing.T) {
	for _, text := range []string{`{"queues": [{"name": "bumper"}]}`, "queues: [{name: bumper}]\n...\n"} {
		_, err := template(t, asRegion("--set-literal", "config="+text)...)
		if want := "put the list in config instead"; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %q: got %v, want %q", text, err, want)
		}
	}
}

func TestARegionsScrapesAreLabelled(t *testing.T) {
	r := render(t, asRegion("--set", "monitoring.serviceMonitor=true")...)
	for monitor, list := range map[string]string{"ServiceMonitor/tickyard-services": "endpoints", "PodMonitor/tickyard-roomd": "podMetricsEndpoints"} {
		endpoint := at(r[monitor], "spec", list, 0)
		namesRegion := func(rule any) bool { return at(rule, "targetLabel") == "region" && at(rule, "replacement") == "eu" }
		if !slices.ContainsFunc(at(endpoint, "relabelings").([]any), namesRegion) || at(endpoint, "honorLabels") != true {
			t.Errorf("%s has the endpoint %v, want one that sets the label region and honors the metrics' own", monitor, endpoint)
		}
	}
}

func TestWrongValuesForARegionAreNamed(t *testing.T) {
	const listInConfig = "regions=null,config.regions[0].name=us,config.regions[0].url=https://us.example.com"
	for value, want := range map[string]string{
		"region=EU":                        "region",
		"region=":                          "region is empty; set it to the one that this release is: eu, us, asia",
		"region=mars":                      "region is mars, which is missing from the list of regions: eu, us, asia",
		listInConfig:                       "region is eu, which is missing from the list of regions: us",
		"regions[1].name=eu":               "two regions are named eu",
		"regions[1].url=https://a.test/us": "url",
		"config=null":                      "needs config",
		"config.regions[0].name=eu":        "keep one",
		"existingSecret=":                  "the same TICKYARD_SECRET",
		"recordsRedis.secret=":             "set recordsRedis.secret",
		"admin.enabled=false":              "each region needs admin.enabled",

		"recordsRedis.secret=,redis.external.secret=own":                   "recordsRedis.tls.secret needs recordsRedis.secret",
		"recordsRedis.tls.secret=,recordsRedis.tls.clientCertificate=true": "needs recordsRedis.tls.secret",
	} {
		if _, err := template(t, asRegion("--set", value)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %s: got %v, want %q", value, err, want)
		}
	}
}

func TestAReleaseThatReusesValuesFromBeforeRegionsRenders(t *testing.T) {
	old, err := template(t, "--set", "region=null,regions=null,recordsRedis=null")
	check(t, err)
	if today, _ := template(t); old != today {
		t.Error("it differs from a release with the default values")
	}
}
