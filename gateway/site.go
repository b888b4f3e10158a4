package gateway

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/tickyard/tickyard/internal/bundle"
)

// A site serves files that never change, each compressed once. It takes the
// file's name from the route's {file} wildcard.
type site struct {
	assets       map[string]asset
	cacheControl string
}

type asset struct {
	plain, gzipped []byte // gzipped is nil if it would gain little
	etag           string
}

// Browsers insist on these types, and an operating system's own table can have
// them wrong.
var contentTypes = map[string]string{
	".js": "text/javascript; charset=utf-8", ".mjs": "text/javascript; charset=utf-8", ".wasm": "application/wasm",
	".css": "text/css; charset=utf-8", ".html": "text/html; charset=utf-8", ".svg": "image/svg+xml",
}

func newSite(files bundle.Files, cacheControl string) *site {
	s := &site{map[string]asset{}, cacheControl}
	for name, content := range files {
		sum := sha256.Sum256(content)
		a := asset{plain: content, etag: fmt.Sprintf(`W/"%x"`, sum[:12])}
		var packed bytes.Buffer
		zw, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // the level is valid
		_, _ = zw.Write(content) // a buffer does not fail
		if _ = zw.Close(); packed.Len() < len(content)*9/10 {
			a.gzipped = packed.Bytes()
		}
		s.assets[name] = a
	}
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := cmp.Or(r.PathValue("file"), "index.html")
	a, ok := s.assets[name]
	if !ok {
		http.NotFound(w, r)
		return
	}
	h, content := w.Header(), a.plain
	h.Set("Cache-Control", s.cacheControl)
	h.Set("ETag", a.etag)
	h.Set("Vary", "Accept-Encoding")
	if t, ok := contentTypes[path.Ext(name)]; ok {
		h.Set("Content-Type", t)
	}
	if a.gzipped != nil && r.Header.Get("Range") == "" && strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		h.Set("Content-Encoding", "gzip")
		content = a.gzipped
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}
