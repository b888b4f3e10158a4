package rating

import (
	"math"
	"testing"
)

type published struct {
	name   string
	before [][]Rating
	ranks  []int
	after  [][]Rating
}

// These are from src/__tests__/rate.test.ts of github.com/philihp/openskill.js
// at 376a6ed7, where tau is 25/300 as it is here.
func TestItMatchesOpenSkillJS(t *testing.T) {
	a, b, c, n := Rating{29.182, 4.782}, Rating{27.174, 4.922}, Rating{16.672, 6.217}, New()
	for _, p := range []published{
		{"a duel", [][]Rating{{n}, {n}}, []int{2, 1}, [][]Rating{
			{{22.364610506859503, 8.06590141354368}},
			{{27.635389493140497, 8.06590141354368}},
		}},
		{"a free-for-all", [][]Rating{{a}, {b}, {c}, {n}}, []int{1, 2, 3, 4}, [][]Rating{
			{{30.210227447000438, 4.765617924939384}},
			{{27.644725221915632, 4.883479590134575}},
			{{17.4036218889969, 6.101259408259549}},
			{{19.21460876538932, 7.854669920480409}},
		}},
		{"two teams", [][]Rating{{a, b}, {c, n}}, []int{1, 2}, [][]Rating{
			{{29.607340941337068, 4.755311788972862}, {27.624602782532037, 4.892807828777459}},
			{{15.953170429143093, 6.125902065139878}, {23.70858117648013, 8.111707446126035}},
		}},
		{"three teams", [][]Rating{{a, n}, {b, n}, {c, n}}, []int{3, 1, 2}, [][]Rating{
			{{27.857622571955794, 4.744504197327133}, {20.97892943330433, 8.129851804000902}},
			{{27.990904891666695, 4.901705733959291}, {27.341233554297506, 8.2314516336455}},
			{{17.607030910762578, 6.141282638892306}, {26.67983701239816, 8.149157818911323}},
		}},
		{"a tie for last", [][]Rating{{{10, 8}}, {{5, 10}}, {{0, 12}}}, []int{1, 2, 2}, [][]Rating{
			{{11.942996666741225, 7.926888197620324}},
			{{2.9381178546315034, 9.653804487570165}},
			{{-1.4024317012198733, 11.323641575516767}},
		}},
		{"a tie for second", [][]Rating{{{15, n.Sigma}}, {{20, n.Sigma}}, {n}, {{30, n.Sigma}}}, []int{2, 4, 2, 1}, [][]Rating{
			{{15.340043358359136, 8.213141619804967}},
			{{18.007678675484204, 8.189033933813437}},
			{{24.25801928251219, 8.166918055585525}},
			{{32.39425868364447, 8.247687230833794}},
		}},
		{"a tie of all", [][]Rating{{n}, {n}, {n}}, []int{1, 1, 1}, [][]Rating{
			{{25, 8.205243377397993}}, {{25, 8.205243377397993}}, {{25, 8.205243377397993}},
		}},
	} {
		t.Run(p.name, p.check)
	}
}

// The first two are from the README of github.com/vivekjoshy/openskill.py at
// 026ce8d0, and the last from src/models/__tests__/plackett-luce.test.ts of
// openskill.js at 1528fe74. They have no tau, so each sigma starts lower by
// what Rate will add.
func TestItMatchesValuesPublishedWithoutTau(t *testing.T) {
	r := func(mu, sigma float64) Rating { return Rating{mu, math.Sqrt(sigma*sigma - tau*tau)} }
	n := r(25, 25.0/3)
	first, last := Rating{25.939870821784513, 8.247641552260456}, Rating{21.84646897330287, 8.213058173195341}
	for _, p := range []published{
		{"an upset", [][]Rating{{n, r(32.444, 5.123)}, {r(43.381, 2.421), r(25.188, 6.211)}}, []int{1, 2}, [][]Rating{
			{{28.669648436582808, 8.071520788025197}, {33.83086971107981, 5.062772998705765}},
			{{43.071274808241974, 2.4166900452721256}, {23.149503312339064, 6.1378606973362135}},
		}},
		{"a free-for-all", [][]Rating{{n}, {n}, {n}, {n}}, []int{4, 1, 3, 2}, [][]Rating{
			{{20.96265504062538, 8.083731307186588}},
			{{27.795084971874736, 8.263160757613477}},
			{{24.68943500312503, 8.083731307186588}},
			{{26.552824984374855, 8.179213704945203}},
		}},
		{"teams of unequal size", [][]Rating{{n, n, n}, {n}, {n, n}}, []int{1, 2, 3}, [][]Rating{
			{first, first, first}, {{27.21366020491262, 8.274321317985242}}, {last, last},
		}},
	} {
		t.Run(p.name, p.check)
	}
}

func (p published) check(t *testing.T) {
	if got := Rate(p.before, p.ranks); !same(got, p.after, 1e-12) {
		t.Errorf("got %v, want %v", got, p.after)
	}
}
