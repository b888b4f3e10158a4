package client

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// The README in this folder describes the format.
const transcriptFolder = "../../internal/protocol/control/testdata/transcripts"

var stepPattern = regexp.MustCompile(`^(?:after (\d+)\.\.(\d+) )?(ignore )?([a-z]+(?: [a-z][a-z-]*)?)(?: (.*))?$`)

// A step is one line of a transcript.
type step struct {
	where    string // This has its file, line and text.
	kind     string // An example is "client sends".
	value    any
	ignore   bool
	min, max time.Duration
}

type transcript struct {
	name  string
	steps []step
}

type line struct{ where, text string }

// readBlocks returns the lines of each transcript and definition, by their headings.
func readBlocks(t *testing.T) map[string][]line {
	files, _ := filepath.Glob(filepath.Join(transcriptFolder, "*.txt")) // The pattern is valid.
	blocks := map[string][]line{}
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var heading string
		for i, text := range strings.Split(string(content), "\n") {
			text = strings.TrimSpace(text)
			switch {
			case strings.HasPrefix(text, "== ") || strings.HasPrefix(text, "define "):
				heading = text
			case text != "" && !strings.HasPrefix(text, "#"):
				blocks[heading] = append(blocks[heading], line{fmt.Sprintf("%s:%d: %s", filepath.Base(file), i+1, text), text})
			}
		}
	}
	return blocks
}

func readTranscripts(t *testing.T) (transcripts []transcript) {
	blocks := readBlocks(t)
	for _, heading := range slices.Sorted(maps.Keys(blocks)) {
		if name, ok := strings.CutPrefix(heading, "== "); ok {
			transcripts = append(transcripts, transcript{name, expand(t, blocks, heading)})
		}
	}
	if len(transcripts) == 0 {
		t.Fatalf("there are no transcripts in %s", transcriptFolder)
	}
	return transcripts
}

// expand returns a block's steps, with those of the blocks that it includes.
func expand(t *testing.T, blocks map[string][]line, heading string) (steps []step) {
	if blocks[heading] == nil {
		t.Fatalf("no file has the line %q", heading)
	}
	for _, l := range blocks[heading] {
		if name, ok := strings.CutPrefix(l.text, "include "); ok {
			steps = append(steps, expand(t, blocks, "define "+name)...)
		} else {
			steps = append(steps, parseStep(t, l))
		}
	}
	return steps
}

func parseStep(t *testing.T, l line) step {
	parts := stepPattern.FindStringSubmatch(l.text)
	if parts == nil {
		t.Fatalf("%s\nThat is not a step", l.where)
	}
	milliseconds := func(digits string) time.Duration {
		n, _ := strconv.Atoi(digits) // A step with no window gets 0.
		return time.Duration(n) * time.Millisecond
	}
	s := step{where: l.where, min: milliseconds(parts[1]), max: milliseconds(parts[2]), ignore: parts[3] != "", kind: parts[4]}
	if err := json.Unmarshal([]byte(cmp.Or(parts[5], "null")), &s.value); err != nil {
		t.Fatalf("%s\n%v", l.where, err)
	}
	return s
}

// variables holds the values that a transcript's "$names" stand for.
type variables map[string]any

// fill returns a value as JSON, with its variables replaced.
func (vs variables) fill(value any) []byte {
	text := string(toJSON(value))
	for name, bound := range vs {
		text = strings.ReplaceAll(text, strconv.Quote(name), string(toJSON(bound)))
	}
	return []byte(text)
}

// match reports whether a value matches a pattern, and binds the pattern's new variables.
// Both are as encoding/json decodes them.
func (vs variables) match(pattern, value any) bool {
	switch pattern := pattern.(type) {
	case nil:
		return true
	case bool:
		return pattern == value || (!pattern && value == nil)
	case []any:
		items, _ := value.([]any)
		return slices.EqualFunc(pattern, items, vs.match)
	case map[string]any:
		fields, _ := value.(map[string]any)
		for name, part := range pattern {
			if !vs.match(part, fields[name]) {
				return false
			}
		}
		return true
	case string:
		if strings.HasPrefix(pattern, "$") {
			vs[pattern] = cmp.Or(vs[pattern], value)
			return value != nil && vs[pattern] == value
		}
	}
	return pattern == value
}

// toJSON and fromJSON are only given values that they can convert.
func toJSON(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}

func fromJSON[T any](text []byte) (value T) {
	if err := json.Unmarshal(text, &value); err != nil {
		panic(err)
	}
	return value
}
