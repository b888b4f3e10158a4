package tickyard

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/tickyard/tickyard/"

// imports maps each package of the module to what it imports itself. Packages
// of the module go by their paths within it.
func imports(t *testing.T, env []string, args ...string) map[string][]string {
	t.Helper()
	cmd := exec.Command("go", append([]string{"list", "-f", `{{.ImportPath}} {{join .Imports " "}}`}, args...)...)
	cmd.Env = append(os.Environ(), env...)
	listing, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	graph := map[string][]string{}
	for line := range strings.Lines(string(listing)) {
		if strings.HasPrefix(line, module) {
			paths := strings.Fields(strings.ReplaceAll(line, module, ""))
			graph[paths[0]] = paths[1:]
		}
	}
	return graph
}

func under(path string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return path == root || strings.HasPrefix(path, root+"/") })
}

func TestImportsPointOneWay(t *testing.T) {
	services := []string{"gateway", "matchmaker", "roomd", "admin", "loadtest"}
	cores := []string{"internal/engine/bitio", "internal/engine/sim", "internal/engine/wire", "internal/engine/viewcodec", "internal/engine/netcode", "internal/engine/authority", "internal/engine/prediction", "internal/engine/presentation", "internal/engine/netsim", "internal/engine/lab", "internal/engine/tape", "internal/engine/shapeview", "internal/engine/steptrace", "pkg/fixed", "pkg/physics", "pkg/game", "pkg/level", "internal/engine/levelformat", "internal/files/tiled/outline", "games/bumper", "games/brawl"}
	graph := imports(t, nil, "./...")
	for _, name := range slices.Concat(services, cores) {
		if graph[name] == nil {
			t.Errorf("there is no package %s", name)
		}
	}
	for from, targets := range graph {
		for _, to := range targets {
			var rule string
			switch {
			case under(to, "gateway/gatewaytest", "matchmaker/matchmakertest", "roomd/roomdtest"):
				if !under(from, "e2e") {
					rule = "that starts a service for the simulation"
				}
			case under(to, services...) && from != "internal/cli" && !under(to, strings.Split(from, "/")[0]):
				rule = "only the command line may import a service"
			case to == strings.TrimSuffix(module, "/") && !under(from, "cmd") && !slices.Contains([]string{"examples/ambush", "examples/derby", "examples/morsel"}, from):
				rule = "only commands may import the root"
			case under(from, cores...) && under(to, "time", "net", "os", "syscall", "context", "crypto/rand"):
				rule = "the simulation and the netcode have no clock and no socket"
			case under(from, cores...) && under(from, "internal") && to == "pkg/game":
				rule = "the engine works on games with their types erased"
			case from == "internal/protocol/reference" && under(to, "internal", "pkg"):
				rule = "the reference decoder knows only what docs/packets.md says"
			case under(from, "games", "examples") && under(to, "internal"):
				rule = "games use only what any author can"
			case under(to, "pkg/level", "internal/files/tiled") && under(from, "internal/engine", "pkg/game", "pkg/physics", "pkg/wasm"):
				rule = "a game with no level pays nothing for levels"
			case under(from, "internal/files/tiled") && under(to, "os", "net"):
				rule = "the reader of maps opens files only through its caller"
			case from == "k8s/scaler/internal/policy" && !slices.Contains([]string{"cmp", "fmt", "slices", "time"}, to):
				rule = "the scaling policy does no I/O"
			case to == "k8s.io/client-go/kubernetes" || under(to, "k8s.io/client-go/tools/leaderelection"):
				rule = "the whole clientset takes minutes to compile"
			case under(to, "k8s", "k8s.io", "sigs.k8s.io") && !under(from, "k8s/scaler", "cmd/tickyard-scaler"):
				rule = "only the scaler may link Kubernetes"
			case under(to, "internal/testenv", "internal/engine/lab/golden") && !under(from, "internal/testenv") && !slices.Contains(targets, "testing"):
				rule = "that is for tests"
			}
			if rule != "" {
				t.Errorf("%s imports %s: %s", from, to, rule)
			}
		}
	}
}

