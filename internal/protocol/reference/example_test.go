package reference

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/game"
)

type exampleInput struct {
	Move int8 `net:"-1..1"`
}

type exampleState struct {
	Position int16
	Lit      bool
}

// exampleGame is the game of the page's worked example.
var exampleGame = testgame.Sim(game.Define(game.Spec[exampleState, exampleInput]{
	Name: "example", TickRate: 60, Seats: 1,
	Step: func(_ *game.Tick[exampleInput], s *exampleState) { *s = exampleState{-300, true} },
}))

// examplePacket returns the first packet that a room of that game sends.
func examplePacket() (packet []byte) {
	room := authority.NewRoom(authority.Config{
		Game: exampleGame, Seed: 5, Epoch: 1, SnapshotEvery: 1,
		Send: func(_ int, _ netcode.Links, sent []byte) { packet = slices.Clone(sent) },
	})
	room.Join(0, authority.Player{})
	room.Attach(0)
	room.Tick()
	return packet
}

// readExample returns the text of the page's worked example, and its blocks of hex.
func readExample(t *testing.T) (text string, blocks [][]byte) {
	page, err := os.ReadFile("../../../docs/packets.md")
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ = strings.Cut(string(page), "## A worked example")
	text, _, _ = strings.Cut(text, "\n## ")
	for _, found := range regexp.MustCompile("```hex([^`]*)```").FindAllStringSubmatch(text, -1) {
		block, err := hex.DecodeString(strings.Join(strings.Fields(found[1]), ""))
		if err != nil {
			t.Fatal(err)
		}
		blocks = append(blocks, block)
	}
	if len(blocks) != 2 {
		t.Fatalf("the example has %d blocks of hex, want the packet and the scalars", len(blocks))
	}
	return text, blocks
}

// bitsOfTable packs the bits that the example's table lists.
func bitsOfTable(text string) *writer {
	w := &writer{}
	for _, found := range regexp.MustCompile("`([01]+)`(?: × ([0-9]+))?").FindAllStringSubmatch(text, -1) {
		times, _ := strconv.Atoi(found[2]) // It is empty for bits that do not repeat.
		for _, digit := range strings.Repeat(found[1], max(times, 1)) {
			w.flag(digit == '1')
		}
	}
	return w
}

func TestThePagesExampleIsWhatARoomSends(t *testing.T) {
	text, blocks := readExample(t)
	packet, hashed := blocks[0], blocks[1]
	if want := examplePacket(); !bytes.Equal(packet, want) {
		t.Fatalf("the page has the packet % x, want % x", packet, want)
	}
	if table := bitsOfTable(text); !bytes.Equal(table.data, packet) || table.at%8 != 0 {
		t.Errorf("the table's %d bits make % x, want % x", table.at, table.data, packet)
	}
	_, s, err := NewDecoder(typesOf(exampleGame), 1).Decode(packet)
	if err != nil {
		t.Fatal(err)
	}
	if want := []uint64{5, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1<<16 - 300, 1}; !slices.Equal(s.Scalars, want) {
		t.Errorf("got the scalars %v, want %v", s.Scalars, want)
	}
	if got := crc32.Checksum(hashed, crc32.MakeTable(crc32.Castagnoli)); got != s.Hash {
		t.Errorf("the page's scalars have the hash %#x, want %#x", got, s.Hash)
	}
	if want := fmt.Sprintf("%#08x", s.Hash); !strings.Contains(text, want) {
		t.Errorf("the page does not give the hash as %s", want)
	}
}

func TestDecoderRefusesADamagedSnapshot(t *testing.T) {
	decode := func(packet []byte) error {
		_, _, err := NewDecoder(typesOf(exampleGame), 1).Decode(packet)
		return err
	}
	packet := examplePacket()
	for length := range packet {
		if err := decode(packet[:length]); !errors.Is(err, errTruncated) {
			t.Errorf("the first %d bytes give the error %v, want %v", length, err, errTruncated)
		}
	}
	const bodyStart, bodyBits = 28 * 8, 49
	for bit := bodyStart; bit < bodyStart+bodyBits; bit++ {
		damaged := slices.Clone(packet)
		damaged[bit/8] ^= 1 << (bit % 8)
		if decode(damaged) == nil {
			t.Errorf("the packet decodes with bit %d flipped, want an error", bit)
		}
	}
	const hashByte = 8
	packet[hashByte] ^= 1
	if err := decode(packet); !errors.Is(err, ErrHash) {
		t.Errorf("a wrong hash gives the error %v, want %v", err, ErrHash)
	}
}
