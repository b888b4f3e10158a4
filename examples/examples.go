// Package examples embeds the sample configuration, so that the stock binary's
// defaults and the file that people copy are one text.
package examples

import _ "embed"

// Config is tickyard.yaml.
//
//go:embed tickyard.yaml
var Config string
