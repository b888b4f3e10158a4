package ctl

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

// An export is lines of JSON: one that gives the format, one for each record, and one
// that counts them, so that a file which was cut short is known to be.
const exportFormat = 1

type exportLine struct {
	Format int `json:"tickyard_records,omitzero"`
	adminapi.Record
	// RemovedQueue comes before the first record of a queue that the cluster no longer had. It tells an
	// import that the name is no mistake, and does not count as a record.
	RemovedQueue string `json:"removed_queue,omitzero"`
	Count        *int   `json:"count,omitzero"`
}

type exportCounts struct {
	Ratings  int `json:"ratings"`
	Bans     int `json:"bans"`
	Results  int `json:"results"`
	Profiles int `json:"profiles"`
	Others   int `json:"others,omitzero"`
}

func (n *exportCounts) add(r adminapi.Record) {
	switch {
	case r.Rating != nil:
		n.Ratings++
	case r.Ban != nil:
		n.Bans++
	case r.Result != nil:
		n.Results++
	case r.Profile != nil:
		n.Profiles++
	default:
		n.Others++
	}
}

func (n *exportCounts) total() int { return n.Ratings + n.Bans + n.Results + n.Profiles + n.Others }

type exportRecords struct {
	File string `arg:"" help:"Where to write. It is replaced only by a whole export."`
}

func (c *exportRecords) Run(s *session) error {
	if info, err := os.Stat(c.File); c.File == "-" || (err == nil && !info.Mode().IsRegular()) {
		return usagef("an export goes to an ordinary file, which %s is not", c.File)
	}
	temporary, err := os.CreateTemp(filepath.Dir(c.File), ".tickyard-export-*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", c.File, errors.Unwrap(err))
	}
	defer os.Remove(temporary.Name())
	out := bufio.NewWriter(temporary)
	n, err := export(s.client, json.NewEncoder(out))
	if err = cmp.Or(err, out.Flush(), temporary.Sync(), temporary.Close()); err == nil {
		err = os.Rename(temporary.Name(), c.File)
	}
	return s.show(n, err, func() {
		others := choose(n.Others > 0, fmt.Sprintf(", others %d", n.Others), "")
		s.printLine("Wrote %s: ratings %d, bans %d, results %d, profiles %d%s.", c.File, n.Ratings, n.Bans, n.Results, n.Profiles, others)
	})
}

// export writes every record. It ignores write errors until the last, because the buffered
// writer remembers them.
func export(c *client, out *json.Encoder) (n exportCounts, _ error) {
	known, err := queueSet(c)
	if err != nil {
		return n, err
	}
	_ = out.Encode(exportLine{Format: exportFormat})
	for cursor := ""; ; {
		page, err := get[adminapi.Page[adminapi.Record]](c, "/v1/records?limit=1000&all=true&profiles=true&cursor="+cursor)
		if err != nil {
			return n, err
		}
		for _, r := range page.Items {
			if queue := r.Queue(); queue != "" && !known[queue] {
				known[queue] = true
				_ = out.Encode(exportLine{RemovedQueue: queue})
			}
			_ = out.Encode(exportLine{Record: r})
			n.add(r)
		}
		if page.Next == "" {
			return n, out.Encode(exportLine{Count: new(n.total())})
		}
		cursor = page.Next
	}
}

// queueSet returns the names of the cluster's queues.
func queueSet(c *client) (map[string]bool, error) {
	queues, err := list[adminapi.Queue](c, "/v1/queues", paging{})
	names := map[string]bool{}
	for _, q := range queues.Items {
		names[q.Name] = true
	}
	return names, err
}
