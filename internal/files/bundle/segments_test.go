package bundle

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
)

// moduleWith returns a module with one page of memory, and a custom section after its data.
func moduleWith(segments ...segment) []byte {
	const memorySection, customSection = "\x05\x03\x01\x00\x01", "\x00\x04\x02go!"
	module := append([]byte(wasmHeader+memorySection), dataSectionID)
	return append(appendSized(module, encodeSegments(segments)), customSection...)
}

// initialMemory returns what a real runtime makes of a module's data.
func initialMemory(t *testing.T, module []byte) []byte {
	t.Helper()
	runtime := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	defer runtime.Close(t.Context())
	instance, err := runtime.Instantiate(t.Context(), module)
	if err != nil {
		t.Fatal(err)
	}
	memory, _ := instance.Memory().Read(0, instance.Memory().Size())
	return bytes.Clone(memory)
}

func TestJoinedSegmentsGiveTheSameMemory(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		want := make([]byte, 1<<16)
		var segments []segment
		for address := random.IntN(200); address < len(want)-10; address += random.IntN(2 * maxGap) {
			data := bytes.Repeat([]byte{byte(1 + random.IntN(255))}, 1+random.IntN(9))
			segments = append(segments, segment{uint64(address), data})
			address += copy(want[address:], data)
		}
		// The linker does not write its segments in order either.
		random.Shuffle(len(segments), func(i, j int) { segments[i], segments[j] = segments[j], segments[i] })
		joined, err := joinDataSegments(moduleWith(segments...))
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if !bytes.Equal(initialMemory(t, joined), want) {
			t.Fatalf("seed %d: the memory has changed", seed)
		}
	}
}

func TestOnlyNearSegmentsAreJoined(t *testing.T) {
	far := segment{9000, []byte{3}}
	got, err := joinDataSegments(moduleWith(segment{10, []byte{1}}, far, segment{13, []byte{2}}))
	if want := moduleWith(segment{10, []byte{1, 0, 0, 2}}, far); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %x, %v; want %x", got, err, want)
	}
}

func TestAModuleThatCannotBeJoinedIsRefused(t *testing.T) {
	whole := moduleWith(segment{10, []byte{1, 2, 3}})
	for want, module := range map[string][]byte{
		"cut short":     whole[:len(whole)-8],
		"overlap at 11": moduleWith(segment{10, []byte{1, 2}}, segment{11, []byte{3}}),
		"where 0041":    bytes.Replace(whole, []byte(segmentStart), []byte("\x01\x41"), 1),
		"where 0061":    []byte("not a module"),
	} {
		if _, err := joinDataSegments(module); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}
