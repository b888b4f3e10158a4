//go:build tickyard_lab

package wasm

// The debug view runs an instance of its own, and copies into it the frames of a match, of the
// lab or of a replay.

import (
	"unsafe"

	"github.com/tickyard/tickyard/internal/engine/shapeview"
)

var (
	shapeView *shapeview.View
	shapeList []int32
)

// listShapes returns an encoded list that lasts until the next.
func listShapes(shapes []shapeview.Shape) unsafe.Pointer {
	shapeList = shapeview.Encode(shapes)
	return unsafe.Pointer(&shapeList[0])
}

//go:wasmexport shapes_start
func shapesStart() unsafe.Pointer {
	shapeView = shapeview.New(registered)
	return unsafe.Pointer(&shapeView.Frame.Bytes[0])
}

//go:wasmexport shapes_trace
func shapesTrace() bool { return shapeView.Trace() }

//go:wasmexport shapes_level
func shapesLevel() unsafe.Pointer { return listShapes(shapeView.Level()) }

//go:wasmexport shapes_bodies
func shapesBodies() unsafe.Pointer { return listShapes(shapeView.Bodies()) }

//go:wasmexport shapes_y_is_up
func shapesYIsUp() bool { return shapeView.YIsUp() }
