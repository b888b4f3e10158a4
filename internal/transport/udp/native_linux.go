package udp

import (
	"errors"
	"net"
	"unsafe"

	"golang.org/x/sys/unix"
)

// batched makes one system call for each batch.
type batched struct {
	fd       int
	ipv6     bool // This is the socket's family. An IPv6 socket may carry IPv4 as well.
	in, out  messages
	buffers  [][MaxSize + 1]byte
	received []Datagram
}

// messages is the argument of recvmmsg or sendmmsg, and all that it points to
// except the payloads.
type messages struct {
	headers  []header
	vectors  []unix.Iovec
	names    []sockaddr
	controls []pktinfo
}

type header struct {
	unix.Msghdr
	length uint32
}

// Native takes over conn and returns the best socket that the system has.
func Native(conn *net.UDPConn) (Socket, error) {
	everyAddress := conn.LocalAddr().(*net.UDPAddr).IP.IsUnspecified()
	fd, ipv6, err := detach(conn)
	if err != nil {
		return nil, err
	}
	s := &batched{fd: fd, ipv6: ipv6, in: newMessages(), out: newMessages(), buffers: make([][MaxSize + 1]byte, Batch), received: make([]Datagram, Batch)}
	if everyAddress {
		if err := s.askForLocalAddresses(); err != nil {
			s.Close()
			return nil, err
		}
	}
	for i := range Batch {
		s.in.vectors[i].Base = &s.buffers[i][0]
		s.in.vectors[i].SetLen(len(s.buffers[i]))
		s.in.resetLengths(i)
	}
	return s, nil
}

// detach returns a copy of the descriptor and closes conn. Go's poller would wake a
// thread for each datagram that arrives, and that costs more than reading it.
func detach(conn *net.UDPConn) (fd int, ipv6 bool, err error) {
	defer conn.Close()
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, false, err
	}
	var family int
	controlErr := raw.Control(func(own uintptr) {
		if family, err = unix.GetsockoptInt(int(own), unix.SOL_SOCKET, unix.SO_DOMAIN); err == nil {
			fd, err = unix.FcntlInt(own, unix.F_DUPFD_CLOEXEC, 0)
		}
	})
	return fd, family == unix.AF_INET6, errors.Join(controlErr, err)
}

func (s *batched) askForLocalAddresses() error {
	if s.ipv6 {
		return unix.SetsockoptInt(s.fd, unix.IPPROTO_IPV6, unix.IPV6_RECVPKTINFO, 1)
	}
	return unix.SetsockoptInt(s.fd, unix.IPPROTO_IP, unix.IP_PKTINFO, 1)
}

func newMessages() messages {
	m := messages{make([]header, Batch), make([]unix.Iovec, Batch), make([]sockaddr, Batch), make([]pktinfo, Batch)}
	for i := range Batch {
		h := &m.headers[i]
		h.Name = (*byte)(unsafe.Pointer(&m.names[i]))
		h.Control = (*byte)(unsafe.Pointer(&m.controls[i]))
		h.Iov = &m.vectors[i]
		h.SetIovlen(1)
	}
	return m
}

// resetLengths restores the lengths that the kernel overwrites.
func (m *messages) resetLengths(i int) {
	m.headers[i].Namelen = uint32(unsafe.Sizeof(sockaddr{}))
	m.headers[i].SetControllen(int(unsafe.Sizeof(pktinfo{})))
}

// call passes the messages from index from up to index to to the kernel. It cannot block, so it
// is a raw system call, which bypasses Go's scheduler.
func (m *messages) call(trap uintptr, fd, from, to int) (int, unix.Errno) {
	n, _, errno := unix.RawSyscall6(trap, uintptr(fd), uintptr(unsafe.Pointer(&m.headers[from])), uintptr(to-from), unix.MSG_DONTWAIT, 0, 0)
	return int(n), errno
}

func (s *batched) Read() []Datagram {
	n, errno := s.in.call(unix.SYS_RECVMMSG, s.fd, 0, len(s.received))
	if errno != 0 {
		return nil
	}
	for i := range n {
		h, d := &s.in.headers[i], &s.received[i]
		*d = Datagram{Path{Remote: s.in.names[i].get()}, s.buffers[i][:h.length]}
		if h.Controllen > 0 {
			d.Local = s.in.controls[i].get()
		}
		s.in.resetLengths(i)
	}
	return s.received[:n]
}

func (s *batched) Write(datagrams []Datagram) (failed int) {
	for i, d := range datagrams {
		s.out.vectors[i].Base = &d.Data[0]
		s.out.vectors[i].SetLen(len(d.Data))
		s.out.headers[i].Namelen = s.out.names[i].set(d.Remote, s.ipv6)
		s.out.headers[i].SetControllen(s.out.controls[i].set(d.Local, s.ipv6))
	}
	for next := 0; next < len(datagrams); {
		n, errno := s.out.call(unix.SYS_SENDMMSG, s.fd, next, len(datagrams))
		if errno != 0 {
			// The error is about the first datagram alone, so the others are still sent.
			n = 1
			failed++
		}
		next += n
	}
	return failed
}

func (s *batched) Close() error { return unix.Close(s.fd) }
