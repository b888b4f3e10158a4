// Package web holds the files that a gateway serves to browsers: the lobby,
// the netcode lab, the replay page and the JavaScript SDK.
package web

import (
	"embed"
	"io/fs"
)

//go:embed index.html lab lobby replay sdk/*.js
var files embed.FS

// Files is the site's root: index.html, lab/, lobby/, replay/ and the modules of sdk/.
// index.html is a template, which package website fills in.
var Files fs.FS = files

// RegionModules are those that the SDK imports only in a game with regions.
var RegionModules = []string{
	"sdk/detour.js", "sdk/failover.js", "sdk/lastvisit.js", "sdk/latency.js", "sdk/regionalhttp.js", "sdk/regions.js", "sdk/router.js",
}
