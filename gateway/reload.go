package gateway

import (
	"bytes"
	"net/http"
	"path"

	"github.com/tickyard/tickyard/internal/files/bundle"
)

// reloadPath is under /v1/ so that other sites' pages cannot read a compiler's errors.
const reloadPath = "/v1/dev/"

// offerReload changes nothing without a reloader, which only dev has.
func offerReload(mux *http.ServeMux, pages bundle.Files, reloader Reloader) {
	if reloader == nil {
		return
	}
	mux.Handle("GET "+reloadPath+"{file}", reloader)
	for name, text := range pages {
		if path.Base(name) == index {
			pages[name] = bytes.Replace(text, []byte("</head>"), []byte(reloader.Head(reloadPath)+"</head>"), 1)
		}
	}
}
