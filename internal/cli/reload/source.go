package reload

import (
	"cmp"
	"go/build"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// maxFiles bounds what one look at the source costs.
const maxFiles = 10_000

// A Source is the module that a program is built from.
type Source struct {
	root, module string
	program      string   // the main package
	flags        []string // of go build
}

// FindSource returns this program's source, if the working directory is within it and
// there is a go command to build it with.
func FindSource() (Source, bool) {
	info, known := debug.ReadBuildInfo()
	dir, err := os.Getwd()
	if _, noGo := exec.LookPath("go"); !known || err != nil || noGo != nil {
		return Source{}, false
	}
	return sourceAround(dir, info)
}

func sourceAround(dir string, info *debug.BuildInfo) (Source, bool) {
	text, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil && dir != filepath.Dir(dir) {
		return sourceAround(filepath.Dir(dir), info)
	}
	s := Source{root: dir, module: modfile.ModulePath(text), program: info.Path}
	for _, setting := range info.Settings {
		if slices.Contains([]string{"-tags", "-race", "-trimpath", "-gcflags", "-ldflags"}, setting.Key) {
			s.flags = append(s.flags, setting.Key+"="+setting.Value)
		}
	}
	return s, s.module != "" && s.module == info.Main.Path
}

// patterns returns globs for the files of the module that the program is made of. The
// rest, such as a log that dev itself writes there, must not cause a build.
func (s Source) patterns() []string {
	patterns, packages := []string{"go.mod", "go.sum"}, []string{s.program}
	for i := 0; i < len(packages); i++ {
		dir := path.Clean("./" + strings.TrimPrefix(packages[i], s.module))
		found, _ := build.ImportDir(filepath.Join(s.root, dir), 0) // one that is broken or missing is watched all the more
		for _, pattern := range append(found.EmbedPatterns, "*.go") {
			patterns = append(patterns, path.Join(dir, strings.TrimPrefix(pattern, "all:")))
		}
		for _, imported := range found.Imports {
			if strings.HasPrefix(imported+"/", s.module+"/") && !slices.Contains(packages, imported) {
				packages = append(packages, imported)
			}
		}
	}
	return patterns
}

// stamps tell one version of each file from another, by its size and its time.
type stamps map[string][2]int64

func (s Source) stamp(patterns []string) stamps {
	files, found := os.DirFS(s.root), stamps{}
	for _, pattern := range patterns {
		matches, _ := fs.Glob(files, pattern) // the compiler reports a bad one
		for _, match := range matches {
			_ = fs.WalkDir(files, match, func(name string, entry fs.DirEntry, err error) error {
				if len(found) >= maxFiles {
					return fs.SkipAll
				}
				if err != nil || entry.IsDir() || irrelevant(name) {
					return nil // a file that has just gone is missing from the stamps, which is right
				}
				if info, err := entry.Info(); err == nil {
					found[name] = [2]int64{info.Size(), info.ModTime().UnixNano()}
				}
				return nil
			})
		}
	}
	return found
}

// irrelevant files are tests, and those that editors keep beside the real ones.
func irrelevant(name string) bool {
	return strings.Contains("/"+name, "/.") || strings.HasSuffix(name, "~") || strings.HasSuffix(name, "#") || strings.HasSuffix(name, "_test.go")
}

// changeSince names a file that was edited, added or removed, or returns "".
func (now stamps) changeSince(before stamps) string {
	if maps.Equal(now, before) {
		return ""
	}
	names := slices.Concat(slices.Sorted(maps.Keys(now)), slices.Sorted(maps.Keys(before)))
	return names[slices.IndexFunc(names, func(name string) bool { return now[name] != before[name] })]
}

// A watch reports edits to a source.
type watch struct {
	source       Source
	patterns     []string
	taken, heard stamps // at the last edit that was reported, and at the last look
	owed         string // a file that stale saw change, even if it has changed back
}

func newWatch(s Source) *watch {
	w := &watch{source: s}
	w.take()
	return w
}

func (w *watch) take() {
	w.patterns = w.source.patterns() // an edit may have brought imports or embedded files
	w.taken = w.source.stamp(w.patterns)
	w.heard, w.owed = w.taken, ""
}

// edited names a file that has changed since it last named one. It waits for two looks
// that agree, so that a save of several files makes one build.
func (w *watch) edited() string {
	now, before := w.source.stamp(w.patterns), w.heard
	w.heard = now
	name := cmp.Or(now.changeSince(w.taken), w.owed)
	if name == "" || !maps.Equal(now, before) {
		return ""
	}
	w.take()
	return name
}

// stale reports whether edited will have more to say.
func (w *watch) stale() bool {
	w.owed = w.source.stamp(w.patterns).changeSince(w.taken)
	return w.owed != ""
}
