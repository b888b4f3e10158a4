package tickyard

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// frozenRules are the folders of released games. Any edit to their rules changes the
// game's build id, so they stay as they are.
var frozenRules = []string{"games/bumper", "games/brawl", "examples/morsel/rules", "internal/cli/scaffold/starter/rules"}

// header returns the statement in the header of an if or a switch, and the conditions
// that follow it. The statement is nil if there is none.
func header(node ast.Node) (init ast.Stmt, conditions []ast.Node) {
	switch node := node.(type) {
	case *ast.IfStmt:
		return node.Init, []ast.Node{node.Cond}
	case *ast.TypeSwitchStmt:
		return node.Init, []ast.Node{node.Assign}
	case *ast.SwitchStmt:
		if node.Tag != nil {
			conditions = append(conditions, node.Tag)
		}
		for _, clause := range node.Body.List {
			for _, condition := range clause.(*ast.CaseClause).List {
				conditions = append(conditions, condition)
			}
		}
		return node.Init, conditions
	}
	return nil, nil
}

// isTested reports whether an expression is a variable that one of the conditions uses.
func isTested(e ast.Expr, conditions []ast.Node) bool {
	variable, ok := e.(*ast.Ident)
	if !ok {
		return false
	}
	for _, condition := range conditions {
		for node := range ast.Preorder(condition) {
			if name, ok := node.(*ast.Ident); ok && name.Name == variable.Name {
				return true
			}
		}
	}
	return false
}

// headerProblem says what is wrong with the header of an if or a switch, or returns "".
// A header may declare a variable that its condition uses. It may also assign the
// results of one call, if the last is err or ok and the condition uses that.
func headerProblem(node ast.Node) string {
	const hidesEffect, unrelated = "hides a side effect", "is unrelated to the condition"
	init, conditions := header(node)
	if init == nil {
		return ""
	}
	assignment, ok := init.(*ast.AssignStmt)
	if !ok {
		return hidesEffect
	}
	if assignment.Tok == token.DEFINE {
		if !slices.ContainsFunc(assignment.Lhs, func(e ast.Expr) bool { return isTested(e, conditions) }) {
			return unrelated
		}
		return ""
	}
	last, ok := assignment.Lhs[len(assignment.Lhs)-1].(*ast.Ident)
	switch {
	case assignment.Tok != token.ASSIGN || len(assignment.Rhs) != 1:
		return hidesEffect
	case !ok || (last.Name != "err" && last.Name != "ok"):
		return hidesEffect
	case !isTested(last, conditions):
		return unrelated
	}
	return ""
}

func TestHeaderProblemsAreToldFromIdioms(t *testing.T) {
	for statement, wantProblem := range map[string]bool{
		"if a > b {}":                            false,
		"if err := f(); err != nil {}":           false,
		"if v, ok := m[k]; ok {}":                false,
		"if s.conn, err = dial(); err != nil {}": false,
		"switch n := f(); { case n > 0: }":       false,
		"switch n := f(); n {}":                  false,
		"switch v := f(); v.(type) {}":           false,

		"if r.pending = false; r.ended {}":     true,
		"if n = f(); n > 0 {}":                 true,
		"if n++; n > 3 {}":                     true,
		"if sum += n; sum > 3 {}":              true,
		"if step(); done {}":                   true,
		"if c <- v; done {}":                   true,
		"if v := f(); done {}":                 true,
		"if err = f(); done {}":                true,
		"if n, err = n+1, f(); err != nil {}":  true,
		"switch list = nil; { case n > 0: }":   true,
		"switch n := f(); { case other > 0: }": true,
	} {
		function, err := parser.ParseExpr("func() { " + statement + " }")
		if err != nil {
			t.Fatal(err)
		}
		if problem := headerProblem(function.(*ast.FuncLit).Body.List[0]); (problem != "") != wantProblem {
			t.Errorf("%s: got the problem %q, want one: %t", statement, problem, wantProblem)
		}
	}
}

// eachGoFile visits every Go file of the repository, tests included.
func eachGoFile(t *testing.T, visit func(path string, source []byte)) {
	t.Helper()
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		if !strings.HasSuffix(path, ".go") {
			return nil
		}
		source, err := os.ReadFile(path)
		if err == nil {
			visit(path, source)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestNoIfOrSwitchHeaderHidesAStatement(t *testing.T) {
	positions := token.NewFileSet()
	eachGoFile(t, func(path string, source []byte) {
		frozen := slices.Contains(frozenRules, filepath.ToSlash(filepath.Dir(path))) && !strings.HasSuffix(path, "_test.go")
		if frozen {
			return
		}
		file, err := parser.ParseFile(positions, path, source, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if problem := headerProblem(node); problem != "" {
				t.Errorf("%s: the header's statement %s; put it on a line of its own", positions.Position(node.Pos()), problem)
			}
		}
	})
}

func TestEveryPropertyTestIsSeeded(t *testing.T) {
	eachGoFile(t, func(path string, source []byte) {
		if strings.HasSuffix(path, "_test.go") && unseeded.Match(source) {
			t.Errorf("%s lets rapid choose a seed, so it could fail by chance; call testenv.Property", path)
		}
	})
}

var unseeded = regexp.MustCompile(`rapid\.(Make)?Check\(`)
