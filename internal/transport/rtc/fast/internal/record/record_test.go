package record

import (
	"bytes"
	"testing"

	"github.com/tickyard/tickyard/internal/transport/rtc"
	"github.com/tickyard/tickyard/internal/transport/rtc/fast/internal/replay"
)

// Agreement with other stacks is tested where links open with pion and browsers.

func pair(tb testing.TB) (client, server *Cipher) {
	up := Keys{bytes.Repeat([]byte{1}, KeySize), []byte("up..")}
	down := Keys{bytes.Repeat([]byte{2}, KeySize), []byte("down")}
	client, err := NewCipher(up, down, 1)
	if err != nil {
		tb.Fatal(err)
	}
	if server, err = NewCipher(down, up, 1); err != nil {
		tb.Fatal(err)
	}
	return client, server
}

func seal(c *Cipher, plain []byte) Record {
	buffer := make([]byte, len(plain)+Overhead)
	return c.Seal(Data, buffer, copy(buffer[Headroom:], plain))
}

func TestEveryBitIsAuthenticated(t *testing.T) {
	client, server := pair(t)
	r := seal(client, []byte("hello"))
	for bit := range 8 * len(r) {
		altered := bytes.Clone(r)
		altered[bit/8] ^= 1 << (bit % 8)
		if altered, _, ok := Split(altered); ok {
			if _, _, dropped := server.Open(altered); dropped == "" {
				t.Fatalf("the record opened with bit %d flipped", bit)
			}
		}
	}
	if _, _, dropped := client.Open(bytes.Clone(r)); dropped != rtc.DropUnauthenticated {
		t.Errorf("a reflected record was dropped as %q", dropped)
	}
	// The forgeries must not have moved the window.
	if plain, _, dropped := server.Open(r); string(plain) != "hello" {
		t.Errorf("the record opened as %q, %q", plain, dropped)
	}
}

func TestRecordsOpenOnceInAnyOrderWithinTheWindow(t *testing.T) {
	client, server := pair(t)
	var records []Record
	nonces := map[string]bool{}
	for range replay.Size + 1 {
		r := seal(client, nil)
		records, nonces[string(r[headerSize:Headroom])] = append(records, r), true
	}
	if len(nonces) != len(records) {
		t.Errorf("%d records have %d nonces", len(records), len(nonces))
	}
	for _, step := range []struct {
		record  int
		newest  bool
		dropped string
	}{
		{replay.Size, true, ""},
		{1, false, ""},
		{1, false, rtc.DropReplayed},
		{0, false, rtc.DropReplayed},
		{replay.Size, false, rtc.DropReplayed},
	} {
		if _, newest, dropped := server.Open(bytes.Clone(records[step.record])); newest != step.newest || dropped != step.dropped {
			t.Errorf("got %v and %q, want %+v", newest, dropped, step)
		}
	}
}

func FuzzOpen(f *testing.F) {
	client, _ := pair(f)
	f.Add([]byte(seal(client, []byte("hello"))))
	f.Add(append([]byte(seal(client, nil)), seal(client, []byte("hello"))...))
	f.Fuzz(func(t *testing.T, data []byte) {
		client, server := pair(t)
		for r, rest, ok := Split(bytes.Clone(data)); ok; r, rest, ok = Split(rest) {
			if plain, _, dropped := server.Open(r); dropped == "" && len(plain) > 0 && string(plain) != "hello" {
				t.Fatalf("a forgery opened as %q", plain)
			}
		}
		client.next += replay.Size
		if plain, _, dropped := server.Open(seal(client, data)); dropped != "" || !bytes.Equal(plain, data) {
			t.Fatalf("an honest record opened as %x, %q", plain, dropped)
		}
	})
}
