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
	const silence = 30 * time.Second // This is three times the interval of the API's keep-alives.
	stream, err := s.open(s.ctx, http.MethodGet, "/v1/events?type="+url.QueryEscape(c.Type), "", nil)
	if err != nil {
		return err
	}
	defer stream.Close()
	idleTimer := time.AfterFunc(silence, func() { _ = stream.Close() })
	defer idleTimer.Stop()
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, 1<<20)
	for ; lines.Scan(); idleTimer.Reset(silence) {
		var e struct {
			Type      string
			Timestamp time.Time
			Data      json.RawMessage
		}
		if data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data: ")); ok && json.Unmarshal(data, &e) == nil {
			// The data is valid JSON, so this cannot fail.
			_ = s.show(json.RawMessage(data), nil, func() { s.printLine("%s  %-13s  %s", localTime(e.Timestamp), e.Type, e.Data) })
		}
	}
	return cmp.Or(s.ctx.Err(), fmt.Errorf("the events have stopped: %w", cmp.Or(lines.Err(), errors.New("admin closed the stream"))))
}

var auditColumns = columns[adminapi.AuditEntry]{"NUMBER AT BY ACTION STATUS TARGET REQUEST", func(e adminapi.AuditEntry) row {
	return row{e.Number, localTime(e.At), e.By, e.Action, e.Status, e.Target, fmt.Sprintf("%.80s", e.Body)}
}}

type audit struct{ paging }

func (c *audit) Run(s *session) error {
	page, err := list[adminapi.AuditEntry](s.client, "/v1/audit", c.paging)
	return s.show(page, err, func() {
		auditColumns.withRegion(page.Items, func(e adminapi.AuditEntry) string { return e.Region }).page(s, page)
	})
}
