package roomd

import (
	"fmt"
	"net/netip"

	"github.com/tickyard/tickyard/internal/bus"
	"github.com/tickyard/tickyard/internal/rtc"
	"github.com/tickyard/tickyard/internal/rtc/fast"
	"github.com/tickyard/tickyard/internal/rtc/pion"
	"github.com/tickyard/tickyard/internal/service"
)

// relayAddress returns where gateways reach the pod. One that listens on every
// address names the one by which it reaches NATS.
func relayAddress(settings service.Roomd, b *bus.Bus) string {
	if settings.Address != "" {
		return settings.Address
	}
	bound := service.Bound(settings.Listener)
	if bound.Addr().IsUnspecified() {
		bound = netip.AddrPortFrom(b.LocalAddr(), bound.Port())
	}
	return bound.String()
}

// openLoops binds a UDP port for each loop.
func (p *pod) openLoops(settings service.Roomd) error {
	listen := fast.Listen
	if settings.WebRTC == "pion" {
		listen = pion.Listen
	}
	config := rtc.Config{Listen: settings.UDP, Advertise: settings.PublicIPs, Dropped: p.metrics.drop}
	if len(config.Advertise) == 0 && settings.UDP.Addr().IsUnspecified() {
		config.Advertise = append(service.HostAddresses(), netip.AddrFrom4([4]byte{127, 0, 0, 1}))
	}
	if len(config.Advertise) > 0 {
		p.Log.Info("telling players to send UDP to", "addresses", config.Advertise)
	}
	for range settings.Loops {
		endpoint, err := listen(config)
		if err != nil {
			for _, l := range p.loops {
				_ = l.endpoint.Close()
			}
			return fmt.Errorf("%w; choose another --udp-listen", err)
		}
		p.loops = append(p.loops, newLoop(endpoint, &p.metrics))
		if port := config.Listen.Port(); port != 0 {
			config.Listen = netip.AddrPortFrom(config.Listen.Addr(), port+1)
		}
	}
	return nil
}
