package cli

import (
	"math"
	"testing"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

func parseMaxMemory(args ...string) (int64, error) {
	var command roomdCommand
	if _, err := (Program{}).parse("roomd", "", &command, args); err != nil {
		return 0, err
	}
	return command.maxMemory()
}

func TestMaxMemoryComesFromItsFlagItsVariableOrTheMachine(t *testing.T) {
	machine, err := memlimit.FromSystem()
	if err != nil {
		t.Fatal(err)
	}
	if got, err := parseMaxMemory(); err != nil || got <= 0 || got > int64(machine) {
		t.Errorf("by default: got %d, %v; want at most the machine's %d bytes", got, err, machine)
	}
	t.Setenv("TICKYARD_MAX_MEMORY", "1073741824") // Kubernetes gives a container's limit in bytes.
	if got, err := parseMaxMemory(); err != nil || got != 1<<30 {
		t.Errorf("from the variable: got %d, %v; want 1 GiB", got, err)
	}
	if got, err := parseMaxMemory("--max-memory", "512MiB"); err != nil || got != 512<<20 {
		t.Errorf("from the flag: got %d, %v; want 512 MiB", got, err)
	}
}

func TestBadMaxMemoryIsRefused(t *testing.T) {
	for value, want := range map[string]string{
		"512": "--max-memory is 512 bytes; it must be 1MiB or more",
		"0":   `"0" is not a size`,
		"1GB": `"1GB" is not a size`,
	} {
		_, err := parseMaxMemory("--max-memory", value)
		wantUsageError(t, err, want)
	}
}

func TestProcessMemoryIsTheLowerOfTheCgroupsAndTheMachines(t *testing.T) {
	none := func() (uint64, error) { return 0, memlimit.ErrNoLimit }
	for name, c := range map[string]struct {
		cgroup, machine memlimit.Provider
		want            int64
	}{
		"a container":               {memlimit.Limit(100), memlimit.Limit(800), 100},
		"no cgroup limit":           {none, memlimit.Limit(800), 800},
		"a limit above the machine": {memlimit.Limit(math.MaxUint64), memlimit.Limit(800), 800},
		"neither is known":          {none, none, 0},
	} {
		if got := lowestLimit(c.cgroup, c.machine); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
