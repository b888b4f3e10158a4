package udp

import (
	"errors"
	"net"
	"net/netip"
	"time"
)

// writeTimeout bounds a Write to a socket whose buffer is full.
const writeTimeout = 100 * time.Millisecond

// A portable socket uses only package net. That cannot read without waiting, so a goroutine
// reads ahead. Its buffers cycle from free to arrived to batch, and back.
type portable struct {
	conn    *net.UDPConn
	free    chan []byte
	arrived chan Datagram
	batch   []Datagram
	stop    chan struct{}
	done    chan struct{}
}

// Portable takes over conn and returns a socket that works on any system.
func Portable(conn *net.UDPConn) (Socket, error) { return newPortable(conn, Batch), nil }

func newPortable(conn *net.UDPConn, batch int) Socket {
	readAhead := batch * batch / 2 // how many datagrams wait for Read; more wait in the kernel
	s := &portable{
		conn:    conn,
		free:    make(chan []byte, readAhead),
		arrived: make(chan Datagram, readAhead),
		batch:   make([]Datagram, 0, batch),
		stop:    make(chan struct{}),
		done:    make(chan struct{}),
	}
	for range readAhead {
		s.free <- make([]byte, MaxSize+1)
	}
	go s.readAhead()
	return s
}

func (s *portable) readAhead() {
	defer close(s.done)
	for {
		var buffer []byte
		select {
		case buffer = <-s.free:
		case <-s.stop:
			return
		}
		n, from, err := s.conn.ReadFromUDPAddrPort(buffer)
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // The error is about one datagram, such as a long one on Windows.
			s.free <- buffer
		default:
			s.arrived <- Datagram{Path{Remote: netip.AddrPortFrom(from.Addr().Unmap(), from.Port())}, buffer[:n]}
		}
	}
}

func (s *portable) Read() []Datagram {
	for _, d := range s.batch {
		s.free <- d.Data[:MaxSize+1]
	}
	s.batch = s.batch[:0]
	for range min(len(s.arrived), cap(s.batch)) {
		s.batch = append(s.batch, <-s.arrived)
	}
	return s.batch
}

func (s *portable) Write(datagrams []Datagram) (failed int) {
	_ = s.conn.SetWriteDeadline(time.Now().Add(writeTimeout)) // If this fails, so do the writes.
	for _, d := range datagrams {
		if _, err := s.conn.WriteToUDPAddrPort(d.Data, d.Remote); err != nil {
			failed++
		}
	}
	return failed
}

func (s *portable) Close() error {
	close(s.stop)
	err := s.conn.Close()
	<-s.done
	return err
}
