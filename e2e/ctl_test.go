//go:build e2e

package e2e

import (
	"crypto/tls"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/pkg/client"
	"github.com/tickyard/tickyard/pkg/game"
)

func startCtl(t *testing.T, admin string, args ...string) *process {
	return start(t, tickyard(append([]string{"ctl", "--url", "http://" + admin}, args...)...))
}

// ctl returns what a command prints, which must succeed.
func ctl(t *testing.T, admin string, args ...string) string {
	t.Helper()
	p := startCtl(t, admin, args...)
	if status := p.wait(t); status != 0 {
		t.Fatalf("exit status %d", status)
	}
	return p.stdout.String()
}

var (
	obeyed   = regexp.MustCompile(`[\x00-\x09\x0b-\x1f\x7f-\x{9f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)
	anyToken = regexp.MustCompile(`eyJ[\w-]+\.eyJ|` + adminToken + `|` + secret)
)

func TestCtlSteersAClusterAndPlayersTextStaysTextThereAndInTheLogs(t *testing.T) {
	const key, escapes = "a studio's key of thirty-two bytes or more", "\x1b[2J\u009b31m\u202e\nforged line"
	address, admin, file := testenv.FreeAddress(t), testenv.FreeAddress(t), filepath.Join(t.TempDir(), "records.jsonl")
	cmd := tickyard("dev", "--listen", address, "--admin-listen", admin, "--log-level", "debug", "--jwt-issuer", "studio", "--jwt-audience", "game")
	cmd.Env = append(cmd.Env, "TICKYARD_JWT_KEY="+key)
	dev := start(t, cmd).awaitReady(t, address)
	events := startCtl(t, admin, "events")
	names := []string{"<script>", "=1+1", "שלום עולם", "👩‍🚀🎉", "red" + escapes}
	ids := []string{"a/b", "..", "%2F?x#y", "-ש", "plain"}
	var room adminapi.Room
	if err := json.Unmarshal([]byte(ctl(t, admin, append([]string{"--json", "matches", "create", "bumper", "--"}, ids[4])...)), &room); err != nil {
		t.Fatal(err)
	}
	ctl(t, admin, "rooms", "close", room.ID, "--reason", escapes)
	played := make(chan *client.Match)
	for i, name := range names {
		claims := jwt.MapClaims{"sub": ids[i], "name": name, "iss": "studio", "aud": "game", "exp": time.Now().Add(time.Hour).Unix()}
		signed := must(jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(key)))
		player := must(client.Dial(t.Context(), "http://"+address, client.Options{Games: []*game.Game{bumper.Game}, Token: signed}))
		defer player.Close()
		go func() { played <- must(player.Play(t.Context(), "bumper", client.PlayOptions{})) }()
	}
	for range names {
		room.ID = (<-played).Room()
	}
	testenv.Await(t, "the players to be listed", func() bool { return strings.Count(ctl(t, admin, "players", "list"), "\n") == 1+len(names) })

	var printed strings.Builder
	for _, id := range ids[:4] {
		if shown := ctl(t, admin, "players", "show", "--", id); !strings.Contains(shown, "playing") {
			t.Errorf("%q: %s", id, shown)
		}
	}
	for _, args := range [][]string{
		{"rooms", "list"}, {"rooms", "show", room.ID}, {"rooms", "move", room.ID}, {"pods", "list"}, {"pods", "scaling"}, {"players", "list"},
		{"queues", "pause", "duel"}, {"queues", "list"}, {"queues", "show", "duel"}, {"queues", "resume", "duel"}, {"announce", escapes},
		{"players", "ban", "plain", "--reason", escapes, "--for", "1h"}, {"players", "bans"}, {"players", "show", "plain"},
		{"matches", "list"}, {"audit"}, {"export", file}, {"players", "unban", "plain"}, {"import", file},
	} {
		printed.WriteString(ctl(t, admin, args...))
		text := ctl(t, admin, append([]string{"--json"}, args...)...)
		if printed.WriteString(text); !json.Valid([]byte(text)) {
			t.Errorf("%v printed %s", args, text)
		}
	}
	ctl(t, admin, "players", "kick", "a/b", "--reason", escapes)
	testenv.Await(t, "the last event", func() bool { return strings.Contains(events.stdout.String(), "kick-player") })
	if interrupt(t, events); events.wait(t) != 0 || !strings.Contains(ctl(t, admin, "players", "bans"), "plain") {
		t.Error("events did not stop cleanly, or the ban was not imported")
	}
	for _, name := range names[:4] {
		if !strings.Contains(printed.String(), "  "+name+"\n") {
			t.Errorf("no table has %q", name)
		}
	}
	for name, text := range map[string]string{"ctl": printed.String() + events.stdout.String(), "the log": dev.stderr.String()} {
		if found := obeyed.FindString(text) + anyToken.FindString(text); found != "" || strings.Contains(text, "\nforged") || !strings.Contains(text, room.ID) || !strings.Contains(text, "a/b") {
			t.Errorf("%s has %q, or a forged line, or lacks the ids: %s", name, found, text)
		}
	}

	whole := string(must(os.ReadFile(file)))
	for text, words := range map[string]string{
		whole[:strings.LastIndex(whole, `{"count`)]: "cut short", strings.Replace(whole, ":1}", ":2}", 1): "format 2",
		strings.Replace(whole, "reason", "raeson", 1): "line 2", whole + whole: "after the count", "name,mu\n": "not an export",
		`{"tickyard_records":1}` + "\n" + `{"rating":{"queue":"q","player":"p","name":"","sigma":1,"matches":1}}`: "line 2: expected required property mu",
	} {
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if p := startCtl(t, admin, "import", file); p.wait(t) != 2 || !strings.Contains(p.stderr.String(), words) {
			t.Errorf("importing %q", text)
		}
	}
	shell := tickyard()
	shell.Env = append(shell.Env, "COMP_LINE=tickyard ctl --url http://"+admin+" queues pause du")
	if p := start(t, shell); p.wait(t) != 0 || p.stdout.String() != "duel\n" {
		t.Error("the queue's name was not completed")
	}
}

