package brawl

import (
	"testing"

	"github.com/tickyard/tickyard/pkg/gametest"
)

func TestTheRulesAreDeterministic(t *testing.T) { gametest.Check(t, Game) }
