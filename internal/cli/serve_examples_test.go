package cli

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func readExample(t *testing.T, name string) []byte {
	text, err := os.ReadFile("../../examples/one-machine/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// resolveExample reads the command line and the variables of an example. It starts nothing.
func resolveExample(t *testing.T, commandLine []string, env map[string]string) *serveCommand {
	t.Helper()
	for name, value := range env {
		t.Setenv(name, value)
	}
	var grammar commands
	command, err := (Program{}).parse("tickyard", "", &grammar, commandLine[1:])
	if err != nil || command.Command() != "serve" {
		t.Fatalf("%q gave %v, want the serve command", commandLine, err)
	}
	var known []string
	for _, flag := range command.Flags() {
		known = append(known, flag.Envs...)
	}
	for name := range env {
		if !slices.Contains(known, name) {
			t.Errorf("serve has no flag for %s", name)
		}
	}
	if err := grammar.Serve.resolveFlags(); err != nil {
		t.Fatal(err)
	}
	return &grammar.Serve
}

func TestTheSystemdUnitRunsServeOnItsStateDirectory(t *testing.T) {
	settings := map[string]string{}
	for line := range strings.Lines(string(readExample(t, "tickyard.service"))) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		settings[name] = value
	}
	c := resolveExample(t, strings.Fields(settings["ExecStart"]), map[string]string{"TICKYARD_DOMAIN": "play.test"})
	if want := "/var/lib/" + settings["StateDirectory"]; c.Data != want {
		t.Errorf("--data is %s, want %s, which is all that the unit may write to", c.Data, want)
	}
}

func TestTheComposeFilePublishesWhatServeListensOnAndKeepsItsData(t *testing.T) {
	given := map[string]string{"TICKYARD_DOMAIN": "play.test", "TICKYARD_PUBLIC_IP": "203.0.113.7"}
	text := os.Expand(string(readExample(t, "compose.yaml")), func(reference string) string {
		name, _, _ := strings.Cut(reference, ":")
		return given[name]
	})
	var file struct {
		Services map[string]struct {
			Entrypoint, Ports, Volumes []string
			Environment                map[string]string
		}
	}
	if err := yaml.Unmarshal([]byte(text), &file); err != nil {
		t.Fatal(err)
	}
	service := file.Services["tickyard"]
	c := resolveExample(t, service.Entrypoint, service.Environment)

	port := regexp.MustCompile(`\d+$`).FindString
	same := func(ports string) string { return ports + ":" + ports }
	want := []string{same(port(c.HTTPListen)), same(port(c.Listen)), same(c.UDPPorts) + "/udp", "127.0.0.1:" + same(port(c.AdminListen))}
	if !slices.Equal(service.Ports, want) {
		t.Errorf("the published ports are %q, want %q", service.Ports, want)
	}
	if !slices.Contains(service.Volumes, "data:"+c.Data) {
		t.Errorf("the volumes are %q, want one on %s", service.Volumes, c.Data)
	}
}
