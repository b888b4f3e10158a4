package wan

import (
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// currentNamespace returns the network namespace of the calling thread.
func currentNamespace() (*os.File, error) { return os.Open("/proc/thread-self/ns/net") }

// newNamespace returns a network namespace that lasts while the file is open or something runs in it.
func newNamespace() (namespace *os.File, err error) {
	err = thenReturn(func() error {
		if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
			return err
		}
		namespace, err = currentNamespace()
		return err
	})
	return namespace, err
}

// inNamespace calls f with the calling goroutine in a network namespace.
func inNamespace(namespace *os.File, f func()) error {
	return thenReturn(func() error {
		if err := enter(namespace); err != nil {
			return err
		}
		f()
		return nil
	})
}

// thenReturn calls f on one thread, which f may move to another namespace, and moves the thread back.
func thenReturn(f func() error) error {
	runtime.LockOSThread()
	home, err := currentNamespace()
	if err != nil {
		runtime.UnlockOSThread()
		return err
	}
	defer home.Close()
	defer func() {
		// A thread that cannot go back stays locked, so that it ends with its goroutine.
		if enter(home) == nil {
			runtime.UnlockOSThread()
		}
	}()
	return f()
}

func enter(namespace *os.File) error { return unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET) }

// openTUN adds a device to the calling thread's namespace. Each read or write of the file is one IP packet.
func openTUN(name string) (*os.File, error) {
	request, err := unix.NewIfreq(name)
	if err != nil {
		return nil, err
	}
	request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
	fd, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	if err := unix.IoctlIfreq(fd, unix.TUNSETIFF, request); err != nil {
		unix.Close(fd)
		return nil, err
	}
	// Go's poller can watch the file only once it has its device.
	return os.NewFile(uintptr(fd), name), nil
}
