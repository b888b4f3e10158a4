package bundle

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// A WebAssembly module is a header and then sections. Numbers are LEB128.
//
//	section        id:8   size   content
//	data section   count   segment...
//	segment        0   i32.const   address   end   size   bytes
const (
	wasmHeader    = "\x00asm\x01\x00\x00\x00"
	dataSectionID = 11
	segmentStart  = "\x00\x41"
	addressEnd    = "\x0b"

	// maxGap is the longest run of zeros that is worth storing. It keeps a game's large and
	// nearly empty array out of the file.
	maxGap = 1024
)

var errCutShort = errors.New("it is cut short")

// A segment is bytes that the module's memory holds at the start. All other memory is zero.
type segment struct {
	address uint64
	data    []byte
}

// joinDataSegments returns a module that starts with the same memory, and takes about a tenth less in gzip.
//
// Go's linker leaves out every run of 8 zeros, which cuts the data into some 50,000 segments.
// That suits a file that is not compressed. In gzip the zeros cost almost nothing, while each
// segment's address costs about two bytes.
func joinDataSegments(module []byte) ([]byte, error) {
	r := wasmReader{rest: module}
	r.expect(wasmHeader)
	joined := []byte(wasmHeader)
	for len(r.rest) > 0 && r.err == nil {
		start := r.rest
		id := r.take(1)[0]
		content := r.take(r.number())
		if id != dataSectionID || r.err != nil {
			joined = append(joined, start[:len(start)-len(r.rest)]...)
			continue
		}
		segments, err := readSegments(content)
		if err != nil {
			return nil, err
		}
		if segments, err = joinNeighbours(segments); err != nil {
			return nil, err
		}
		joined = appendSized(append(joined, id), encodeSegments(segments))
	}
	return joined, r.err
}

func readSegments(section []byte) ([]segment, error) {
	r := wasmReader{rest: section}
	var segments []segment
	for count := r.number(); count > 0 && r.err == nil; count-- {
		r.expect(segmentStart)
		address := r.number() // It is signed, but reads the same below 2 GiB.
		r.expect(addressEnd)
		segments = append(segments, segment{address, r.take(r.number())})
	}
	return segments, r.err
}

func joinNeighbours(segments []segment) ([]segment, error) {
	slices.SortFunc(segments, func(a, b segment) int { return cmp.Compare(a.address, b.address) })
	var joined []segment
	var end uint64
	for _, s := range segments {
		switch {
		case s.address < end:
			return nil, fmt.Errorf("two of its data segments overlap at %d", s.address)
		case len(joined) == 0 || s.address-end > maxGap:
			joined = append(joined, segment{s.address, slices.Clone(s.data)})
		default:
			last := &joined[len(joined)-1]
			last.data = append(last.data, make([]byte, s.address-end)...)
			last.data = append(last.data, s.data...)
		}
		end = s.address + uint64(len(s.data))
	}
	return joined, nil
}

func encodeSegments(segments []segment) []byte {
	section := binary.AppendUvarint(nil, uint64(len(segments)))
	for _, s := range segments {
		section = append(section, segmentStart...)
		section = appendAddress(section, s.address)
		section = append(section, addressEnd...)
		section = appendSized(section, s.data)
	}
	return section
}

// appendAddress appends a signed number that is not negative.
func appendAddress(b []byte, address uint64) []byte {
	const sign, more = 0x40, 0x80
	b = binary.AppendUvarint(b, address)
	if last := &b[len(b)-1]; *last&sign != 0 {
		*last |= more
		return append(b, 0)
	}
	return b
}

func appendSized(b, content []byte) []byte {
	return append(binary.AppendUvarint(b, uint64(len(content))), content...)
}

// A wasmReader keeps its first error.
type wasmReader struct {
	rest []byte
	err  error
}

func (r *wasmReader) number() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.err = cmp.Or(r.err, errCutShort)
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *wasmReader) take(size uint64) []byte {
	if size > uint64(len(r.rest)) {
		r.err = cmp.Or(r.err, errCutShort)
		return nil
	}
	taken := r.rest[:size]
	r.rest = r.rest[size:]
	return taken
}

func (r *wasmReader) expect(want string) {
	if got := r.take(uint64(len(want))); r.err == nil && string(got) != want {
		r.err = fmt.Errorf("it has the bytes %x where %x belong", got, want)
	}
}
