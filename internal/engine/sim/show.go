package sim

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/tickyard/tickyard/pkg/fixed"
)

// A Manner is a way of showing a body.
type Manner uint8

// The manners. Package game says what each is for.
const (
	Predicted Manner = iota
	Interpolated
	Free
)

// MaxDetails is how many other parts of the state can be shown with a body.
const MaxDetails = 4

// A Showing is what a game's Show declared of one body.
type Showing struct {
	Manner          Manner
	Pawn            bool      // The body is the viewer's own.
	Distance, Angle fixed.Num // the errors beyond which it snaps, or 0 for the defaults
	Details         [MaxDetails]Extent
}

// An Extent is a stretch of a frame's bytes.
type Extent struct{ Start, End int32 }

// Show asks the game how the player in a seat should see f, and fills in one
// showing for each of the game's Bodies. The game could write to f, so pass a
// frame that does not matter.
func (r *Runner) Show(f Frame, seat int, showings []Showing) {
	clear(showings)
	r.Frame, r.showings = f, showings
	r.hooks.Show(seat)
}

// Showing returns the showing of a body, or nil if it is not in the frame.
func (r *Runner) Showing(body any) *Showing {
	extent, ok := r.Extent(body)
	if i, found := slices.BinarySearch(r.Game.Bodies, int(extent.Start)); ok && found {
		return &r.showings[i]
	}
	return nil
}

// Extent returns the bytes that a pointer points to, if they are in the frame.
func (r *Runner) Extent(pointer any) (Extent, bool) {
	v := reflect.ValueOf(pointer)
	if v.Kind() != reflect.Pointer {
		return Extent{}, false
	}
	frame := r.Frame.Bytes
	start, size := uintptr(v.UnsafePointer())-uintptr(unsafe.Pointer(&frame[0])), v.Type().Elem().Size()
	return Extent{int32(start), int32(start + size)}, start < uintptr(len(frame)) && size <= uintptr(len(frame))-start
}
