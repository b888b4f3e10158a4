// Package source reads a game's Go code, and finds the lines that could make two machines
// simulate differently. Some of those faults cannot show in any run on one machine.
//
// It checks only what Init and Step can reach, and the code that gives their
// package variables a first value. The engine and the standard library are not
// read: they are known by name.
package source

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// A Fault is a line of source, and what is wrong with it.
type Fault struct {
	File    string
	Line    int
	Problem string
}

// A Report is what was found in a game's source.
type Report struct {
	Faults []Fault
	// Files are those that the rules package and the packages beneath it compile or embed, by
	// their paths from its folder.
	Files []string
}

// Check reads the game with a name, whose Spec is in the package with an import
// path. It runs the go command in the working directory.
func Check(path, name string) (Report, error) {
	p, err := load(path)
	if err != nil {
		return Report{}, err
	}
	hooks := p.hooks(name)
	if hooks["Step"] == nil {
		return Report{}, fmt.Errorf("%s has no game.Spec with a Step for %q outside its tests; define the game in the package that declares its state", path, name)
	}
	rules, setup := p.follow(slices.Concat(hooks["Init"], hooks["Step"]))
	p.findImpurities(slices.Concat(rules.nodes, setup.nodes))

	// What the rules read may be written from anywhere: a bot, or a setter that
	// the server's main calls and a browser does not.
	running, _ := p.follow(slices.Concat(hooks["Init"], hooks["Step"], hooks["Bot"], hooks["Show"], hooks["Standing"], p.exportedEntryPoints()))
	for _, w := range p.writes(running) {
		if slices.Contains(rules.variables, w.variable) && !p.waived(w.variable.Pos()) {
			p.fault(w.at, "writes the package variable %s, which a rollback does not undo and a browser does not share; keep it in the state, or set it only at initialisation", w.variable.Name())
		}
	}
	slices.SortFunc(p.faults, func(a, b Fault) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Problem, b.Problem))
	})
	return Report{slices.Compact(p.faults), p.files}, nil
}

func (p *program) fault(at token.Pos, format string, args ...any) {
	if !p.waived(at) {
		l := p.line(at)
		p.faults = append(p.faults, Fault{l.file, l.number, fmt.Sprintf(format, args...)})
	}
}

// hooks returns what the rules package assigns to each field of a game's Spec. It ignores a
// Spec whose Name is a constant that names another game.
func (p *program) hooks(name string) map[string][]ast.Node {
	hooks := map[string][]ast.Node{}
	for _, file := range p.rules {
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.CompositeLit:
				if !isSpec(p.TypeOf(node)) {
					continue
				}
				fields := map[string]ast.Expr{}
				for field, value := range p.fields(node) {
					fields[field.Name()] = value
				}
				given := p.Types[fields["Name"]].Value
				for field, value := range fields {
					p.specFields[value] = true
					if given == nil || constant.StringVal(given) == name {
						hooks[field] = append(hooks[field], value)
					}
				}
			case *ast.AssignStmt:
				for i, target := range node.Lhs {
					if field, ok := target.(*ast.SelectorExpr); ok && isSpec(p.TypeOf(field.X)) {
						value := node.Rhs[min(i, len(node.Rhs)-1)]
						p.specFields[value] = true
						hooks[field.Sel.Name] = append(hooks[field.Sel.Name], value)
					}
				}
			}
		}
	}
	return hooks
}

func isSpec(t types.Type) bool {
	named, ok := types.Unalias(pointee(t)).(*types.Named)
	return ok && named.Obj().Name() == "Spec" && named.Obj().Pkg().Path() == gamePackage
}

// pointee returns what t points to, or t if it is not a pointer.
func pointee(t types.Type) types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}
