package source

import (
	"go/ast"
	"go/types"
	"regexp"
)

const (
	mapOrder    = "whose order differs from run to run; use an array or a slice, or slices.Sorted(maps.Keys(m))"
	concurrency = "whose timing differs from run to run; do the work in order"
)

// impure matches the full names of functions in the standard library.
var impure = []struct {
	names   *regexp.Regexp
	problem string
}{
	{regexp.MustCompile(`^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTicker|NewTimer)$`), "which depends on the clock; count ticks with Now"},
	{regexp.MustCompile(`^(\(\*?)?(math/rand|math/rand/v2|crypto/rand)\.|^hash/maphash\.`), "whose chance is not the match's; use the Rand method"},
	{regexp.MustCompile(`^maps\.(All|Keys|Values)$|^\(\*sync\.Map\)\.Range$|^\(reflect\.Value\)\.Map(Keys|Range)$`), mapOrder},
	{regexp.MustCompile(`^\(\*sync\.WaitGroup\)\.Go$`), concurrency},
	{regexp.MustCompile(`^(os|os/exec|net|net/http|runtime|syscall)\.`), "which depends on the machine; pass settings in Spec.Options, and embed files"},
}

// sorters put the keys or values of a map in an order.
var sorters = regexp.MustCompile(`^slices\.Sorted(Func|StableFunc)?$`)

// findImpurities notes what is wrong in some code, whatever it is used for.
func (p *program) findImpurities(roots []ast.Node) {
	sorted := map[ast.Node]bool{}
	for node := range p.walk(roots...) {
		if e, ok := node.(ast.Expr); ok && p.Types[e].IsValue() && isFloat(p.TypeOf(e)) {
			p.fault(e.Pos(), "uses floats, which round differently from one processor to another; use fixed.Num")
		}
		switch node := node.(type) {
		case *ast.GoStmt:
			p.fault(node.Pos(), "starts a goroutine, %s", concurrency)
		case *ast.SelectStmt:
			p.fault(node.Pos(), "uses select, %s", concurrency)
		case *ast.RangeStmt:
			if is[*types.Map](p, node.X) && node.Key != nil {
				p.fault(node.Pos(), "ranges over a map, %s", mapOrder)
			}
		case *ast.CallExpr:
			if f, ok := p.callee(node).(*types.Func); ok && sorters.MatchString(f.FullName()) {
				if inner, ok := node.Args[0].(*ast.CallExpr); ok {
					sorted[name(inner.Fun)] = true
				}
			}
		case *ast.Ident:
			if f, ok := p.Uses[node].(*types.Func); ok && !sorted[node] {
				for _, kind := range impure {
					if kind.names.MatchString(f.FullName()) {
						p.fault(node.Pos(), "uses %s, %s", f.FullName(), kind.problem)
					}
				}
			}
		}
	}
}

func isFloat(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&(types.IsFloat|types.IsComplex) != 0
}
