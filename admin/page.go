package admin

import (
	"encoding/base64"
	"net/http"

	"github.com/tickyard/tickyard/admin/internal/part"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

// A request reads a list in batches, and only so far, however little passes its filter.
const (
	batchSize  = 500
	maxScanned = 20_000
)

var errCursor = problem(http.StatusBadRequest, "the cursor is not the next of a page of this list")

// placed is what is wanted of one place in a list, which may be nothing.
type placed[T any] struct {
	place string
	items []T
}

// collect fills a page. read returns, in order, the places after one, and none at the end.
func collect[T any](p part.Paging, read func(after string, limit int) ([]placed[T], error)) (adminapi.Page[T], error) {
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
			page.Items, after, scanned = append(page.Items, found.items...), found.place, scanned+1
		}
	}
}

// place returns an item at its place, or only the place if it is not wanted.
func place[T any](at string, item T, wanted bool) placed[T] {
	if !wanted {
		return placed[T]{place: at}
	}
	return placed[T]{at, []T{item}}
}

// fits reports whether a value passes a filter. An empty one passes all.
func fits(filter, value string) bool { return filter == "" || filter == value }
