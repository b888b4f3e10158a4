package bitio

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"

	"github.com/tickyard/tickyard/internal/testenv"
)

func TestWhatIsWrittenReadsBack(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		values := rapid.SliceOf(rapid.Uint64()).Draw(t, "values")
		tail := rapid.SliceOf(rapid.Byte()).Draw(t, "tail")
		var w Writer
		for _, v := range values {
			w.Uint(v, int(v%65))
			w.Count(int(v % 100_000))
		}
		w.Tail(tail)

		r := NewReader(w.Bytes())
		for _, v := range values {
			if got, want := r.Uint(int(v%65)), v&(1<<(v%65)-1); got != want {
				t.Fatalf("Uint = %#x, want %#x", got, want)
			}
			if got := r.Count(100_000); got != int(v%100_000) {
				t.Fatalf("Count = %d, want %d", got, v%100_000)
			}
		}
		if got := r.Tail(); !bytes.Equal(got, tail) || r.End() != nil {
			t.Fatalf("Tail = %x, %v; want %x", got, r.Err(), tail)
		}
	})
}

func TestBadInputFails(t *testing.T) {
	var seven Writer
	seven.Count(7)
	for name, c := range map[string]struct {
		input []byte
		read  func(*Reader)
	}{
		"too short":         {[]byte{1}, func(r *Reader) { r.Uint(9) }},
		"too long":          {[]byte{1, 2}, func(r *Reader) { r.Uint(8) }},
		"count above limit": {seven.Bytes(), func(r *Reader) { r.Count(6) }},
		"endless count":     {make([]byte, 64), func(r *Reader) { r.Count(1 << 30); r.Tail() }},
	} {
		r := NewReader(c.input)
		c.read(&r)
		if r.End() == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
