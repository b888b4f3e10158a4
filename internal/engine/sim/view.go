package sim

import "unsafe"

// This file has what can be done with a view. [Secrets] says what a view is.

func (f Frame) secretHeader() *secretHeader {
	return As[secretHeader](f.Bytes[f.game.Secrets.headerAt:])
}

// Key returns the key of the match's secret chance. It is zero in a view, and in a game that has
// no secrets.
func (f Frame) Key() Key {
	if f.game.Secrets == nil {
		return Key{}
	}
	return f.secretHeader().Key
}

// IsView reports whether the frame may have hidden parts.
func (f Frame) IsView() bool {
	return SecretsLinked && f.game.Secrets != nil && f.secretHeader().IsView
}

// ResetView makes the frame a view of a seat, or of -1, in which everything is zero and every
// secret is hidden.
func (f Frame) ResetView(seat int) {
	clear(f.Bytes)
	*f.secretHeader() = secretHeader{Viewer: int16(seat), IsView: true}
}

// Sees reports whether any scalar in an extent of the frame is visible. An extent that has no
// scalars hides nothing, so it counts as visible too.
func (f Frame) Sees(e Extent) bool {
	if !SecretsLinked || !f.IsView() {
		return true
	}
	bits := f.bitsOf(e)
	for _, bit := range bits {
		if bit == alwaysVisible || (bit >= 0 && f.Bytes[bit/8]>>(bit%8)&1 != 0) {
			return true
		}
	}
	return len(bits) == 0
}

func (f Frame) bitsOf(e Extent) []int32 {
	plan := f.game.Frame
	return f.game.Secrets.bitOf[plan.scalarsBefore(int(e.Start)):plan.scalarsBefore(int(e.End))]
}

// CopyExtent copies an extent of another frame. In a view it also copies whether that is visible.
func (f Frame) CopyExtent(from Frame, e Extent) {
	copy(f.Bytes[e.Start:e.End], from.Bytes[e.Start:e.End])
	f.CopyVisibility(from, e)
}

// CopyVisibility makes the scalars of an extent visible in a view if they are so in another.
func (f Frame) CopyVisibility(from Frame, e Extent) {
	if !SecretsLinked || !f.IsView() {
		return
	}
	for _, bit := range f.bitsOf(e) {
		if bit >= 0 {
			one := byte(1) << (bit % 8)
			f.Bytes[bit/8] = f.Bytes[bit/8]&^one | from.Bytes[bit/8]&one
		}
	}
}

// HiddenDifference names the first scalar in which two true frames differ, of those that neither of
// their views shows. It returns "" if there is none.
func (g *Game) HiddenDifference(a, b, viewOfA, viewOfB Frame) string {
	for _, p := range g.Secrets.Parts[g.Secrets.Public:] {
		for hidden := p.All &^ (p.Visible(viewOfA) | p.Visible(viewOfB)); hidden != 0; hidden &= hidden - 1 {
			l := p.leaves[hidden.first()]
			if l.at >= g.offsets.state && l.load(a.Bytes[l.at:]) != l.load(b.Bytes[l.at:]) {
				return g.Frame.name(l)
			}
		}
	}
	return ""
}

// VisibilityTable lets JavaScript do what [Frame.Sees] does. docs/webassembly.md has its layout.
func (g *Game) VisibilityTable() []int32 {
	s := g.Secrets
	table := []int32{int32(len(s.bitOf)), int32(s.headerAt + int(unsafe.Offsetof(secretHeader{}.IsView)))}
	for i, l := range g.Frame.leaves {
		table = append(table, int32(l.at), s.bitOf[i])
	}
	return table
}

// zeroHidden undoes what a Step has written to the hidden scalars of a view.
func (f Frame) zeroHidden() {
	s := f.game.Secrets
	for i := s.Public; i < len(s.Parts); i++ {
		p := &s.Parts[i]
		p.zero(f, p.All&^p.Visible(f))
	}
}

// A Masker turns true frames into views, for a bot, a test or the lab. A client's view comes
// through package viewcodec, from the same [Selection].
type Masker struct {
	selector *Selector
	truth    Frame
	view     Frame
	revealed PartSet // the secret parts that view holds
}

// NewMasker returns a masker for a game with secrets.
func (g *Game) NewMasker() *Masker {
	return &Masker{selector: g.NewSelector(), view: g.NewFrame(), revealed: g.Secrets.NewPartSet()}
}

// Begin gives the masker a true frame, which must not change until the next call.
func (m *Masker) Begin(truth Frame) {
	m.truth = truth
	m.selector.Begin(truth)
	m.view.ResetView(Nobody)
	m.view.Header().Tick = truth.Tick()
	clear(m.revealed)
	secrets := truth.game.Secrets
	for i := range secrets.Public {
		p := &secrets.Parts[i]
		p.Copy(m.view, truth, p.All)
	}
}

// View returns the view of a seat, or of [Nobody] or [Everybody]. It is valid until the next call.
// It runs the game's Reveal, for a viewer whose round trip takes no time.
func (m *Masker) View(seat int) Frame { return m.viewOf(Viewer{Seat: seat}) }

// BotView is like View for a bot in the room. Its sights have no margin, so it cannot look round
// corners as a cheat can, and its view takes a fraction of the time.
func (m *Masker) BotView(seat int) Frame { return m.viewOf(Viewer{Seat: seat, InRoom: true}) }

func (m *Masker) viewOf(viewer Viewer) Frame {
	parts := m.truth.game.Secrets.Parts
	for number := range m.revealed.All {
		parts[number].Reset(m.view, 0)
	}
	selection := m.selector.Select(viewer)
	copy(m.revealed, selection.Parts)
	for number := range m.revealed.All {
		parts[number].Copy(m.view, m.truth, selection.Choice(number).Mask)
	}
	m.view.secretHeader().Viewer = int16(max(viewer.Seat, Nobody))
	return m.view
}
