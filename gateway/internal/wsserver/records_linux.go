package wsserver

import "encoding/binary"

// A TLS record starts with a header that is not encrypted (RFC 8446, section 5.1):
//
//	type:1 version:2 length:2      (bytes, big-endian)
const (
	recordLengthOffset = 3
	recordHeaderSize   = 5
)

// A recordCounter tells when package tls has nothing left to return. Asking tls itself would cost an
// allocation, since it makes an object each time that it reads its socket, even if that is empty.
//
// The count may be too high, because records such as key updates carry no data. That costs one
// read which finds nothing, and so does the meaningless count of a socket without TLS.
type recordCounter struct {
	// unread is at least the number of whole records that tls holds.
	unread int

	header [recordHeaderSize]byte // of the current record
	offset int                    // how many of that record's bytes have passed
}

// add counts the records that data completes. It must see every byte that tls is given.
func (r *recordCounter) add(data []byte) {
	for len(data) > 0 {
		var n int
		if r.offset < recordHeaderSize {
			n = copy(r.header[r.offset:], data)
		} else {
			n = min(len(data), r.recordSize()-r.offset)
		}
		data = data[n:]
		r.offset += n
		if r.offset == r.recordSize() {
			r.offset = 0
			r.unread++
		}
	}
}

// recordSize is more than the offset for as long as the header is incomplete.
func (r *recordCounter) recordSize() int {
	return recordHeaderSize + int(binary.BigEndian.Uint16(r.header[recordLengthOffset:]))
}

// removeOne notes that tls has returned the end of a record's data.
func (r *recordCounter) removeOne() { r.unread = max(r.unread-1, 0) }

// removeAll notes that tls has asked for more bytes, and so holds no whole record.
func (r *recordCounter) removeAll() { r.unread = 0 }
