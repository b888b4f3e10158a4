package edge

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/tickyard/tickyard/internal/files/bundle"
)

// indexPage is the page of the folder that it is in.
const indexPage = "index.html"

// A site serves files that never change, each compressed once. It takes the
// file's name from the route's {file} wildcard.
type site struct {
	assets       map[string]asset
	cacheControl string
}

type asset struct {
	plain   []byte
	gzipped func() []byte
	etag    string
	// contentType is that of the plain file. Package http would otherwise guess it from the gzip.
	contentType string
}

// Browsers insist on these types, and an operating system's own table can have
// them wrong.
var contentTypes = map[string]string{
	".js": "text/javascript; charset=utf-8", ".mjs": "text/javascript; charset=utf-8", ".wasm": "application/wasm",
	".css": "text/css; charset=utf-8", ".html": "text/html; charset=utf-8", ".svg": "image/svg+xml",
	".json": "application/json", ".tmj": "application/json", ".tsj": "application/json", ".tmx": "application/xml",
}

func newSite(files bundle.Files, cacheControl string) *site {
	s := &site{assets: map[string]asset{}, cacheControl: cacheControl}
	for name, content := range files {
		sum := sha256.Sum256(content)
		s.assets[name] = asset{
			plain:       content,
			gzipped:     sync.OnceValue(func() []byte { return compress(content) }),
			etag:        fmt.Sprintf(`W/"%x"`, sum[:12]),
			contentType: cmp.Or(contentTypes[path.Ext(name)], mime.TypeByExtension(path.Ext(name)), http.DetectContentType(content)),
		}
	}
	return s
}

// compress returns content in gzip, or nil if that would save less than a tenth.
func compress(content []byte) []byte {
	var packed bytes.Buffer
	zw, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // The level is valid.
	_, _ = zw.Write(content)                                    // Writing to a buffer cannot fail.
	_ = zw.Close()
	if packed.Len() < len(content)*9/10 {
		return packed.Bytes()
	}
	return nil
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("file")
	if name == "" || strings.HasSuffix(name, "/") {
		name += indexPage
	}
	a, ok := s.assets[name]
	if !ok {
		s.serveMissing(w, r, name)
		return
	}
	h := w.Header()
	h.Set("Cache-Control", s.cacheControl)
	h.Set("ETag", a.etag)
	h.Set("Vary", "Accept-Encoding")
	h.Set("Content-Type", a.contentType)
	content := a.plain
	takesGzip := r.Header.Get("Range") == "" && strings.Contains(r.Header.Get("Accept-Encoding"), "gzip")
	if takesGzip && a.gzipped() != nil {
		h.Set("Content-Encoding", "gzip")
		content = a.gzipped()
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}

// serveMissing redirects a folder's name to the same with a slash, which its page's
// links depend on. The location is relative, since a proxy may have added a prefix.
func (s *site) serveMissing(w http.ResponseWriter, r *http.Request, name string) {
	if _, ok := s.assets[name+"/"+indexPage]; !ok {
		http.NotFound(w, r)
		return
	}
	location := url.URL{Path: path.Base(name) + "/", RawQuery: r.URL.RawQuery}
	w.Header().Set("Location", location.String())
	w.WriteHeader(http.StatusMovedPermanently)
}
