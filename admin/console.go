package admin

import (
	"embed"
	"net/http"
	"path"
)

//go:embed console
var consoleFiles embed.FS

// console serves the console's files. They hold nothing of the cluster, so they need
// no token; the page asks for one.
func console() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cache-Control", "no-cache")
		if path.Ext(r.URL.Path) == ".js" { // The operating system's own table of MIME types can be wrong.
			h.Set("Content-Type", "text/javascript; charset=utf-8")
		}
		if r.URL.Path == "/" {
			http.ServeFileFS(w, r, consoleFiles, "console/index.html")
		} else {
			http.ServeFileFS(w, r, consoleFiles, r.URL.Path)
		}
	})
}
