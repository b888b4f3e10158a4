package reload

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"
)

func write(t *testing.T, root, name, text string) {
	t.Helper()
	path := filepath.Join(root, name)
	if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(text), 0o644) != nil {
		t.Fatal("cannot write", path)
	}
}

func TestOnlyAProgramsOwnModuleIsItsSource(t *testing.T) {
	root := t.TempDir()
	write(t, root, "go.mod", "module example.com/game\n")
	write(t, root, "tools/go.mod", "module example.com/tools\n")
	info := &debug.BuildInfo{Main: debug.Module{Path: "example.com/game"}, Settings: []debug.BuildSetting{{Key: "-tags", Value: "cheats"}, {Key: "GOOS", Value: "linux"}}}
	if s, ok := sourceAround(filepath.Join(root, "web"), info); !ok || s.root != root || !slices.Equal(s.flags, []string{"-tags=cheats"}) {
		t.Errorf("within it: %+v, %v", s, ok)
	}
	for _, dir := range []string{filepath.Join(root, "tools"), filepath.Dir(root)} {
		if _, ok := sourceAround(dir, info); ok {
			t.Errorf("%s passed for it", dir)
		}
	}
}

func TestAWatchNamesEditsToWhatTheProgramIsMadeOf(t *testing.T) {
	root := filepath.Join(t.TempDir(), "[odd]")
	write(t, root, "cmd/game/main.go", "package main\nimport (\n_ \"embed\"\n_ \"example.com/game/rules\"\n)\n//go:embed all:web queues.yaml\nvar files embed.FS\n")
	write(t, root, "cmd/game/web/game.js", "")
	write(t, root, "rules/rules.go", "package rules\n")
	w := newWatcher(Source{root: root, module: "example.com/game", program: "example.com/game/cmd/game"})
	expect := func(want string) {
		t.Helper()
		if first, second, third := w.edited(), w.edited(), w.edited(); first != "" || second != want || third != "" {
			t.Errorf("three polls gave %q, %q and %q; want %q from the second", first, second, third, want)
		}
	}
	for _, name := range []string{"stats.jsonl", "cmd/game/report.html", "rules/rules_test.go", "cmd/game/web/.game.js.swp", "cmd/game/web/game.js~", "unused/unused.go"} {
		write(t, root, name, "x")
		expect("")
	}
	for _, edit := range [][2]string{
		{"cmd/game/web/art/new.png", "x"},
		{"cmd/game/queues.yaml", "x"},
		{"go.mod", "x"},
		{"rules/rules.go", "it does not parse"},
		{"rules/rules.go", "package rules\nimport _ \"example.com/game/later\"\n"},
		{"later/later.go", "package later\n"},
	} {
		write(t, root, edit[0], edit[1])
		expect(edit[0])
	}

	// A build that such a file made stale is thrown away, so another must follow.
	write(t, root, "rules/brief.go", "")
	if !w.stale() || os.Remove(filepath.Join(root, "rules/brief.go")) != nil || w.edited() != "rules/brief.go" {
		t.Error("a file that came and went during a build was forgotten")
	}
	if err := os.Remove(filepath.Join(root, "later/later.go")); err != nil {
		t.Fatal(err)
	}
	expect("later/later.go")
}
