package ctl

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

// An export is lines of JSON: one that gives the format, one for each record, and one
// that counts them, so that a file which was cut short is known to be.
const exportFormat = 1

type exportLine struct {
	Format int `json:"tickyard_records,omitzero"`
	adminapi.Record
	Count *int `json:"count,omitzero"`
}

type exportCounts struct {
	Ratings  int `json:"ratings"`
	Bans     int `json:"bans"`
	Results  int `json:"results"`
	Profiles int `json:"profiles"`
	Erasures int `json:"erasures,omitzero"`
	Renames  int `json:"renames,omitzero"`
}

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
		s.printLine("Wrote %s: ratings %d, bans %d, results %d, profiles %d.", c.File, n.Ratings, n.Bans, n.Results, n.Profiles)
	})
}

// export writes every record. It ignores write errors until the last, because the buffered
// writer remembers them.
func export(c *client, out *json.Encoder) (n exportCounts, err error) {
	_ = out.Encode(exportLine{Format: exportFormat})
	for page, more := (adminapi.Page[adminapi.Record]{}), true; more; more = page.Next != "" {
		if page, err = get[adminapi.Page[adminapi.Record]](c, "/v1/records?limit=1000&profiles=true&erasures=true&renames=true&seasons=true&cursor="+page.Next); err != nil {
			return n, err
		}
		for _, r := range page.Items {
			_ = out.Encode(exportLine{Record: r})
			switch {
			case r.Rating != nil:
				n.Ratings++
			case r.Ban != nil:
				n.Bans++
			case r.Profile != nil:
				n.Profiles++
			case r.Rename != nil:
				n.Renames++
			case r.Erasure != nil:
				n.Erasures++
			default:
				n.Results++
			}
		}
	}
	return n, out.Encode(exportLine{Count: new(n.Ratings + n.Bans + n.Results + n.Profiles + n.Erasures + n.Renames)})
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
	checkQueue, err := c.queueCheck(s)
	if err != nil {
		return err
	}
	// The first reading sends nothing, so that a damaged file changes nothing.
	if err := readRecords(file, checkQueue, func([]adminapi.Record) error { return nil }); err != nil {
		return usagef("%s: %w; nothing was imported", c.File, err)
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return usagef("%s must be an ordinary file: %w", c.File, err)
	}
	var sum adminapi.Imported
	err = readRecords(file, checkQueue, func(batch []adminapi.Record) error {
		done, err := post[adminapi.Imported](s.client, "/v1/records", adminapi.Import{Items: batch})
		if err != nil {
			return fmt.Errorf("after %d records: %w; it is safe to import the file again", sum.Added+sum.Skipped, err)
		}
		sum.Added += done.Added
		sum.Skipped += done.Skipped
		return nil
	})
	return s.show(sum, err, func() {
		s.printLine("Added %d. Skipped %d that the cluster has, or would no longer keep.", sum.Added, sum.Skipped)
	})
}

// queueCheck returns a function that refuses a record of a queue that the cluster does not have.
func (c *importRecords) queueCheck(s *session) (func(adminapi.Record) error, error) {
	queues, err := list[adminapi.Queue](s.client, "/v1/queues", paging{})
	return func(r adminapi.Record) error {
		known := slices.ContainsFunc(queues.Items, func(q adminapi.Queue) bool { return q.Name == r.Queue() })
		// With no queues at all, the API answers that a matchmaker must run first.
		if known || c.UnknownQueues || r.Queue() == "" || len(queues.Items) == 0 {
			return nil
		}
		return fmt.Errorf("this cluster has no queue %.40q; add it to the configuration, or pass --unknown-queues", r.Queue())
	}, err
}

// readRecords passes on an export's records, in batches that fit one request.
func readRecords(file io.Reader, check func(adminapi.Record) error, take func([]adminapi.Record) error) error {
	const maxLine = 1 << 20
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, maxLine)
	validator := huma.NewModelValidator()
	batch := []adminapi.Record{}
	var size, count int   // the bytes in the batch, and the records in the file so far
	var begun, ended bool // whether the format's line and the count's line have been read
	for number := 1; lines.Scan(); number++ {
		text := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(text) == 0 {
			continue
		}
		l, err := readLine(text)
		switch {
		case !begun && l.Format == 0:
			return errors.New("it is not an export of Tickyard's records, in UTF-8")
		case !begun && l.Format != exportFormat:
			return fmt.Errorf("it has format %d, and this release reads format %d; upgrade it", l.Format, exportFormat)
		case !utf8.Valid(text): // Decoding would replace the bytes in silence.
			err = errors.New("it is not UTF-8; if the file is in Latin-1, convert it with iconv -f latin1 -t utf-8")
		case err != nil:
		case ended:
			err = errors.New("it comes after the count, which ends an export")
		case !begun:
			begun = true
		case l.Count != nil:
			ended = true
			if *l.Count != count {
				err = fmt.Errorf("it counts %d records, and there are %d; correct it if you meant to change them", *l.Count, count)
			}
		default:
			batch = append(batch, l.Record)
			size += len(text)
			count++
			err = cmp.Or(l.Check(), validate(validator, text), check(l.Record))
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		if len(batch) == adminapi.MaxRecords || size > maxLine || (ended && len(batch) > 0) {
			if err := take(batch); err != nil {
				return err
			}
			batch, size = batch[:0], 0
		}
	}
	if !ended {
		return cmp.Or(lines.Err(), errors.New("it is cut short, with no count on its last line"))
	}
	return lines.Err()
}

// validate checks a record as the API will. It works on the JSON itself, since decoding would
// turn a missing field into 0.
func validate(v *huma.ModelValidator, record []byte) error {
	var value any
	_ = json.Unmarshal(record, &value) // The record has already been decoded once.
	return cmp.Or(v.Validate(reflect.TypeFor[adminapi.Record](), value)...)
}

// readLine decodes a line, and refuses anything that decoding would drop, such as a misspelt
// field.
func readLine(text []byte) (l exportLine, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&l); err == nil && decoder.InputOffset() < int64(len(text)) {
		err = errors.New("it holds more than one value")
	}
	return l, err
}
