package source

import (
	"go/ast"
	"go/types"
	"iter"
)

// name strips a package, a receiver and type arguments from a function's name.
func name(e ast.Expr) ast.Expr {
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		return e.Sel
	case *ast.IndexExpr:
		return name(e.X)
	case *ast.IndexListExpr:
		return name(e.X)
	default:
		return e
	}
}

// callee returns what a call names, or nil.
func (p *program) callee(call *ast.CallExpr) types.Object {
	id, _ := name(call.Fun).(*ast.Ident)
	return p.Uses[id]
}

// packageVariable returns the one that a node names, or nil.
func (p *program) packageVariable(node ast.Node) *types.Var {
	id, _ := node.(*ast.Ident)
	if v, ok := p.Uses[id].(*types.Var); ok && v.Pkg() != nil && v.Parent() == v.Pkg().Scope() {
		return v
	}
	return nil
}

// fields yields the fields that a literal sets, if it is a struct's.
func (p *program) fields(literal *ast.CompositeLit) iter.Seq2[*types.Var, ast.Expr] {
	return func(yield func(*types.Var, ast.Expr) bool) {
		s, ok := pointee(p.TypeOf(literal)).Underlying().(*types.Struct)
		for i := 0; ok && i < len(literal.Elts); i++ {
			field, value := s.Field(i), literal.Elts[i]
			if pair, keyed := value.(*ast.KeyValueExpr); keyed {
				field, value = p.Uses[pair.Key.(*ast.Ident)].(*types.Var), pair.Value
			}
			ok = yield(field, value)
		}
	}
}

// is reports whether the type of e is a T underneath.
func is[T types.Type](p *program, e ast.Expr) bool {
	t := p.TypeOf(e)
	if t == nil {
		return false
	}
	_, ok := t.Underlying().(T)
	return ok
}

// containsType reports whether a value of type t is, has or points to one that matches.
func containsType(t types.Type, matches func(underlying types.Type) bool) bool {
	seen := map[types.Type]bool{}
	var search func(types.Type) bool
	search = func(t types.Type) bool {
		if t == nil || seen[t] {
			return false
		}
		seen[t] = true
		if matches(t.Underlying()) {
			return true
		}
		switch t := t.Underlying().(type) {
		case interface{ Elem() types.Type }:
			return search(t.Elem())
		case *types.Struct:
			for field := range t.Fields() {
				if search(field.Type()) {
					return true
				}
			}
		}
		return false
	}
	return search(t)
}

func isFunction(t types.Type) bool {
	_, ok := t.(*types.Signature)
	return ok
}

func isReference(t types.Type) bool {
	switch t.(type) {
	case *types.Pointer, *types.Slice, *types.Map, *types.Interface, *types.Tuple:
		return true
	}
	return false
}
