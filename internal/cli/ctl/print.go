package ctl

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/rivo/uniseg"

	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

// commands reports the characters that a terminal would obey, or that would reorder
// the rest of a line.
func commands(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// printable spells out what a terminal would not merely show. In JSON, the result
// means the same.
func printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if commands(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// A row's cells are printed as fmt would. Players' own text goes in the last, where a
// script that runs from right to left has nothing to mix with.
type row []any

func (s *session) table(rows ...row) {
	var widths []int
	cells := make([][]string, len(rows))
	for i, r := range rows {
		for j, value := range r {
			cell := cmp.Or(printable(fmt.Sprint(value)), "-")
			if j == len(widths) {
				widths = append(widths, 0)
			}
			cells[i], widths[j] = append(cells[i], cell), max(widths[j], uniseg.StringWidth(cell))
		}
	}
	for _, line := range cells {
		last := len(line) - 1
		for j, cell := range line[:last] {
			fmt.Fprint(s.Stdout, cell, strings.Repeat(" ", widths[j]-uniseg.StringWidth(cell)+2))
		}
		fmt.Fprintln(s.Stdout, line[last])
	}
}

// say prints a line, whose arguments may be anybody's text.
func (s *session) say(format string, args ...any) {
	fmt.Fprintln(s.Stdout, printable(fmt.Sprintf(format, args...)))
}

// show prints an answer as JSON, or has it put into words.
func (s *session) show(answer any, err error, inWords func()) error {
	if err != nil {
		return err
	}
	if !s.json {
		inWords()
		return nil
	}
	text, err := json.Marshal(answer)
	s.say("%s", text)
	return err
}

// columns say how to print one kind of item.
type columns[T any] struct {
	heads string
	row   func(T) row
}

func (c columns[T]) rows(items ...T) []row {
	var heads row
	for head := range strings.FieldsSeq(c.heads) {
		heads = append(heads, head)
	}
	rows := []row{heads}
	for _, item := range items {
		rows = append(rows, c.row(item))
	}
	return rows
}

// down prints one item with its heads at the left.
func (c columns[T]) down(s *session, item T, more ...row) {
	both := c.rows(item)
	var rows []row
	for i, head := range both[0] {
		rows = append(rows, row{head, both[1][i]})
	}
	s.table(append(rows, slices.DeleteFunc(more, func(r row) bool { return r[1] == "" })...)...)
}

func (c columns[T]) list(s *session, path string, p paging, filters ...string) error {
	page, err := list[T](s.client, path, p, filters...)
	return s.show(page, err, func() { c.page(s, page) })
}

func (c columns[T]) page(s *session, page adminapi.Page[T]) {
	if s.table(c.rows(page.Items...)...); page.Next != "" {
		fmt.Fprintf(s.Stderr, "There are more. Add --limit 0 for all, or --cursor %s for the next.\n", printable(page.Next))
	}
}

func age(seconds int) time.Duration { return time.Duration(seconds) * time.Second }
func ms(n float64) string           { return fmt.Sprintf("%.1f ms", n) }
func share(n float64) string        { return fmt.Sprintf("%.1f%%", 100*n) }
func when(t time.Time) string       { return t.Local().Format(time.DateTime) }

func either(which bool, yes, no string) string {
	if which {
		return yes
	}
	return no
}

func inJSON[V any](values map[string]V) string {
	if len(values) == 0 {
		return ""
	}
	text, _ := json.Marshal(values) // they came from JSON
	return string(text)
}
