package bundle

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
)

// shippedDir returns where a release archive has its bundles.
func shippedDir() string {
	program, _ := os.Executable()
	// The program may be a link from a folder on PATH.
	if target, err := filepath.EvalSymlinks(program); err == nil {
		program = target
	}
	return filepath.Join(filepath.Dir(program), "bundles")
}

func hasGo() bool {
	_, err := exec.LookPath("go")
	return err == nil
}

// readShipped returns the game's bundle in dir. The user did not ask for that bundle, so it is
// refused unless it matches this program, and cannot be left over from before an edit.
func readShipped(dir string, src Source) (*Bundle, error) {
	dir = filepath.Join(dir, src.Game.Name)
	b, err := load(os.DirFS(dir))
	if err != nil {
		return nil, fmt.Errorf("%s holds no bundle", dir)
	}
	want, err := pageFiles(src)
	if err != nil {
		return nil, err
	}
	for _, name := range []string{manifestFile, wasmFile, labFile} {
		want[name] = b.Files[name]
	}
	// Without Source, an edit to the rules does not show in the build id.
	if b.Build != src.Game.Build || !maps.EqualFunc(b.Files, want, bytes.Equal) || (src.Game.Source == nil && hasGo()) {
		return nil, fmt.Errorf("%s is another program's", dir)
	}
	return b, nil
}
