package rules

import (
	"testing"

	"github.com/tickyard/tickyard/pkg/gametest"
)

func TestDeterminism(t *testing.T) { gametest.Check(t, Game) }
