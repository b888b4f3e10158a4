package backup

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/tickyard/tickyard/internal/cluster/store/erasures"
)

// An export is a file of ctl export that has been read up to the end of its erasures. It has a
// line for its format, a line for each erasure, the other records, and a line that counts the records.
type export struct {
	format []byte
	erased erasures.ByPlayer
	// erasureLines is how many of the records in the file's count are erasures.
	erasureLines int
	rest         *bufio.Reader
}

type exportLine struct {
	Erasure erasures.Erasure `json:"erasure,omitzero"`
	Count   int              `json:"count,omitzero"`
}

const (
	erasurePrefix = `{"erasure":`
	countPrefix   = `{"count":`
)

var errCutShort = errors.New("it is cut short, and cannot be restored; remove it")

func readExport(file io.Reader) (*export, error) {
	e := &export{erased: erasures.ByPlayer{}, rest: bufio.NewReader(file)}
	var err error
	if e.format, err = e.nextLine(); err != nil {
		return nil, err
	}
	for e.nextStartsWith(erasurePrefix) {
		line, err := e.decodeNext()
		if err != nil {
			return nil, err
		}
		e.erased[line.Erasure.Player] = line.Erasure
		e.erasureLines++
	}
	return e, nil
}

// copyTo writes the export with the erasures that it now has. It ignores write errors until the
// last, because the buffered writer remembers them.
func (e *export) copyTo(file io.Writer) error {
	out := bufio.NewWriter(file)
	encoder := json.NewEncoder(out)
	_, _ = out.Write(e.format)
	for _, player := range slices.Sorted(maps.Keys(e.erased)) {
		_ = encoder.Encode(exportLine{Erasure: e.erased[player]})
	}
	for !e.nextStartsWith(countPrefix) {
		line, err := e.nextLine()
		if err != nil {
			return err
		}
		_, _ = out.Write(line)
	}
	last, err := e.decodeNext()
	if err != nil {
		return err
	}
	_ = encoder.Encode(exportLine{Count: last.Count - e.erasureLines + len(e.erased)})
	return out.Flush()
}

func (e *export) nextStartsWith(prefix string) bool {
	next, _ := e.rest.Peek(len(prefix)) // Reading the line meets the same error.
	return string(next) == prefix
}

func (e *export) nextLine() ([]byte, error) {
	line, err := e.rest.ReadBytes('\n')
	if errors.Is(err, io.EOF) {
		return nil, errCutShort
	}
	return line, err
}

func (e *export) decodeNext() (exportLine, error) {
	text, err := e.nextLine()
	if err != nil {
		return exportLine{}, err
	}
	var line exportLine
	err = json.Unmarshal(text, &line)
	return line, err
}
