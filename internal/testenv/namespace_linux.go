package testenv

import (
	"bytes"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

func startInNamespace(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	return cmd.Start()
}

// buildNetwork gives the namespace an interface, because browsers gather
// candidates only where there is a default route. Nobody has the gateway's
// address, and both ends of the pair stay inside.
func buildNetwork(ip string) error {
	if _, err := net.InterfaceByName("near"); err == nil {
		return nil
	}
	commands := []string{
		"link set lo up",
		"link add near type veth peer name far",
		"address add " + ServerIP.String() + "/24 dev near",
		"address add " + ProxyIP.String() + "/24 dev near",
		// An IPv6 address that appears a second later makes Chromium abort its requests.
		"link set near addrgenmode none",
		"link set far addrgenmode none",
		"link set far up",
		"link set near up",
		"route add default via 10.77.0.254",
	}
	if hasIPv6() {
		commands = append(commands,
			"address add "+ServerIPv6.String()+"/64 dev near nodad",
			"route add default via fd77::fe",
		)
	}
	cmd := exec.Command(ip, "-batch", "-")
	cmd.Stdin = strings.NewReader(strings.Join(commands, "\n") + "\n")
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	if hasIPv6() {
		return awaitLocalRoute(ip, ServerIPv6)
	}
	return nil
}

// awaitLocalRoute waits until packets for an IPv6 address stay on this host. The kernel adds
// that route in the background, some time after the address can be bound.
func awaitLocalRoute(ip string, address netip.Addr) error {
	for deadline := time.Now().Add(Patience); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		route, err := exec.Command(ip, "route", "get", address.String()).Output()
		if err != nil {
			return fmt.Errorf("reading the route to %v: %w", address, err)
		}
		if bytes.HasPrefix(route, []byte("local ")) {
			return nil
		}
	}
	return fmt.Errorf("%v never got a local route", address)
}
