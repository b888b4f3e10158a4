package ctl

import (
	"encoding/json"

	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

type playersExport struct{ playerArg }

func (c *playersExport) Run(s *session) error {
	s.warnIfUnknown(c.Player)
	path := itemPath("players", c.Player) + "/export?limit=1000&cursor="
	export, err := post[adminapi.PlayerExport](s.client, path, nil)
	for err == nil && export.Next != "" {
		var page adminapi.PlayerExport
		page, err = post[adminapi.PlayerExport](s.client, path+export.Next, nil)
		export.Results = append(export.Results, page.Results...)
		export.Next = page.Next
	}
	if err != nil {
		return err
	}
	text, err := json.Marshal(export)
	s.printLine("%s", text)
	return err
}

type playersErase struct {
	playerArg
	Yes bool `help:"Confirm that this cannot be undone."`
}

func (c *playersErase) Run(s *session) error {
	if !c.Yes {
		return usagef("erasing %q cannot be undone, even from a backup; add --yes to go ahead", c.Player)
	}
	s.warnIfUnknown(c.Player)
	e, err := post[adminapi.Erasure](s.client, itemPath("players", c.Player)+"/erase", nil)
	return s.show(e, err, func() {
		if e.FinishedAt.IsZero() {
			s.printLine("Still erasing %s: a match may have to end first, or a region to answer. admin carries on, and players erasures shows when it is done.", c.Player)
		} else {
			s.printLine("Erased %s.", c.Player)
		}
	})
}

type playersErasures struct{ paging }

func (c *playersErasures) Run(s *session) error {
	return columns[adminapi.Erasure]{"PLAYER ASKED FINISHED BY", func(e adminapi.Erasure) row {
		return row{e.Player, localTime(e.At), choose(e.FinishedAt.IsZero(), "not yet", localTime(e.FinishedAt)), e.By}
	}}.list(s, "/v1/erasures", c.paging)
}
