package ctl

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

type events struct {
	Type string `placeholder:"PREFIX" help:"Only those whose type starts so, as in room."`
}

func (c *events) Run(s *session) error {
	const silence = 30 * time.Second // three times as long as the API leaves
	stream, err := s.open(s.ctx, http.MethodGet, "/v1/events?type="+url.QueryEscape(c.Type), "", nil)
	if err != nil {
		return err
	}
	defer stream.Close()
	dead := time.AfterFunc(silence, func() { _ = stream.Close() })
	defer dead.Stop()
	lines := bufio.NewScanner(stream)
	for lines.Buffer(nil, 1<<20); lines.Scan(); dead.Reset(silence) {
		var e struct {
			Type      string
			Timestamp time.Time
			Data      json.RawMessage
		}
		if data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data: ")); ok && json.Unmarshal(data, &e) == nil {
			_ = s.show(json.RawMessage(data), nil, func() { s.say("%s  %-13s  %s", when(e.Timestamp), e.Type, e.Data) }) // it is JSON
		}
	}
	return cmp.Or(s.ctx.Err(), fmt.Errorf("the events have stopped: %w", cmp.Or(lines.Err(), errors.New("admin closed the stream"))))
}

type audit struct{ paging }

func (c *audit) Run(s *session) error {
	return columns[adminapi.AuditEntry]{"NUMBER AT BY ACTION STATUS TARGET REQUEST", func(e adminapi.AuditEntry) row {
		return row{e.Number, when(e.At), e.By, e.Action, e.Status, e.Target, fmt.Sprintf("%.80s", e.Body)}
	}}.list(s, "/v1/audit", c.paging)
}
