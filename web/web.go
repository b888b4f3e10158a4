// Package web holds the files that a gateway serves to browsers: the lobby and
// the JavaScript SDK.
package web

import (
	"embed"
	"io/fs"
)

//go:embed index.html lobby sdk
var files embed.FS

// Files is the site's root: index.html, lobby/ and sdk/.
var Files fs.FS = files
