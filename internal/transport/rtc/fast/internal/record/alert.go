package record

// The plaintext of an alert (RFC 5246, section 7.2):
//
//	+-------+-------------+
//	| level | description |
//	+-------+-------------+
const (
	levelWarning = 1
	levelFatal   = 2
	closeNotify  = 0
)

// SealClose writes a close_notify record into buffer.
func (c *Cipher) SealClose(buffer []byte) Record {
	buffer[Headroom], buffer[Headroom+1] = levelWarning, closeNotify
	return c.Seal(Alert, buffer, 2)
}

// Ends reports whether an alert's plaintext ends the connection.
func Ends(alert []byte) bool {
	return len(alert) == 2 && (alert[0] == levelFatal || alert[1] == closeNotify)
}
