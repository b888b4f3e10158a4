package cli

import (
	"github.com/KimMachineGun/automemlimit/memlimit"
)

// minMemory catches a --max-memory that was meant in megabytes but written without a unit.
const minMemory size = 1 << 20

type memoryFlag struct {
	MaxMemory size `placeholder:"SIZE" help:"The memory that the pod has. It declines rooms that would take more than half of it (the cgroup's limit, or else the machine's memory)."`
}

// maxMemory returns the flag's value in bytes, or else the memory that is available.
func (f memoryFlag) maxMemory() (int64, error) {
	switch {
	case f.MaxMemory == 0:
		return processMemory(), nil
	case f.MaxMemory < minMemory:
		return 0, usagef("--max-memory is %s; it must be %s or more", f.MaxMemory, minMemory)
	}
	return int64(f.MaxMemory), nil
}

// processMemory returns the bytes that this process may use, or 0 if that is not known.
func processMemory() int64 { return lowestLimit(memlimit.FromCgroup, memlimit.FromSystem) }

// lowestLimit returns the lowest limit that any source reports, or 0 if none has one.
func lowestLimit(sources ...memlimit.Provider) int64 {
	var lowest int64
	for _, source := range sources {
		limit, err := source()
		if err == nil && int64(limit) > 0 && (lowest == 0 || int64(limit) < lowest) {
			lowest = int64(limit)
		}
	}
	return lowest
}
