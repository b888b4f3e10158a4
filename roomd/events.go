package roomd

import (
	"time"

	"github.com/tickyard/tickyard/internal/cluster/bus"
)

type roomEvent struct {
	Room   string `json:"room"`
	Queue  string `json:"queue"`
	Pod    string `json:"pod"`
	To     string `json:"to,omitzero"`
	Reason string `json:"reason,omitzero"`
}

type podEvent struct {
	Pod string `json:"pod"`
}

func (r *room) announce(kind string, e roomEvent) {
	e.Room, e.Queue, e.Pod = r.record.Room, r.record.Queue.Name, r.pod.self.ID
	event := bus.Event{Type: kind, Time: time.Now().UTC(), Data: e}
	r.pod.chores.do(func() { r.pod.Bus.Announce(event) }) // NATS can keep a caller waiting
}

func (p *pod) announce(kind string) {
	p.Bus.Announce(bus.Event{Type: kind, Time: time.Now().UTC(), Data: podEvent{p.self.ID}})
}
