package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/internal/netcode"
	"github.com/tickyard/tickyard/internal/sim"
	"github.com/tickyard/tickyard/internal/testgame"
)

// A library is a bundle's WebAssembly, running.
type library struct {
	t           *testing.T
	module      api.Module
	game, build string
}

func loadLibrary(t *testing.T, file string) *library {
	runtime := wazero.NewRuntime(t.Context())
	t.Cleanup(func() { _ = runtime.Close(t.Context()) })
	wasi_snapshot_preview1.MustInstantiate(t.Context(), runtime)
	l := &library{t: t, module: must(runtime.InstantiateWithConfig(t.Context(), must(os.ReadFile(file)),
		wazero.NewModuleConfig().WithStartFunctions("_initialize").WithStderr(t.Output())))}

	at := l.call("layout")
	text, _, _ := bytes.Cut(l.memory(at, uint64(l.module.Memory().Size())-at), []byte{0})
	var layout struct{ Game, Build string }
	if err := json.Unmarshal(text, &layout); err != nil {
		t.Fatalf("the layout: %v", err)
	}
	l.game, l.build = layout.Game, layout.Build
	return l
}

func (l *library) call(name string, args ...uint64) uint64 {
	return append(must(l.module.ExportedFunction(name).Call(l.t.Context(), args...)), 0)[0]
}

func (l *library) memory(at, size uint64) []byte {
	view, _ := l.module.Memory().Read(uint32(at), uint32(size))
	return view
}

// With nobody else moving, a prediction can be wrong only if the two platforms
// compute differently.
func TestTheWebAssemblySimulatesExactlyAsTheServerDoes(t *testing.T) {
	lib, g := loadLibrary(t, filepath.Join(bundles(), "bumper", "game.wasm")), testgame.Sim(bumper.Game)
	if lib.build != g.Build {
		t.Fatalf("the bundle is build %s, and the server %s", lib.build, g.Build)
	}
	lib.call("start", 0, 0)
	var now uint64
	buffer := lib.call("buffer")
	room := netcode.NewRoom(netcode.RoomConfig{
		Game: g, Options: must(g.ResolveOptions(nil)), SnapshotEvery: 2,
		Send: func(_ int, _ netcode.Links, packet []byte) {
			copy(lib.memory(buffer, uint64(len(packet))), packet)
			if lib.call("receive", now, uint64(netcode.Direct), uint64(len(packet))) == 0 {
				t.Fatal("a snapshot was refused")
			}
		},
	})
	for seat := range g.Seats {
		room.Join(seat, netcode.Player{Team: uint8(seat % 2)})
	}
	room.Attach(0)

	// Seat 0 plays as the bot would, and barges through the seven who stand still.
	runner, input, rand := g.NewRunner(), g.Input.New(), uint64(1)
	stat := func(i uint64) float64 {
		v, _ := lib.module.Memory().ReadFloat64Le(uint32(lib.call("stats", now) + 8*i))
		return v
	}
	const applied, replays, desyncs = 4, 8, 9
	var settled float64
	for tick := range 1500 {
		now = api.EncodeF64(float64(tick) * 1000 / 60)
		if length := lib.call("update", now); length > 0 {
			_ = room.Receive(0, netcode.Direct, lib.memory(buffer, length))
		}
		room.Tick()
		runner.Think(room.Frame(), 0, &rand, input, &sim.Message{})
		copy(lib.memory(buffer, uint64(len(input))), input)
		if lib.call("set_input"); tick == 60 {
			settled = stat(replays)
		}
	}
	if stat(replays) != settled || stat(desyncs) != 0 || stat(applied) < 1400 || room.Frame().Header().Events < 10 {
		t.Errorf("%v predictions were wrong, with %v desyncs, over %v inputs and %d events",
			stat(replays)-settled, stat(desyncs), stat(applied), room.Frame().Header().Events)
	}
}
