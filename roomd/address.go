package roomd

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"

	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/transport/hostaddr"
	"github.com/tickyard/tickyard/internal/transport/rtc"
	"github.com/tickyard/tickyard/internal/transport/rtc/fast"
	"github.com/tickyard/tickyard/internal/transport/rtc/pion"
)

// advertisedAddress returns where gateways reach the pod. One that listens on every
// address names the one by which it reaches NATS.
func advertisedAddress(settings Settings, b *bus.Bus) string {
	if settings.Address != "" {
		return settings.Address
	}
	bound := hostaddr.Bound(settings.Listener)
	if bound.Addr().IsUnspecified() {
		bound = netip.AddrPortFrom(b.LocalAddr(), bound.Port())
	}
	return bound.String()
}

// openEndpoints binds a UDP port for each loop.
func openEndpoints(log *slog.Logger, settings Settings, dropped func(reason string)) ([]rtc.Endpoint, error) {
	listen := fast.Listen
	if settings.WebRTC == "pion" {
		listen = pion.Listen
	}
	config := rtc.Config{Listen: settings.UDP, Advertise: settings.PublicIPs, Dropped: dropped}
	if len(config.Advertise) == 0 && settings.UDP.Addr().IsUnspecified() {
		config.Advertise = append(hostaddr.Reachable(), netip.AddrFrom4([4]byte{127, 0, 0, 1}))
	}
	if len(config.Advertise) > 0 {
		log.Info("telling players to send UDP to", "addresses", config.Advertise)
	}
	endpoints, err := bindPorts(listen, config, settings)
	if err != nil {
		closeEndpoints(endpoints)
		return nil, err
	}
	return endpoints, nil
}

func closeEndpoints(endpoints []rtc.Endpoint) {
	for _, endpoint := range endpoints {
		_ = endpoint.Close()
	}
}

// bindPorts counts up from the configured port. Within a range it skips those
// that are taken, since binding is the only claim that two pods cannot both win. On
// failure it returns what it has bound so far.
func bindPorts(listen func(rtc.Config) (rtc.Endpoint, error), config rtc.Config, settings Settings) (bound []rtc.Endpoint, _ error) {
	for {
		endpoint, err := listen(config)
		if err == nil {
			bound = append(bound, endpoint)
		}
		switch port, last := config.Listen.Port(), settings.LastUDPPort; {
		case len(bound) == settings.Loops:
			return bound, nil
		case last == 0 && err != nil:
			return bound, fmt.Errorf("%w; choose another --udp-listen", err)
		case last != 0 && port == last:
			return bound, fmt.Errorf("--udp-ports %d-%d has %d free ports, and the pod needs %d: %w",
				settings.UDP.Port(), last, len(bound), settings.Loops, cmp.Or(err, errors.New("widen the range")))
		case port != 0:
			config.Listen = netip.AddrPortFrom(config.Listen.Addr(), port+1)
		}
	}
}
