//go:build e2e

package e2e

import (
	"crypto/tls"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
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

func ctlCommand(admin string, args ...string) *exec.Cmd {
	return tickyard(append([]string{"ctl", "--url", "http://" + admin}, args...)...)
}

func startCtl(t *testing.T, admin string, args ...string) *process {
	return start(t, ctlCommand(admin, args...))
}

// ctl returns what a command prints, which must succeed.
func ctl(t *testing.T, admin string, args ...string) string {
	t.Helper()
	return succeed(t, ctlCommand(admin, args...))
}

var (
	controlCharacter = regexp.MustCompile(`[\x00-\x09\x0b-\x1f\x7f-\x{9f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)
	forgedLine       = regexp.MustCompile(`\nforged`)
	anyToken         = regexp.MustCompile(`eyJ[\w-]+\.eyJ|` + adminToken + `|` + secret)
)

func TestCtlSteersAClusterAndPlayersTextStaysTextThereAndInTheLogs(t *testing.T) {
	t.Parallel()
	const key, escapes = "a studio's key of thirty-two bytes or more", "\x1b[2J\u009b31m\u202e\nforged line"
	address, admin, file := testenv.FreeAddress(t), testenv.FreeAddress(t), filepath.Join(t.TempDir(), "records.jsonl")
	cmd := tickyard("dev", "--listen", address, "--admin-listen", admin, "--log-level", "debug", "--jwt-issuer", "studio", "--jwt-audience", "game")
	cmd.Env = append(cmd.Env, "TICKYARD_JWT_KEY="+key)
	dev := start(t, cmd).awaitReady(t, address)
	events := startCtl(t, admin, "events")
	names := []string{"<script>", "=1+1", "שלום עולם", "👩‍🚀🎉", "red" + escapes}
	ids := []string{"a/b", "..", "%2F?x#y", "-ש", "plain"}
	var room adminapi.Room
	decodeJSON(t, ctl(t, admin, "--json", "matches", "create", "bumper", "--", ids[4]), &room)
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
		expectText(t, "the page of the player "+id, ctl(t, admin, "players", "show", "--", id), "playing")
	}
	for _, args := range [][]string{
		{"rooms", "list"}, {"rooms", "show", room.ID}, {"rooms", "move", room.ID}, {"pods", "list"}, {"pods", "scaling"}, {"players", "list"},
		{"queues", "pause", "duel"}, {"queues", "list"}, {"queues", "show", "duel"}, {"queues", "resume", "duel"}, {"announce", escapes},
		{"players", "ban", "plain", "--reason", escapes, "--for", "1h"}, {"players", "bans"}, {"players", "show", "plain"},
		{"matches", "list"}, {"audit"}, {"export", file}, {"players", "unban", "plain"}, {"import", file},
	} {
		printed.WriteString(ctl(t, admin, args...))
		text := ctl(t, admin, append([]string{"--json"}, args...)...)
		printed.WriteString(text)
		if !json.Valid([]byte(text)) {
			t.Errorf("%v printed %s, want JSON", args, text)
		}
	}
	ctl(t, admin, "players", "kick", "a/b", "--reason", escapes)
	testenv.Await(t, "the last event", func() bool { return strings.Contains(events.stdout.String(), "kick-player") })
	stopCleanly(t, events)
	expectText(t, "the list of bans after the import", ctl(t, admin, "players", "bans"), "plain")
	for _, name := range names[:4] {
		if !strings.Contains(printed.String(), "  "+name+"\n") {
			t.Errorf("no table has %q", name)
		}
	}
	for name, text := range map[string]string{"ctl": printed.String() + events.stdout.String(), "the log": dev.stderr.String()} {
		expectText(t, name, text, room.ID, "a/b")
		for _, forbidden := range []*regexp.Regexp{controlCharacter, anyToken, forgedLine} {
			if found := forbidden.FindString(text); found != "" {
				t.Errorf("%s has %q, want nothing that matches %s:\n%s", name, found, forbidden, text)
			}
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
		startCtl(t, admin, "import", file).expectFailure(t, 2, words)
	}
	shell := tickyard()
	shell.Env = append(shell.Env, "COMP_LINE=tickyard ctl --url http://"+admin+" queues pause du")
	if completed := succeed(t, shell); completed != "duel\n" {
		t.Errorf("the queue's name was completed as %q, want duel", completed)
	}
}

func TestGatewayAndAdminSpeakTLSAndProfilesAreOffUnlessAskedFor(t *testing.T) {
	t.Parallel()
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
	defer response.Body.Close()
	expectText(t, "the content security policy", response.Header.Get("Content-Security-Policy"), "script-src 'self'")
	succeed(t, tickyard("ctl", "--url", "https://"+admin, "--ca", certificates.CA, "pods", "list"))
	must(get("http://" + profiled + "/debug/pprof/heap"))
	if _, err := get("http://" + plain + "/debug/pprof/heap"); err == nil {
		t.Error("a gateway without --pprof served a profile, want none")
	}
	testenv.Await(t, "the gateway's first log line", func() bool { return strings.Contains(gateway.stderr.String(), "\n") })
	firstLine, _, _ := strings.Cut(gateway.stderr.String(), "\n")
	if !json.Valid([]byte(firstLine)) {
		t.Errorf("the gateway logged %q, want JSON", firstLine)
	}
}

func TestADrainThatHadToCloseRoomsFails(t *testing.T) {
	t.Parallel()
	b, admin := startBacking(t), testenv.FreeAddress(t)
	b.service(t, "matchmaker")
	b.service(t, "admin", "--listen", admin)
	b.service(t, "roomd", "--id", "last", "--listen", "127.0.0.1:0", "--drain-for", "1s")
	ctl(t, admin, "matches", "create", "duel", "ada", "bo")
	startCtl(t, admin, "pods", "drain", "last").expectFailure(t, 1, "No other pod is ready", "closed rooms")
}
