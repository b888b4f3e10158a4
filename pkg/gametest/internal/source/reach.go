package source

import (
	"go/ast"
	"go/types"
	"iter"
	"maps"
	"slices"
)

// A region is some code, with every function that it mentions.
type region struct {
	nodes     []ast.Node
	variables []*types.Var // the package variables that it mentions
}

func (p *program) reach(roots ...ast.Node) *region {
	r := &region{}
	p.extend(r, roots...)
	return r
}

func (p *program) extend(r *region, roots ...ast.Node) {
	for _, root := range roots {
		if slices.Contains(r.nodes, root) {
			continue
		}
		r.nodes = append(r.nodes, root)
		for node := range p.walk(root) {
			if v := p.packageVariable(node); v != nil && !p.waived(node.Pos()) && !slices.Contains(r.variables, v) {
				r.variables = append(r.variables, v)
			}
			for _, f := range p.mentioned(node) {
				p.extend(r, p.functions[f])
			}
		}
	}
}

// mentioned returns the program's functions that a node may lead to. A waived
// line leads nowhere, which is how to waive a call into another module.
func (p *program) mentioned(node ast.Node) (all []*types.Func) {
	switch node := node.(type) {
	case *ast.Ident:
		all = p.bodies(p.Uses[node])
	case *ast.CallExpr:
		// Code that is not read, such as sort.Sort, may call its arguments' methods.
		if f, ok := p.callee(node).(*types.Func); ok && p.functions[f.Origin()] == nil {
			for parameter := range f.Signature().Params().Variables() {
				if wanted, ok := parameter.Type().Underlying().(*types.Interface); ok {
					for method := range wanted.Methods() {
						all = append(all, p.bodies(method)...)
					}
				}
			}
		}
	}
	if all != nil && p.waived(node.Pos()) {
		return nil
	}
	return all
}

// bodies returns the program's functions that an object stands for: itself, or
// for a method of an interface, all with that name and as many parameters.
func (p *program) bodies(o types.Object) []*types.Func {
	f, ok := o.(*types.Func)
	if !ok {
		return nil
	}
	if p.functions[f.Origin()] != nil {
		return []*types.Func{f.Origin()}
	}
	if receiver := f.Signature().Recv(); receiver == nil || !types.IsInterface(receiver.Type()) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.methods[f.Name()]), func(m *types.Func) bool {
		return m.Signature().Params().Len() != f.Signature().Params().Len()
	})
}

// follow returns the code that runs when the roots do, and the code that ran at
// initialisation to set the variables it uses.
func (p *program) follow(roots []ast.Node) (running, setup *region) {
	running, setup = p.reach(roots...), &region{}
	setters := map[*types.Var][]ast.Node{}
	for v, initialiser := range p.initialisers {
		setters[v] = []ast.Node{initialiser}
	}
	for _, start := range p.initialisation() {
		for _, w := range p.writes(p.reach(start)) {
			setters[w.variable] = append(setters[w.variable], start)
		}
	}
	for more := true; more; {
		more = false
		for _, v := range slices.Concat(running.variables, setup.variables) {
			if setters[v] == nil {
				continue
			}
			p.extend(setup, setters[v]...)
			if containsType(v.Type(), isFunction) {
				p.extend(running, p.functionValues(p.reach(setters[v]...))...)
			}
			more, setters[v] = true, nil
		}
	}
	return running, setup
}

func (p *program) initialisation() []ast.Node {
	return slices.AppendSeq(slices.Clone(p.inits), maps.Values(p.initialisers))
}

// functionValues returns the functions that a region may keep for later, rather
// than call.
func (p *program) functionValues(r *region) (values []ast.Node) {
	called := map[ast.Node]bool{}
	for node := range p.walk(r.nodes...) {
		switch node := node.(type) {
		case *ast.CallExpr:
			called[name(node.Fun)] = true
		case *ast.FuncLit:
			if !called[node] {
				values = append(values, node)
			}
		case *ast.Ident:
			if !called[node] && p.mentioned(node) != nil {
				values = append(values, node)
			}
		}
	}
	return values
}

// exportedEntryPoints returns the exported functions that initialisation does not reach,
// which the server's main could call at any time.
func (p *program) exportedEntryPoints() (all []ast.Node) {
	early := p.reach(p.initialisation()...)
	for f, decl := range p.functions {
		if f.Exported() && !slices.Contains(early.nodes, ast.Node(decl)) {
			all = append(all, decl)
		}
	}
	return all
}

// walk yields every node beneath the roots, parents first. It leaves out
// constants, which the compiler works out exactly, and a Spec's functions, which
// do not run where the Spec is made.
func (p *program) walk(roots ...ast.Node) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		more := true
		for _, root := range roots {
			ast.Inspect(root, func(node ast.Node) bool {
				e, _ := node.(ast.Expr)
				if !more || node == nil || p.Types[e].Value != nil || (p.specFields[node] && node != root) {
					return false
				}
				more = yield(node)
				return more
			})
		}
	}
}
