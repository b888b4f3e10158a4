//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/tape"
	recording "github.com/tickyard/tickyard/internal/files/replay"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/client"
	"github.com/tickyard/tickyard/pkg/game"
)

const markup = "<img src=x> Ada"

// recordMatch plays a brief match of bumper, and returns its replay's path.
func (s site) recordMatch(t *testing.T, dir string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), testenv.Patience)
	defer cancel()
	player := must(client.Dial(ctx, s.url, client.Options{Name: markup, Games: []*game.Game{bumper.Game}, NoWebRTC: true}))
	defer player.Close()
	path := filepath.Join(dir, must(player.Play(ctx, "brief", client.PlayOptions{})).Room()+recording.Extension)
	testenv.Await(t, "the replay", func() bool { _, err := os.Stat(path); return err == nil })
	return path
}

// recordForfeit plays a rated duel that Bo leaves, and returns its replay.
func (s site) recordForfeit(t *testing.T, dir string) (data []byte) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), testenv.Patience)
	defer cancel()
	matches := make([]*client.Match, 2)
	var joining sync.WaitGroup
	for i, name := range []string{"Ann", "Bo"} {
		player := must(client.Dial(ctx, s.url, client.Options{Name: name, Games: []*game.Game{bumper.Game}, NoWebRTC: true}))
		defer player.Close()
		joining.Go(func() { matches[i] = must(player.Play(ctx, "duel", client.PlayOptions{})) })
	}
	joining.Wait()
	testenv.Await(t, "some play", func() bool { return matches[1].Stats().Snapshots > 10 })
	matches[1].Leave()
	testenv.Await(t, "the replay", func() bool {
		data, _ = os.ReadFile(filepath.Join(dir, matches[0].Room()+recording.Extension))
		return data != nil
	})
	return data
}

// drop lets go of a file over the page.
func (b *tab) drop(data []byte) {
	b.t.Helper()
	eval[bool](b, `{
		const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File([Uint8Array.from(atob(%q), (letter) => letter.charCodeAt(0))], "match.replay"));
		document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }))
	}`, base64.StdEncoding.EncodeToString(data))
}

func (b *tab) press(key string) {
	b.t.Helper()
	devtools(b, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "rawKeyDown", Key: key})
}

// choose sets a control as its user would.
func (b *tab) choose(id string, value any) {
	b.t.Helper()
	eval[bool](b, `Object.assign(document.getElementById(%q), { value: "%v" }).dispatchEvent(new Event("input"))`, id, value)
}

func TestBrowserPlaysARecordedMatch(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		dir := t.TempDir()
		s := startSite(t, "fast", "--replay-dir", dir)
		b := openTab(t, s.strictly(t, nil)+"/replay")
		path := s.recordMatch(t, dir)
		data := must(os.ReadFile(path))
		file := must(recording.Parse(data))

		t.Log("it plays from the picker, with its names as text")
		b.do(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{path}))
		b.await(`replay?.stage.match?.frame().tick > 5`)
		b.awaitInk("#game canvas")
		if names := b.texts("#follow option"); len(names) != 8 || !strings.Contains(b.texts("#follow option:checked")[0], markup) {
			t.Errorf("the seats are %q, want 8, with %q chosen", names, markup)
		}
		b.click("#toggle")
		b.await("replay.playback.paused")

		t.Log("every way to a tick gives the frame that the match had")
		native, seen := must(tape.NewPlayer(testgame.Sim(bumper.Game), file.Tape, 0)), map[int]string{}
		expect := func(tick int) {
			t.Helper()
			b.await(`replay.stage.match.frame().tick === %d && document.getElementById("tick").innerText === "tick %[1]d"`, tick)
			frame := eval[string](b, "JSON.stringify(replay.stage.match.frame())")
			if first := seen[tick]; first != "" && first != frame {
				t.Errorf("tick %d is %s the second time, want %s again", tick, frame, first)
			}
			if err := native.Seek(tick); err != nil {
				t.Fatal(err)
			}
			var want []point
			for _, body := range sim.As[bumper.State](native.Frame().State()).Players {
				want = append(want, point{float64(body.Pos.X) / 65536, float64(body.Pos.Y) / 65536})
			}
			if got := eval[[]point](b, "replay.stage.match.frame().state.players.map(({ pos }) => pos)"); !slices.Equal(got, want) {
				t.Errorf("at tick %d the players are at %v, and were at %v", tick, got, want)
			}
			seen[tick] = frame
		}
		late := file.Ticks - 30
		for _, tick := range []int{late, 2, late - 70, late, late - 70} {
			b.choose("seek", tick)
			expect(tick)
		}
		for _, step := range []struct {
			key  string
			tick int
		}{{",", late - 71}, {".", late - 70}, {"Home", 1}, {"End", file.Ticks}, {"ArrowLeft", max(1, file.Ticks-300)}} {
			b.press(step.key)
			expect(step.tick)
		}

		t.Log("a control that is clicked gives the keys back")
		b.click("#speed")
		b.keyDown("Escape", 27)
		testenv.Await(t, "the list to close", func() bool { return eval[bool](b, `!document.querySelector("#speed:open")`) })
		b.keyDown("End", 35)
		expect(file.Ticks)
		b.await(`/ (won|drew)\.$/.test(document.getElementById("outcome").innerText) && replay.playback.speed === 1`)
		b.keyDown("Home", 36)
		b.await(`document.getElementById("outcome").innerText === ""`)
		b.click("#inspect")
		b.await(`document.activeElement.id === "picture"`)
		b.press(" ")
		b.await("!replay.playback.paused")
		b.click("#toggle")

		t.Log("it follows another seat, moves bodies between ticks, and stops at its end")
		b.choose("follow", 5)
		b.await("replay.stage.match.seat === 5")
		b.choose("seek", late)
		b.choose("speed", 0.1)
		b.click("#toggle")
		b.await(`JSON.stringify(replay.stage.match.frame()) !== JSON.stringify(replay.stage.match.confirmed())`)
		b.choose("speed", 8)
		b.await("replay.playback.paused")
		expect(file.Ticks)

		t.Log("it says how a forfeit ended")
		b.drop(s.recordForfeit(t, dir))
		b.awaitText("\u2068Ann\u2069 won by forfeit. \u2068Bo\u2069 left.")
		b.picture("forfeit")

		t.Log("it says what is wrong with a file, and goes on to the next")
		changed := func(change func(*recording.File)) []byte {
			file := must(recording.Parse(data))
			change(file)
			return file.Encode()
		}
		flipped := bytes.Clone(data)
		flipped[len(data)-9] ^= 1
		for want, data := range map[string][]byte{
			fmt.Sprintf("cut short, after 99 of its %d bytes", len(data)):          data[:99],
			"corrupt: it does not match its checksum":                              flipped,
			"not a Tickyard replay":                                                []byte("<html>"),
			"needs build 1234 of bumper, and this server runs build " + file.Build: changed(func(f *recording.File) { f.Build, f.Bundle = "1234", "abcd" }),
			"does not run that game":                                               changed(func(f *recording.File) { f.Game, f.Bundle = "chess", "../sdk" }),
			"leaves the course that the match took":                                changed(func(f *recording.File) { f.Tape.Blocks[0].Hash++ }),
			"stops early: the replay is corrupt":                                   changed(func(f *recording.File) { f.Tape.Blocks = append(f.Tape.Blocks, tape.Block{Ticks: 1}) }),
			"restored after its server crashed":                                    changed(func(f *recording.File) { f.Resumed, f.Bundle = recording.AfterCrash, "abcd" }),
		} {
			b.drop(data)
			b.awaitText(want)
		}
	})
}
