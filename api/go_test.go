package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type goPackage struct {
	ImportPath, Name, Dir, Export string
	GoFiles                       []string
}

func (p goPackage) ours() bool { return strings.HasPrefix(p.ImportPath+"/", module+"/") }

// sources returns the text of the package's files.
func (p goPackage) sources(t *testing.T) string {
	var text strings.Builder
	for _, file := range p.GoFiles {
		text.WriteString(read(t, filepath.Join(p.Dir, file)))
	}
	return text.String()
}

func goList(t *testing.T, args ...string) (all []goPackage) {
	var complaint bytes.Buffer
	cmd := exec.Command("go", append([]string{"list", "-json=ImportPath,Name,Dir,Export,GoFiles"}, args...)...)
	cmd.Dir, cmd.Stderr = root, &complaint
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("go list: %v\n%s", err, &complaint)
	}
	for d := json.NewDecoder(bytes.NewReader(output)); d.More(); {
		var p goPackage
		check(t, d.Decode(&p))
		all = append(all, p)
	}
	return all
}

// watchTree looks at every folder and Go file, because go test keeps a passing
// result until something changes that the test's own process has looked at.
func watchTree(t *testing.T) {
	check(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == root:
		case entry.IsDir() && (entry.Name() == "node_modules" || strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case strings.HasSuffix(path, ".go"):
			_, err = os.Stat(path)
		}
		return err
	}))
}

// listGo lists the exported names of the promised packages.
func listGo(t *testing.T) (lines []string) {
	watchTree(t)
	var public []string
	for _, p := range goList(t, "./...") {
		path := strings.Split(strings.TrimPrefix(p.ImportPath, module+"/"), "/")
		if (p.ImportPath == module || path[0] == "pkg") && !slices.Contains(path, "internal") {
			public = append(public, p.ImportPath)
		}
	}
	exports := map[string]string{}
	for _, p := range goList(t, append([]string{"-export", "-deps"}, public...)...) {
		exports[p.ImportPath] = p.Export
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	for _, path := range public {
		pkg, err := compiled.Import(path)
		check(t, err)
		for _, line := range declarations(pkg) {
			lines = append(lines, shortPath(pkg)+": "+line)
		}
	}
	return lines
}

func shortPath(pkg *types.Package) string {
	if pkg.Path() == module {
		return pkg.Name()
	}
	return strings.TrimPrefix(pkg.Path(), module+"/")
}

func declarations(pkg *types.Package) []string {
	// An internal type keeps its path, so that it stands out in a signature.
	qualify := func(other *types.Package) string {
		switch {
		case other == pkg:
			return ""
		case strings.Contains(other.Path(), "/internal/"):
			return shortPath(other)
		}
		return other.Name()
	}
	lines := []string{"package " + pkg.Name()}
	for _, name := range pkg.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		switch o := pkg.Scope().Lookup(name).(type) {
		case *types.Const:
			lines = append(lines, types.ObjectString(o, qualify)+" = "+o.Val().ExactString())
		case *types.TypeName:
			lines = append(lines, typeDeclarations(o, qualify)...)
		default:
			lines = append(lines, types.ObjectString(o, qualify))
		}
	}
	return lines
}

// typeDeclarations gives a type one line, and each exported field and method another.
func typeDeclarations(o *types.TypeName, qualify types.Qualifier) (lines []string) {
	spell := func(t types.Type) string { return types.TypeString(t, qualify) }
	member := func(format string, args ...any) {
		lines = append(lines, "type "+o.Name()+", "+fmt.Sprintf(format, args...))
	}
	kind := spell(o.Type().Underlying())
	switch under := o.Type().Underlying().(type) {
	case *types.Struct:
		kind = "struct"
		for i := range under.NumFields() {
			if f := under.Field(i); f.Exported() && f.Embedded() {
				member("embedded %s", spell(f.Type()))
			} else if f.Exported() {
				member("field %s", strings.TrimSpace(f.Name()+" "+spell(f.Type())+" "+under.Tag(i)))
			}
		}
	case *types.Interface:
		if under.IsMethodSet() {
			kind = "interface"
		}
		if slices.ContainsFunc(slices.Collect(under.Methods()), func(m *types.Func) bool { return !m.Exported() }) {
			kind += ", sealed"
		}
	}
	if alias, ok := o.Type().(*types.Alias); ok {
		kind = "= " + spell(alias.Rhs())
	}
	onValue := types.NewMethodSet(o.Type())
	for _, m := range slices.Concat(slices.Collect(onValue.Methods()), slices.Collect(types.NewMethodSet(types.NewPointer(o.Type())).Methods())) {
		if f := m.Obj(); f.Exported() {
			what := "method"
			if onValue.Lookup(f.Pkg(), f.Name()) == nil {
				what = "pointer method"
			}
			member("%s %s%s", what, f.Name(), strings.TrimPrefix(spell(m.Type()), "func"))
		}
	}
	return append(lines, "type "+spell(o.Type())+" "+kind)
}