func TestGatewayAndAdminSpeakTLSAndProfilesAreOffUnlessAskedFor(t *testing.T) {
	b, certificates := startBacking(t), testenv.NewCertificates(t)
	front, admin := testenv.FreeAddress(t), testenv.FreeAddress(t)
	secure := []string{"--tls-cert", certificates.Cert, "--tls-key", certificates.Key, "--log-format", "json"}
	gateway, plain := b.service(t, append([]string{"gateway", "--listen", front}, secure...)...)
	_, profiled := b.service(t, append([]string{"admin", "--listen", admin, "--pprof"}, secure...)...)
	browser := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: certificates.Client.RootCAs}}}
	response, err := browser.Get("https://" + front)
	if err != nil {
		t.Fatal(err)
	}
	if _ = response.Body.Close(); !strings.Contains(response.Header.Get("Content-Security-Policy"), "script-src 'self'") {
		t.Errorf("%+v", response)
	}
	if start(t, tickyard("ctl", "--url", "https://"+admin, "--ca", certificates.CA, "pods", "list")).wait(t) != 0 {
		t.Error("ctl could not use TLS")
	}
	must(get("http://" + profiled + "/debug/pprof/heap"))
	if _, err := get("http://" + plain + "/debug/pprof/heap"); err == nil || !json.Valid([]byte(strings.Split(gateway.stderr.String(), "\n")[0])) {
		t.Error("profiles are on, or the log is not JSON")
	}
}

func TestADrainThatHadToCloseRoomsFails(t *testing.T) {
	b, admin := startBacking(t), testenv.FreeAddress(t)
	b.service(t, "matchmaker")
	b.service(t, "admin", "--listen", admin)
	b.service(t, "roomd", "--id", "last", "--listen", "127.0.0.1:0", "--drain-for", "1s")
	ctl(t, admin, "matches", "create", "duel", "ada", "bo")
	p := startCtl(t, admin, "pods", "drain", "last")
	if p.wait(t) != 1 || !strings.Contains(p.stderr.String(), "No other pod is ready") || !strings.Contains(p.stderr.String(), "closed rooms") {
		t.Error("it did not warn, and fail")
	}
}
