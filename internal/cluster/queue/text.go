package queue

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"
	"strings"
	"unicode/utf16"

	"go.yaml.in/yaml/v3"
)

// MaxConfig is the largest configuration, in bytes.
const MaxConfig = 256 << 10

// The bounds on a document once its aliases are written out.
const (
	maxExpanded = 4 * MaxConfig
	maxDepth    = 64
)

// parseYAML returns the root of the one document in a file. Its aliases are
// safe to follow.
func parseYAML(file []byte) (*yaml.Node, error) {
	if len(file) > MaxConfig {
		return nil, fmt.Errorf("it is larger than the limit of %d bytes; check that it is the right file", MaxConfig)
	}
	lines := cleanLines(file)
	roots, err := documents(lines)
	switch {
	case err != nil:
		return nil, explainSyntax(lines)
	case len(roots) == 0:
		return &yaml.Node{Kind: yaml.MappingNode, Line: 1}, nil
	case len(roots) > 1:
		return nil, errorAt(roots[1].Line, "a second document starts here; remove the --- above it, and list all the queues together")
	}
	budget := maxExpanded
	return roots[0], weigh(roots[0], 0, &budget)
}

// cleanLines undoes what editors and web pages do to text unseen.
func cleanLines(file []byte) []string {
	unseen := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\u200b", "", "\u00a0", " ")
	lines := strings.Split(unseen.Replace(toUTF8(file)), "\n")
	for i, line := range lines {
		if strings.HasPrefix(strings.TrimLeft(line, " \t"), "#") {
			line = strings.ReplaceAll(line, "\t", " ")
		}
		lines[i] = strings.TrimRight(line, " \t")
	}
	return lines
}

// toUTF8 decodes UTF-16, with or without its mark. In any other encoding it
// keeps the ASCII, which is all that matters outside comments.
func toUTF8(file []byte) string {
	var order binary.ByteOrder
	switch zero := bytes.IndexByte(file, 0); {
	case zero == 1 || bytes.HasPrefix(file, []byte{0xff, 0xfe}):
		order = binary.LittleEndian
	case zero == 0 || bytes.HasPrefix(file, []byte{0xfe, 0xff}):
		order = binary.BigEndian
	default:
		return strings.ToValidUTF8(string(file), "\ufffd")
	}
	units := make([]uint16, len(file)/2)
	for i := range units {
		units[i] = order.Uint16(file[2*i:])
	}
	return string(utf16.Decode(units))
}

// documents returns the root of each document that is not empty.
func documents(lines []string) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(strings.Join(lines, "\n") + "\n"))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		if root := document.Content[0]; !isNull(root) {
			roots = append(roots, root)
		}
	}
}

// weigh takes the size of n, with its aliases written out, from a budget.
func weigh(n *yaml.Node, depth int, budget *int) error {
	*budget -= 1 + len(n.Value)
	switch {
	case *budget < 0:
		return errorAt(n.Line, "aliases repeat this until the file is over %d bytes; use fewer aliases of aliases", maxExpanded)
	case depth > maxDepth:
		return errorAt(n.Line, "this is nested more than %d deep; check for an alias inside its own anchor", maxDepth)
	case n.Alias != nil:
		return weigh(n.Alias, depth+1, budget)
	}
	for _, child := range n.Content {
		if err := weigh(child, depth+1, budget); err != nil {
			return err
		}
	}
	return nil
}

var parserPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

// syntaxFixes go by words in the parser's errors. The first that matches counts.
var syntaxFixes = []struct{ words, fix string }{
	{"unknown anchor", "define it with & above its first use"},
	{"end of stream", "close the quotation"},
	{"',' or", "check the commas, and close the bracket"},
	{"node content", "check the commas, and close the bracket"},
	{"escape", "use single quotes"},
	{"control characters", "remove them, and save the file as UTF-8"},
	{"cannot start any token", "put the value in quotes"},
	{"", "write key: value, with a space after the colon, and line up the keys of one map"},
}

// explainSyntax says what is wrong with lines that are not YAML.
//
// The parser names the line on which the enclosing block began, or none. The
// one at fault is the first by which the text fails as the whole of it does.
func explainSyntax(lines []string) error {
	// After a blank line no block begins on the first, where the parser would
	// name the end of the text instead. It also makes indexes into line numbers.
	lines = append([]string{""}, lines...)
	failure := func(last int) string {
		_, err := documents(lines[:last+1])
		return fmt.Sprint(err)
	}
	whole := failure(len(lines) - 1)
	line := sort.Search(len(lines)-1, func(last int) bool { return failure(last) == whole })

	switch text := strings.TrimLeft(lines[line], " -"); {
	case strings.HasPrefix(text, "\t"):
		return errorAt(line, "it is indented with a tab, which YAML forbids; use spaces")
	case strings.HasPrefix(text, "```"):
		return errorAt(line, "this is a Markdown fence; remove the lines that start with ```")
	}
	cause, i := parserPrefix.ReplaceAllString(whole, ""), 0
	for !strings.Contains(cause, syntaxFixes[i].words) {
		i++
	}
	return errorAt(line, "this is not valid YAML (%.100s); %s", cause, syntaxFixes[i].fix)
}