// The NATS server starts a timer as soon as it is linked, and the timer allocates. A test that
// counts allocations counts the whole process's, so it would fail now and then.
func TestTestenvDoesNotLinkTheNATSServer(t *testing.T) {
	for name, targets := range imports(t, nil, "-deps", "./internal/testenv/...") {
		for _, to := range targets {
			if under(to, "github.com/nats-io/nats-server") {
				t.Errorf("the packages under internal/testenv link %s, which imports %s", name, to)
			}
		}
	}
}

func TestTheEmbeddedEngineIsAllThatABrowserNeeds(t *testing.T) {
	for name, targets := range imports(t, []string{"GOOS=wasip1", "GOARCH=wasm"}, "-tags", "tickyard_lab", "-deps", "./pkg/wasm", "./pkg/physics", "./pkg/level") {
		if _, err := fs.Stat(engine, name); err != nil {
			t.Errorf("%s is not embedded", name)
		}
		for _, to := range targets {
			if strings.Contains(to, ".") {
				t.Errorf("%s imports %s, which a build with no network would not find", name, to)
			}
			if under(to, "encoding/json", "encoding/xml", "compress") {
				t.Errorf("%s imports %s: levels are compiled before a match, so that players download no parser", name, to)
			}
		}
	}
}

// eachSourceFile parses the Go files under some folders, without their tests.
func eachSourceFile(t *testing.T, roots []string, visit func(path string, file *ast.File)) {
	t.Helper()
	for _, root := range roots {
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
			if err == nil {
				visit(path, file)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

// The control plane's state machines may hold times and durations, but get them from their drivers.
func TestStateMachinesHaveNoClockSocketOrLog(t *testing.T) {
	machines := []string{"roomd/internal/ownership", "roomd/internal/match", "gateway/internal/session", "matchmaker/internal/sweep", "internal/cluster/deadlines"}
	forbidden := []string{
		"context", "crypto/rand", "io", "log", "math/rand", "net", "os", "sync", "syscall", "github.com/redis", "github.com/nats-io", "github.com/prometheus",
		"internal/cluster/bus", "internal/cluster/metric", "internal/cluster/process", "internal/cluster/sched", "internal/cluster/store",
	}
	clocks := []string{"Now", "Since", "Until", "Sleep", "After", "AfterFunc", "Tick", "NewTimer", "NewTicker"}
	eachSourceFile(t, machines, func(path string, file *ast.File) {
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.ImportSpec:
				if name := strings.TrimPrefix(strings.Trim(node.Path.Value, `"`), module); under(name, forbidden...) {
					t.Errorf("%s imports %s, which only its driver may", path, name)
				}
			case *ast.SelectorExpr:
				name := types.ExprString(node)
				if slices.Contains(clocks, strings.TrimPrefix(name, "time.")) || strings.HasPrefix(name, "fmt.Print") {
					t.Errorf("%s uses %s, which only its driver may", path, name)
				}
			case *ast.GoStmt, *ast.ChanType, *ast.SelectStmt:
				t.Errorf("%s has a goroutine or a channel, which only its driver may", path)
			}
			return true
		})
	})
}

func TestATypesMethodsAreInAFewFiles(t *testing.T) {
	const few = 3
	filesByType := map[string][]string{}
	eachSourceFile(t, []string{"roomd", "gateway", "matchmaker", "internal/cluster/store"}, func(path string, file *ast.File) {
		for _, declaration := range file.Decls {
			method, ok := declaration.(*ast.FuncDecl)
			if !ok || method.Recv == nil {
				continue
			}
			name := filepath.Dir(path) + "." + strings.TrimPrefix(types.ExprString(method.Recv.List[0].Type), "*")
			if !slices.Contains(filesByType[name], filepath.Base(path)) {
				filesByType[name] = append(filesByType[name], filepath.Base(path))
			}
		}
	})
	for name, files := range filesByType {
		if len(files) > few {
			t.Errorf("%s has methods in %s, and should have them in at most %d files", name, strings.Join(files, ", "), few)
		}
	}
}
