package reference

import "errors"

var errTruncated = errors.New("the packet ends in the middle of a field")

// A reader takes fields from a packet, least significant bit first.
// After its first error, every field reads as zero.
type reader struct {
	data []byte
	at   int // in bits
	err  error
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reader) bits(n int) uint64 {
	if r.at+n > 8*len(r.data) {
		r.fail(errTruncated)
	}
	if r.err != nil {
		return 0
	}
	var value uint64
	for i := range n {
		value |= uint64(r.data[r.at/8]>>(r.at%8)&1) << i
		r.at++
	}
	return value
}

func (r *reader) flag() bool { return r.bits(1) == 1 }

// count reads the Elias gamma code of n + 1, and returns n.
func (r *reader) count() int {
	zeros := 0
	for !r.flag() && r.err == nil {
		zeros++
	}
	if zeros > 32 {
		r.fail(errors.New("a count is larger than 32 bits"))
	}
	if r.err != nil {
		return 0
	}
	return int(1<<zeros|r.bits(zeros)) - 1
}

func (r *reader) skipPadding() { r.at = (r.at + 7) / 8 * 8 }

// end skips the last padding, and fails if any byte is left.
func (r *reader) end() {
	r.skipPadding()
	if r.at < 8*len(r.data) {
		r.fail(errors.New("the packet goes on after its last field"))
	}
}
