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

// maxFiles bounds the cost of one poll of the source.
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
		// A package that is broken or missing must be watched too, so the error is ignored.
		found, _ := build.ImportDir(filepath.Join(s.root, dir), 0)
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
		matches, _ := fs.Glob(files, pattern) // The compiler reports a bad pattern.
		for _, match := range matches {
			_ = fs.WalkDir(files, match, func(name string, entry fs.DirEntry, err error) error {
				if len(found) >= maxFiles {
					return fs.SkipAll
				}
				if err != nil || entry.IsDir() || irrelevant(name) {
					return nil // A file that has just been removed is rightly left out of the stamps.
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

// A watcher reports edits to a source.
type watcher struct {
	source           Source
	patterns         []string
	reported, polled stamps // the files as of the last reported edit, and as of the last poll
	changedInBuild   string // a file that stale saw change, even if it has since changed back
}

func newWatcher(s Source) *watcher {
	w := &watcher{source: s}
	w.reset()
	return w
}

func (w *watcher) reset() {
	w.patterns = w.source.patterns() // An edit may have added imports or embedded files.
	w.reported = w.source.stamp(w.patterns)
	w.polled, w.changedInBuild = w.reported, ""
}

// edited returns the name of a file that has changed since the last reported edit, or "". It
// waits for two polls that agree, so that saving several files causes one build.
func (w *watcher) edited() string {
	now, before := w.source.stamp(w.patterns), w.polled
	w.polled = now
	name := cmp.Or(now.changeSince(w.reported), w.changedInBuild)
	if name == "" || !maps.Equal(now, before) {
		return ""
	}
	w.reset()
	return name
}

// stale reports whether the source has changed again since the last reported edit.
func (w *watcher) stale() bool {
	w.changedInBuild = w.source.stamp(w.patterns).changeSince(w.reported)
	return w.changedInBuild != ""
}
