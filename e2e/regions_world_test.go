//go:build e2e && linux

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/wan"
)

// The places of the test network. Each but the last has a region of the same name.
const (
	eu           wan.Place = "eu"
	us           wan.Place = "us"
	asia         wan.Place = "asia"
	recordsPlace wan.Place = "records"
)

var regionPlaces = []wan.Place{eu, us, asia}

var distances = wan.Distances{
	{eu, us}:   80 * time.Millisecond,
	{us, asia}: 160 * time.Millisecond,
	{eu, asia}: 250 * time.Millisecond,

	{recordsPlace, eu}:   100 * time.Millisecond,
	{recordsPlace, us}:   120 * time.Millisecond,
	{recordsPlace, asia}: 180 * time.Millisecond,
}

// Each server has a host to itself, so all have the same ports.
const (
	playersPort = 8080
	recordsPort = 6379
	hostAdmin   = "127.0.0.1:8081"
)

// A world is three regions and their records store, each on a host of its own.
type world struct {
	*wan.Network
	records *wan.Host
	regions map[wan.Place]*server
	homes   map[wan.Place]*wan.Host // These are for players, one near each region.
}

// startWorld returns once each region takes players. config is a configuration without its regions.
func startWorld(tb testing.TB, config string) *world {
	tb.Helper()
	w := &world{Network: wan.New(tb, distances), regions: map[wan.Place]*server{}, homes: map[wan.Place]*wan.Host{}}
	w.records = w.AddHost(recordsPlace)
	recordsURL := startRedisOn(tb, w.records)

	config += "\nregions:\n"
	for _, place := range regionPlaces {
		w.regions[place] = newServer(tb, w.AddHost(place))
		w.homes[place] = w.AddHost(place)
		config += fmt.Sprintf("  - {name: %s, url: %q}\n", place, w.regions[place].url)
	}
	for place, region := range w.regions {
		region.start("--config", writeConfig(tb, config), "--region", string(place), "--records-redis", recordsURL)
	}
	for _, region := range w.regions {
		region.awaitServing()
	}
	for _, place := range regionPlaces {
		w.awaitOpen(tb, place, true)
	}
	return w
}

// awaitOpen waits until every region says that one of them is open, or that it is not.
func (w *world) awaitOpen(tb testing.TB, place wan.Place, open bool) {
	tb.Helper()
	want := control.Region{Name: string(place), URL: w.regions[place].url, Open: open}
	for _, witness := range w.regions {
		testenv.Await(tb, fmt.Sprintf("%s to list %+v", witness.Place, want), func() bool {
			return slices.Contains(witness.listRegions(), want)
		})
	}
}

// startRedisOn returns the URL of a new Redis.
func startRedisOn(tb testing.TB, host *wan.Host) string {
	tb.Helper()
	cmd := exec.Command(testenv.Program(tb, "redis-server"),
		"--bind", host.IP.String(), "--port", strconv.Itoa(recordsPort), "--protected-mode", "no", "--save", "")
	cmd.Dir = tb.TempDir()
	startOn(tb, host, cmd)
	address := netip.AddrPortFrom(host.IP, recordsPort).String()
	testenv.Await(tb, "the records store to listen", func() bool {
		conn, err := host.DialContext(context.Background(), "tcp", address)
		return err == nil && conn.Close() == nil
	})
	return "redis://" + address
}

// startOn is [start] on a host of the test network.
func startOn(tb testing.TB, host *wan.Host, cmd *exec.Cmd) (p *process) {
	tb.Helper()
	host.Do(func() { p = start(tb, cmd) })
	return p
}

// A server is `tickyard serve`, with its own Redis, on a host of the test network.
type server struct {
	*wan.Host
	tb           testing.TB
	address, url string // for players
	serve        *process
}

func newServer(tb testing.TB, host *wan.Host) *server {
	address := netip.AddrPortFrom(host.IP, playersPort).String()
	return &server{Host: host, tb: tb, address: address, url: "http://" + address}
}

func (s *server) start(flags ...string) {
	s.tb.Helper()
	// serve takes players without TLS only if it is told of a proxy. No host has this one's address.
	cmd := tickyard(append([]string{
		"serve", "--data", filepath.Join(s.tb.TempDir(), "data"), "--listen", s.address, "--admin-listen", hostAdmin,
		"--trusted-proxy", "10.89.0.1/32", "--loops", "1", "--backup-every", "0",
	}, flags...)...)
	s.serve = startOn(s.tb, s.Host, cmd)
	s.tb.Cleanup(s.kill)
}

func (s *server) awaitServing() {
	s.tb.Helper()
	testenv.Await(s.tb, "serve to start in "+string(s.Place), func() bool {
		if s.hasExited() {
			s.tb.Fatalf("serve exited in %s", s.Place)
		}
		return strings.Contains(s.serve.stdout.String(), "Tickyard is serving")
	})
}

func (s *server) hasExited() bool {
	select {
	case <-s.serve.exited:
		return true
	default:
		return false
	}
}

// listRegions returns the regions as the server's gateway lists them, or nil if it does not answer.
func (s *server) listRegions() []control.Region {
	client := s.HTTPClient()
	defer client.CloseIdleConnections()
	response, err := client.Get(s.url + "/v1/regions")
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	var list control.RegionList
	_ = json.NewDecoder(response.Body).Decode(&list) // A refusal lists nothing.
	return list.Items
}

// ctl returns what a command prints, which must succeed. It runs on the server's own host.
func (s *server) ctl(tb testing.TB, args ...string) (output string) {
	tb.Helper()
	s.Do(func() { output = succeed(tb, ctlCommand(hostAdmin, args...)) })
	return output
}

// kill sends SIGKILL to serve and all that it has started.
func (s *server) kill() {
	if s.hasExited() {
		return
	}
	for _, pid := range processTree(s.serve.cmd.Process.Pid) {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	<-s.serve.exited
}

// processTree returns the ids of a process and its descendants.
func processTree(root int) []int {
	tree := []int{root}
	for _, list := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", root))) {
		children, _ := os.ReadFile(list) // A thread may have ended since.
		for pid := range strings.FieldsSeq(string(children)) {
			tree = append(tree, processTree(must(strconv.Atoi(pid)))...)
		}
	}
	return tree
}
