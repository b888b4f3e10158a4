package ctl

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tickyard/tickyard/internal/cluster/wordlist"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

const maxExportLine = 1 << 20

var errNotUTF8 = errors.New("it is not UTF-8; if the file is in Latin-1, convert it with iconv -f latin1 -t utf-8")

// asUTF8 drops a file's byte order mark, and decodes the file if that says UTF-16.
func asUTF8(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(transform.Nop))
}

type importRecords struct {
	File string `arg:"" help:"A file that export wrote."`

	UnknownQueues bool `help:"Also take in ratings and results of queues that this cluster does not have."`
}

func (c *importRecords) Run(s *session) error {
	file, err := os.Open(c.File)
	if err != nil {
		return usagef("%w", err)
	}
	defer file.Close()
	queues, err := queueSet(s.client)
	if err != nil {
		return err
	}
	// With no queues at all, the API answers that a matchmaker must run first.
	reader := exportReader{queues: queues, anyQueue: c.UnknownQueues || len(queues) == 0}
	// The first reading sends nothing, so that a damaged file changes nothing.
	if err := reader.read(file, func([]adminapi.Record) error { return nil }); err != nil {
		return usagef("%s: %w; nothing was imported", c.File, err)
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return usagef("%s must be an ordinary file: %w", c.File, err)
	}
	var sum adminapi.Imported
	err = reader.read(file, func(batch []adminapi.Record) error {
		done, err := post[adminapi.Imported](s.client, "/v1/records", adminapi.Import{Items: batch})
		if err != nil {
			return fmt.Errorf("after %d records: %w; it is safe to import the file again", sum.Added+sum.Skipped, err)
		}
		sum.Added += done.Added
		sum.Skipped += done.Skipped
		return nil
	})
	if err == nil {
		s.warnOfMaintenance()
	}
	return s.show(sum, err, func() {
		s.printLine("Added %d. Skipped %d that the cluster has, or would no longer keep.", sum.Added, sum.Skipped)
	})
}

// warnOfMaintenance is for after an import, since a backup that was made during maintenance starts it again.
func (s *session) warnOfMaintenance() {
	if p, err := get[adminapi.Policy](s.client, "/v1/policy"); err == nil && p.Maintenance != "" {
		fmt.Fprintln(s.Stderr, "Maintenance is on, so nobody can queue. End it with ctl maintenance end.")
	}
}

// An exportReader checks the lines of an export.
type exportReader struct {
	queues   map[string]bool // that records may name
	anyQueue bool

	validator    *huma.ModelValidator
	count        int  // of the records so far
	begun, ended bool // whether the format's line and the count's line have been read
}

// read passes on an export's records, in batches that fit one request. It works on a copy of the
// reader, which can therefore read the file again.
func (r exportReader) read(file io.Reader, take func([]adminapi.Record) error) error {
	r.queues = maps.Clone(r.queues)
	r.validator = huma.NewModelValidator()
	lines := bufio.NewScanner(asUTF8(file))
	lines.Buffer(nil, maxExportLine)
	var batch []adminapi.Record
	size := 0 // the bytes in the batch
	number := 1
	for ; lines.Scan(); number++ {
		text := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(text) == 0 {
			continue
		}
		if !r.begun {
			if err := checkFormat(text); err != nil {
				return err
			}
		}
		record, err := r.readLine(text)
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		if record != nil {
			batch = append(batch, *record)
			size += len(text)
		}
		if len(batch) == adminapi.MaxRecords || size > maxExportLine || (r.ended && len(batch) > 0) {
			if err := take(batch); err != nil {
				return err
			}
			batch, size = batch[:0], 0
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("line %d: %w", number, err)
	}
	if !r.ended {
		return errors.New("it is cut short, with no count on its last line")
	}
	return nil
}

func checkFormat(firstLine []byte) error {
	const notExport = "it is not an export of Tickyard's records, in UTF-8"
	l, err := decodeLine(firstLine)
	switch {
	case l.Format == exportFormat:
		return nil
	case l.Format != 0:
		return fmt.Errorf("it has format %d, and this release reads format %d; upgrade it", l.Format, exportFormat)
	case err != nil:
		return fmt.Errorf("%s: its first line gives the error %q", notExport, err.Error())
	}
	return errors.New(notExport)
}

// readLine returns a line's record, or nil if it is a line of another kind.
func (r *exportReader) readLine(text []byte) (*adminapi.Record, error) {
	l, err := decodeLine(text)
	switch {
	case !utf8.Valid(text): // Decoding has replaced the bytes in silence.
		return nil, errNotUTF8
	case err != nil:
		return nil, err
	case r.ended:
		return nil, errors.New("it comes after the count, which ends an export")
	case !r.begun:
		r.begun = true
		return nil, nil
	case l.Count != nil && *l.Count != r.count:
		return nil, fmt.Errorf("it counts %d records, and there are %d; correct it if you meant to change them", *l.Count, r.count)
	case l.Count != nil:
		r.ended = true
		return nil, nil
	case l.RemovedQueue != "" && l.Record == adminapi.Record{}:
		r.queues[l.RemovedQueue] = true
		return nil, nil
	}
	r.count++
	return &l.Record, r.check(l.Record, text)
}

// check checks a record as the API will, and also its queue.
func (r *exportReader) check(record adminapi.Record, text []byte) error {
	if err := cmp.Or(record.Check(), validate(r.validator, text)); err != nil {
		return err
	}
	if queue := record.Queue(); queue != "" && !r.queues[queue] && !r.anyQueue {
		return fmt.Errorf("this cluster has no queue %.40q; add it to the configuration, or pass --unknown-queues", queue)
	}
	if record.Policy != nil {
		return wordlist.CheckAll(record.Policy.Words)
	}
	return nil
}

// validate checks a record as the API will. It works on the JSON itself, since decoding would
// turn a missing field into 0.
func validate(v *huma.ModelValidator, record []byte) error {
	var value any
	_ = json.Unmarshal(record, &value) // The record has already been decoded once.
	return cmp.Or(v.Validate(reflect.TypeFor[adminapi.Record](), value)...)
}

// decodeLine decodes a line, and refuses anything that decoding would drop, such as a misspelt
// field.
func decodeLine(text []byte) (l exportLine, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&l); err == nil && decoder.InputOffset() < int64(len(text)) {
		err = errors.New("it holds more than one value")
	}
	return l, err
}
