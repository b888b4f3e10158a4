package ctl

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

var podColumns = columns[adminapi.Pod]{"POD STATE ROOMS PLAYERS RELAYED SEATS TICK LATENESS AGE", func(p adminapi.Pod) row {
	return row{p.ID, p.State, p.Rooms, p.Players, p.Relayed, fmt.Sprintf("%d/%d", p.Seats, p.MaxPlayers), ms(p.TickMS), ms(p.LatenessMS), age(p.AgeS)}
}}

type podsList struct {
	State string `enum:",ready,overloaded,draining,drained,lost" default:"" placeholder:"STATE" help:"Only those that are ready, overloaded, draining, drained or lost."`
	paging
}

func (c *podsList) Run(s *session) error {
	return podColumns.list(s, "/v1/pods", c.paging, "state", c.State)
}

type podArg struct {
	Pod string `arg:"" predictor:"pods" help:"The pod's id."`
}

type podsShow struct{ podArg }

func (c *podsShow) Run(s *session) error {
	p, err := get[adminapi.Pod](s.client, itemPath("pods", c.Pod))
	return s.show(p, err, func() { podColumns.printVertically(s, p, row{"ADDRESS", p.Address}, row{"BUILDS", asJSON(p.Builds)}) })
}

type podsDrain struct {
	podArg
	Wait time.Duration `default:"10m" placeholder:"D" help:"How long to wait for it to be empty, or 0 not to (${default}). The drain goes on either way."`
}

func (c *podsDrain) Run(s *session) error {
	rooms, err := list[adminapi.Room](s.client, "/v1/rooms", paging{}, "pod", c.Pod)
	if err != nil {
		return err
	}
	p, err := post[adminapi.Pod](s.client, itemPath("pods", c.Pod)+"/drain", nil)
	if err != nil {
		return err
	}
	if ready, err := list[adminapi.Pod](s.client, "/v1/pods", paging{Limit: 1}, "state", "ready"); err == nil && len(ready.Items) == 0 {
		fmt.Fprintln(s.Stderr, "No other pod is ready, so no match can move or start. Undrain this one if you did not mean that.")
	}
	if c.Wait > 0 {
		if p, err = c.follow(s, p); err == nil {
			err = checkNoneClosed(s, rooms.Items)
		}
	}
	return s.show(p, err, func() { s.printLine("Pod %s is %s.", p.ID, p.State) })
}

// follow reports each change until the pod is empty.
func (c *podsDrain) follow(s *session, p adminapi.Pod) (adminapi.Pod, error) {
	const every, stuckAfter = 250 * time.Millisecond, 10 * time.Second
	var lastProgress string
	for began := time.Now(); p.State == "draining"; {
		progress := fmt.Sprintf("Draining: rooms left %d, players %d.", p.Rooms, p.Players)
		if time.Since(began) > stuckAfter {
			progress += " A room that no other pod can take must finish within the pod's --drain-for, or is closed."
		}
		if progress != lastProgress {
			lastProgress = progress
			fmt.Fprintln(s.Stderr, progress)
		}
		if time.Since(began) > c.Wait || !sched.Sleep(s.ctx, every) {
			return p, fmt.Errorf("stopped waiting for pod %s, which is still draining", p.ID)
		}
		now, err := get[adminapi.Pod](s.client, itemPath("pods", c.Pod))
		if gone, ok := errors.AsType[*problem](err); ok && gone.Status == http.StatusNotFound {
			return adminapi.Pod{ID: p.ID, State: "gone"}, nil
		} else if err != nil {
			return p, err
		}
		p = now
	}
	if p.State != "drained" && p.Seats > 0 {
		return p, fmt.Errorf("pod %s is %s, and not empty", p.ID, p.State)
	}
	return p, nil
}

func checkNoneClosed(s *session, rooms []adminapi.Room) error {
	var closed []string
	for _, r := range rooms {
		if now, _ := get[adminapi.RoomDetail](s.client, itemPath("rooms", r.ID)); now.Reason == control.ServerStopped {
			closed = append(closed, r.ID)
		}
	}
	if closed != nil {
		return fmt.Errorf("the pod is empty, but it closed rooms that it could not move: %s", strings.Join(closed, ", "))
	}
	return nil
}

type podsUndrain struct{ podArg }

func (c *podsUndrain) Run(s *session) error {
	p, err := post[adminapi.Pod](s.client, itemPath("pods", c.Pod)+"/undrain", nil)
	return s.show(p, err, func() { s.printLine("Pod %s takes rooms again, unless it is stopping.", p.ID) })
}

type podsScaling struct{}

func (*podsScaling) Run(s *session) error {
	return columns[adminapi.Decision]{"SINCE UNTIL ACTION PODS WANTED WHY", func(d adminapi.Decision) row {
		return row{localTime(d.Since), localTime(d.At), d.Action, d.Replicas, d.Wanted, d.Message + choose(d.Error == "", "", "; failed: "+d.Error)}
	}}.list(s, "/v1/scaler", paging{})
}
