package admin

import (
	"encoding/base64"
	"net/http"

	"github.com/tickyard/tickyard/admin/internal/part"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

// A request reads a list in batches, and stops after maxScanned entries, however few of them
// have passed its filter.
const (
	batchSize  = 500
	maxScanned = 20_000
)

var errCursor = problem(http.StatusBadRequest, "the cursor is not the next of a page of this list")

// A pageEntry is one position in a stored list, with the items that it adds to a page. It has
// none if they were filtered out.
type pageEntry[T any] struct {
	cursor string
	items  []T
}

// paginate fills a page. The function read returns the entries after a cursor in order, and
// none at the end of the list.
func paginate[T any](p part.Paging, read func(after string, limit int) ([]pageEntry[T], error)) (adminapi.Page[T], error) {
	page := adminapi.Page[T]{Items: []T{}}
	cursor, err := base64.RawURLEncoding.DecodeString(p.Cursor)
	if err != nil {
		return page, errCursor
	}
	after := string(cursor)
	for scanned, size := 0, min(p.Limit+1, batchSize); ; size = batchSize {
		batch, err := read(after, size)
		if err != nil || len(batch) == 0 {
			return page, err
		}
		for _, found := range batch {
			if scanned == maxScanned || (len(page.Items) > 0 && len(page.Items)+len(found.items) > p.Limit) {
				page.Next = base64.RawURLEncoding.EncodeToString([]byte(after))
				return page, nil
			}
			page.Items = append(page.Items, found.items...)
			after = found.cursor
			scanned++
		}
	}
}

// entryAt returns the entry at a cursor, which is empty unless the item is wanted.
func entryAt[T any](at string, item T, wanted bool) pageEntry[T] {
	if !wanted {
		return pageEntry[T]{cursor: at}
	}
	return pageEntry[T]{at, []T{item}}
}

// passesFilter reports whether a value passes a filter. Every value passes an empty filter.
func passesFilter(filter, value string) bool { return filter == "" || filter == value }
