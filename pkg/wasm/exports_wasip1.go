package wasm

// These functions are the interface that docs/webassembly.md describes. An SDK
// must run the bundles of older builds, so a change here needs a new abi.

import (
	"unsafe"

	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/prediction"
	"github.com/tickyard/tickyard/internal/engine/presentation"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
)

// JavaScript holds pointers into these, so they live as long as the module.
var (
	predictor *presentation.Presenter
	lastText  []byte
	buffer    [wire.MaxPacket]byte
	sendOn    netcode.Links
	notices   []prediction.Notice
	figures   [19]float64
	notice    struct {
		id, tick            uint32
		status, first, kind uint8
		_                   [5]byte
		data                [sim.MaxMessage]byte
	}
)

func clock(milliseconds float64) netcode.Time {
	return netcode.Time(milliseconds * float64(netcode.Millisecond))
}

// text returns a copy that ends in a zero byte, and lasts until the next.
func text(s string) unsafe.Pointer {
	lastText = append([]byte(s), 0)
	return unsafe.Pointer(&lastText[0])
}

//go:wasmexport abi
func abi() int32 { return 1 }

//go:wasmexport layout
func layout() unsafe.Pointer { return text(registered.Layout()) }

//go:wasmexport buffer
func bufferAddress() unsafe.Pointer { return unsafe.Pointer(&buffer) }

//go:wasmexport start
func start(seat, epoch int32) {
	predictor = presentation.New(prediction.Config{Game: registered, Seat: int(seat), Epoch: wire.Epoch(epoch)})
	notices = nil
}

//go:wasmexport receive
func receive(now float64, via, length int32) bool {
	return predictor.Receive(clock(now), netcode.Links(via), buffer[:length]) == nil
}

//go:wasmexport set_input
func setInput() { predictor.SetInput(buffer[:]) }

//go:wasmexport command
func command(kind int32) bool {
	return predictor.Command(sim.Message{Kind: uint8(kind), Data: [sim.MaxMessage]byte(buffer[:])})
}

//go:wasmexport update
func update(now float64) int32 {
	var packet []byte
	packet, sendOn = predictor.Update(clock(now))
	return int32(copy(buffer[:], packet))
}

//go:wasmexport links
func links() int32 { return int32(sendOn) }

//go:wasmexport draw
func draw(now float64) unsafe.Pointer {
	if !predictor.Ready() {
		return nil
	}
	return unsafe.Pointer(&predictor.Draw(clock(now)).Bytes[0])
}

//go:wasmexport confirmed
func confirmed() unsafe.Pointer {
	if !predictor.Ready() {
		return nil
	}
	return unsafe.Pointer(&predictor.Confirmed().Bytes[0])
}

//go:wasmexport next_notice
func nextNotice() unsafe.Pointer {
	if len(notices) == 0 {
		notices = predictor.Notices()
		if len(notices) == 0 {
			return nil
		}
	}
	n := &notices[0]
	notices = notices[1:]
	notice.id = n.ID
	notice.tick = uint32(n.Event.Tick)
	notice.status = uint8(n.Status)
	notice.first = 0
	notice.kind = n.Event.Kind
	notice.data = n.Event.Data
	if n.First {
		notice.first = 1
	}
	return unsafe.Pointer(&notice)
}

//go:wasmexport stats
func stats(now float64) unsafe.Pointer {
	s := predictor.Stats()
	ms := func(t netcode.Time) float64 { return float64(t) / float64(netcode.Millisecond) }
	figures = [...]float64{
		float64(predictor.Link(clock(now))), ms(s.RTT), ms(s.Margin),
		float64(s.Issued), float64(s.Applied), float64(s.Missed),
		float64(s.Snapshots), float64(s.SnapshotBytes), float64(s.Replays), float64(s.Desyncs),
		ms(s.Jitter), float64(s.SnapshotTick), float64(s.Acknowledged), float64(s.Corrections), float64(s.Snaps),
		float64(s.SentBytes), float64(s.ReceivedBytes), float64(s.Received), float64(s.Gaps),
	}
	return unsafe.Pointer(&figures)
}

//go:wasmexport desync
func desync() unsafe.Pointer { return text(predictor.Stats().Desync) }
