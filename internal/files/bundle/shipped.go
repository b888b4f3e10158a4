package bundle

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
)

// besideProgram returns where a release archive has its bundles.
func besideProgram() string {
	program, _ := os.Executable()
	if target, err := filepath.EvalSymlinks(program); err == nil { // it may be linked to from a folder on PATH
		program = target
	}
	return filepath.Join(filepath.Dir(program), "bundles")
}

func hasGo() bool {
	_, err := exec.LookPath("go")
	return err == nil
}

// shipped returns the game's bundle in dir. Nobody asked for that one, so it must not be
// left over from before an edit.
func shipped(dir string, src Source) (*Bundle, error) {
	dir = filepath.Join(dir, src.Game.Name)
	b, err := load(os.DirFS(dir))
	if err != nil {
		return nil, fmt.Errorf("%s holds no bundle", dir)
	}
	want, err := ReadFiles(src.Web)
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
