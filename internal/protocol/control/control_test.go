package control

import (
	"bytes"
	"testing"
)

func TestDecodeSaysWhatIsWrong(t *testing.T) {
	const shape = `a message must be a JSON object with a "type"`
	for frame, want := range map[string]string{
		``: shape, `[]`: shape, `{}`: shape, `null`: shape, `{"type":"join"`: shape,
		`{"type":"join","resume":"yes"}`: `the field "resume" cannot be a JSON string`,
	} {
		if _, err := Decode([]byte(frame)); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", frame, err, want)
		}
	}
	if m, err := Decode([]byte(`{"type":"queue","queue":"duel","from_a_later_release":1}`)); err != nil || m.Queue != "duel" {
		t.Errorf("an unknown field: %+v, %v", m, err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"type":"hello","protocol":1,"capabilities":["webrtc"],"token":"x"}`))
	f.Add([]byte(`{"type":"queue","queue":"duel","data":{"skin":[1, 2]}}`))
	f.Add([]byte(`{"type":"ended","result":{"ticks":1,"standings":[{"seat":1,"figures":{"goals":2}}]},"code":"left"}`))
	f.Fuzz(func(t *testing.T, frame []byte) {
		m, err := Decode(frame)
		if err != nil {
			return
		}
		again, err := Decode(m.Encode())
		if err != nil || !bytes.Equal(again.Encode(), m.Encode()) {
			t.Errorf("%s became %s, %v", m.Encode(), again.Encode(), err)
		}
	})
}
