package ctl

import (
	"fmt"
	"strings"

	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

var regionColumns = columns[adminapi.Region]{"REGION STATE PODS SEATS ROOMS PLAYERS WAITING URL", func(r adminapi.Region) row {
	name := r.Name + choose(r.Own, " (here)", "")
	l := r.Load
	if l == nil {
		return row{name, describeState(r), "", "", "", "", "", r.URL}
	}
	return row{name, describeState(r), l.Pods, fmt.Sprintf("%d/%d", l.UsedSeats, l.Seats), l.Rooms, l.Players, l.Waiting, r.URL}
}}

func describeState(r adminapi.Region) string {
	switch r.State {
	case adminapi.RegionSilent:
		return fmt.Sprint("not answering for ", age(r.SilentS))
	case adminapi.RegionUnlisted:
		return "missing from the list"
	}
	return strings.ReplaceAll(r.State, "_", " ")
}

// warn prints a warning of the API's, if there is one.
func (s *session) warn(warning string) {
	if warning != "" {
		fmt.Fprintf(s.Stderr, "Warning: %s.\n", printable(warning))
	}
}

type regionsList struct{}

func (*regionsList) Run(s *session) error {
	regions, err := get[adminapi.Regions](s.client, "/v1/regions")
	s.warn(regions.Warning)
	return s.show(regions, err, func() {
		if len(regions.Items) == 0 {
			s.printLine("This cluster has no regions.")
		} else {
			s.table(regionColumns.rows(regions.Items...)...)
		}
	})
}

type regionArg struct {
	Name string `arg:"" predictor:"regions" help:"The region's name."`
}

func (c regionArg) change(s *session, action, done string) error {
	changed, err := post[adminapi.RegionChange](s.client, itemPath("regions", c.Name)+"/"+action, nil)
	s.warn(changed.Warning)
	return s.show(changed, err, func() { s.printLine("Region %s %s.", c.Name, done) })
}

type regionsClose struct{ regionArg }

func (c *regionsClose) Run(s *session) error {
	return c.change(s, "close", "is closed to new matches. Those that are running play on")
}

type regionsOpen struct{ regionArg }

func (c *regionsOpen) Run(s *session) error { return c.change(s, "open", "is no longer closed") }
