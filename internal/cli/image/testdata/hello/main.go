// Command hello stands in for both of an image's programs.
package main

import "os"

func main() {
	dir := os.Args[2] + "/game"
	if os.MkdirAll(dir, 0o755) != nil || os.WriteFile(dir+"/game.wasm", []byte("wasm"), 0o644) != nil {
		os.Exit(1)
	}
}
