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

// isControl reports whether a terminal would obey a character, or let it reorder the rest of a
// line.
func isControl(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// printable escapes the characters that a terminal would not merely show. Applied to JSON, it
// keeps the meaning.
func printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if isControl(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// A row's cells are printed as fmt would print them. Text written by players goes in the last
// cell, where right-to-left writing cannot reorder other cells.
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
			cells[i] = append(cells[i], cell)
			widths[j] = max(widths[j], uniseg.StringWidth(cell))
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

// printLine prints a line. Its arguments may be untrusted text.
func (s *session) printLine(format string, args ...any) {
	fmt.Fprintln(s.Stdout, printable(fmt.Sprintf(format, args...)))
}

// show prints a response as JSON if --json was given, and otherwise calls printText.
func (s *session) show(answer any, err error, printText func()) error {
	if err != nil {
		return err
	}
	if !s.json {
		printText()
		return nil
	}
	text, err := json.Marshal(answer)
	s.printLine("%s", text)
	return err
}

// columns say how to print one kind of item.
type columns[T any] struct {
	headings string
	row      func(T) row
}

func (c columns[T]) rows(items ...T) []row {
	var heads row
	for head := range strings.FieldsSeq(c.headings) {
		heads = append(heads, head)
	}
	rows := []row{heads}
	for _, item := range items {
		rows = append(rows, c.row(item))
	}
	return rows
}

// withRegion adds a second column for the region, if any of some items has one.
func (c columns[T]) withRegion(items []T, region func(T) string) columns[T] {
	if !slices.ContainsFunc(items, func(item T) bool { return region(item) != "" }) {
		return c
	}
	return columns[T]{strings.Replace(c.headings, " ", " REGION ", 1), func(item T) row {
		return slices.Insert(c.row(item), 1, any(region(item)))
	}}
}

// printVertically prints one item as rows of a heading and a value, followed by those of more
// that have a value.
func (c columns[T]) printVertically(s *session, item T, more ...row) {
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
	s.table(c.rows(page.Items...)...)
	if page.Next != "" {
		fmt.Fprintf(s.Stderr, "There are more. Add --limit 0 for all, or --cursor %s for the next.\n", printable(page.Next))
	}
}

func age(seconds int) time.Duration { return time.Duration(seconds) * time.Second }
func ms(n float64) string           { return fmt.Sprintf("%.1f ms", n) }
func percent(n float64) string      { return fmt.Sprintf("%.1f%%", 100*n) }
func localTime(t time.Time) string  { return t.Local().Format(time.DateTime) }

func choose(which bool, yes, no string) string {
	if which {
		return yes
	}
	return no
}

func asJSON[V any](values map[string]V) string {
	if len(values) == 0 {
		return ""
	}
	text, _ := json.Marshal(values) // The values came from JSON, so this cannot fail.
	return string(text)
}
