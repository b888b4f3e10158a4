package admin

import (
	"crypto/tls"
	"net"
)

// Settings are the admin API's settings.
type Settings struct {
	Listener net.Listener
	TLS      *tls.Config // or nil
	Tokens   []Token
	PlayURL  string // of the lobby, for links that watch a room, or empty
}

// A Token lets its holder use the admin API.
type Token struct {
	Name     string // for the audit log
	Secret   string
	Operator bool // Otherwise the token may only read.
}
