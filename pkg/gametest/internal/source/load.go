package source

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const (
	enginePrefix = "github.com/tickyard/tickyard/pkg/"
	gamePackage  = enginePrefix + "game"
	levelPackage = enginePrefix + "level"
	waiver       = "//gametest:allow"
)

// A program is a rules package and all that it imports, but for the engine and
// the standard library.
type program struct {
	types.Info
	positions  *token.FileSet
	rules      []*ast.File
	waivers    map[line]bool
	specFields map[ast.Node]bool // the expressions that are assigned to any Spec's fields
	faults     []Fault
	files      []string // the paths, from the rules' folder, of all that is compiled or embedded there

	functions    map[*types.Func]*ast.FuncDecl
	methods      map[string][]*types.Func // by name
	initialisers map[*types.Var]ast.Node
	inits        []ast.Node
}

type line struct {
	file   string
	number int
}

// A listedPackage is what go list says of a package.
type listedPackage struct {
	ImportPath, Dir, Export string
	Standard                bool
	GoFiles, CgoFiles, Deps []string
	EmbedFiles              []string
}

// list returns a package's dependencies, each after its own, and then the package.
func list(path string) ([]listedPackage, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("go", "list", "-deps", "-export", "-json=ImportPath,Dir,Export,Standard,GoFiles,CgoFiles,Deps,EmbedFiles", "--", path)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go list %s: %w; run the test with go test, in the game's module\n%s", path, err, &stderr)
	}
	var all []listedPackage
	for d := json.NewDecoder(bytes.NewReader(output)); d.More(); {
		var l listedPackage
		if err := d.Decode(&l); err != nil {
			return nil, fmt.Errorf("reading what go list says of %s: %w", path, err)
		}
		all = append(all, l)
	}
	return all, nil
}

// A sourceImporter has the packages that were read from source, and gets the others
// from the compiler's output.
type sourceImporter struct {
	read     map[string]*types.Package
	compiled types.Importer
}

func (l sourceImporter) Import(path string) (*types.Package, error) {
	if p := l.read[path]; p != nil {
		return p, nil
	}
	return l.compiled.Import(path)
}

func load(path string) (*program, error) {
	listings, err := list(path)
	if err != nil {
		return nil, err
	}
	p := &program{
		Info: types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
			Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		},
		positions: token.NewFileSet(), waivers: map[line]bool{}, specFields: map[ast.Node]bool{},
		functions: map[*types.Func]*ast.FuncDecl{}, methods: map[string][]*types.Func{}, initialisers: map[*types.Var]ast.Node{},
	}
	byPath := map[string]listedPackage{}
	for _, l := range listings {
		byPath[l.ImportPath] = l
	}
	lib := sourceImporter{map[string]*types.Package{}, importer.ForCompiler(p.positions, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(byPath[path].Export)
	})}
	engine := slices.Concat(byPath[gamePackage].Deps, byPath[levelPackage].Deps, []string{gamePackage, levelPackage})
	for _, l := range listings {
		if l.Standard || slices.Contains(engine, l.ImportPath) {
			continue
		}
		if folder, within := strings.CutPrefix(l.ImportPath+"/", path+"/"); within {
			for _, name := range slices.Concat(l.GoFiles, l.EmbedFiles) {
				p.files = append(p.files, folder+name)
			}
		}
		if len(l.CgoFiles) > 0 {
			return nil, fmt.Errorf("%s uses cgo, which cannot run in a browser; do not import it from the rules", l.ImportPath)
		}
		// The rules package is listed last, so p.rules ends up as its files.
		if p.rules, err = p.parse(l); err != nil {
			return nil, err
		}
		config := types.Config{Importer: lib}
		if lib.read[l.ImportPath], err = config.Check(l.ImportPath, p.positions, p.rules, &p.Info); err != nil {
			return nil, err
		}
		for _, file := range p.rules {
			p.index(file)
		}
	}
	return p, nil
}

func (p *program) parse(l listedPackage) (files []*ast.File, err error) {
	for _, name := range l.GoFiles {
		name = filepath.Join(l.Dir, name)
		text, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(p.positions, name, text, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		p.noteWaivers(file, text)
		files = append(files, file)
	}
	return files, nil
}

func (p *program) noteWaivers(file *ast.File, text []byte) {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			words := strings.Fields(comment.Text)
			if words[0] != waiver {
				continue
			}
			if len(words) == 1 {
				p.fault(comment.Pos(), "has a waiver with no reason; say after %s why the line is safe", waiver)
				continue
			}
			l, at := p.line(comment.Pos()), p.positions.PositionFor(comment.Pos(), false)
			if before := text[at.Offset-at.Column+1 : at.Offset]; len(bytes.TrimSpace(before)) == 0 {
				l.number++
			}
			p.waivers[l] = true
		}
	}
}

func (p *program) line(pos token.Pos) line {
	at := p.positions.Position(pos)
	return line{at.Filename, at.Line}
}

func (p *program) waived(pos token.Pos) bool { return p.waivers[p.line(pos)] }

// index notes where a file's functions and variables are declared.
func (p *program) index(file *ast.File) {
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			f := p.Defs[decl.Name].(*types.Func)
			p.functions[f] = decl
			if decl.Recv != nil {
				p.methods[f.Name()] = append(p.methods[f.Name()], f)
			} else if f.Name() == "init" {
				p.inits = append(p.inits, decl)
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				if values, ok := spec.(*ast.ValueSpec); ok && decl.Tok == token.VAR && len(values.Values) > 0 {
					for i, name := range values.Names {
						p.initialisers[p.Defs[name].(*types.Var)] = values.Values[min(i, len(values.Values)-1)]
					}
				}
			}
		}
	}
}
