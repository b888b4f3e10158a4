//go:build !linux

package udp

import "net"

// Native takes over conn and returns the best socket that the system has.
func Native(conn *net.UDPConn) (Socket, error) { return Portable(conn) }
