// Package web holds the files that a gateway serves to browsers: the lobby,
// the netcode lab and the JavaScript SDK.
package web

import (
	"embed"
	"io/fs"
)

//go:embed index.html lab lobby sdk
var files embed.FS

// Files is the site's root: index.html, lab/, lobby/ and sdk/.
var Files fs.FS = files
