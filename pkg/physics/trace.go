package physics

import "github.com/tickyard/tickyard/internal/engine/steptrace"

// trace tells the debug view of a step that is about to be made, if the view is watching.
func (w *World) trace(groups [][]Body, joints []Joint) {
	if steptrace.Enabled && steptrace.Observer != nil {
		// Passing groups itself would move every caller's list to the heap.
		copied := append([][]Body(nil), groups...)
		steptrace.Observer(steptrace.Step{World: w, Groups: copied, Joints: joints, Gravity: w.gravity.narrow()})
	}
}
