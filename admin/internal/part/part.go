// Package part has what several of the admin API's requests embed. They are here
// because huma fills in only exported types.
package part

import (
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
)

// Named says what a request is about.
type Named struct {
	ID string `path:"id" maxLength:"256"`
}

// Resolve is called by huma to check the id. A stored record could not hold one that is not
// UTF-8.
func (n *Named) Resolve(huma.Context) []error {
	if !utf8.ValidString(n.ID) {
		return []error{&huma.ErrorDetail{Location: "path.id", Message: "expected UTF-8"}}
	}
	return nil
}

// Paging asks for a page.
type Paging struct {
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"1000" doc:"The most items to return."`
	Cursor string `query:"cursor" maxLength:"1024" doc:"The last page's next."`
}

// RoomFilter chooses rooms.
type RoomFilter struct {
	Queue string `query:"queue"`
	Game  string `query:"game"`
	Pod   string `query:"pod"`
}
