//go:build !linux

package udp

import "net"

func native(conn *net.UDPConn, batch int) (Socket, error) { return newPortable(conn, batch), nil }
