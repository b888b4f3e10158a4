package rules

import "slices"

// An Opening is a running match that can take more people.
type Opening struct {
	Room   string
	Free   []int // seats without a person, for each team
	Allows int   // how many more people it takes in all
}

// backfill puts tickets into running matches, the fullest first, so that thin
// ones are left to end. It returns the tickets that found no place.
func backfill(tickets []Ticket, public []int, openings []*Opening) (matches []Match, rest []int) {
	if len(openings) == 0 {
		return nil, public
	}
	slices.SortStableFunc(openings, func(a, b *Opening) int { return a.Allows - b.Allows })
	joining := make([]Match, len(openings))
	tooLarge := 0 // a size that fits nowhere, or 0
	for _, i := range public {
		size, n := tickets[i].Size, -1
		if tooLarge == 0 || size < tooLarge {
			n = slices.IndexFunc(openings, func(o *Opening) bool { return size <= min(o.Allows, slices.Max(o.Free)) })
			if n < 0 {
				tooLarge = size
			}
		}
		if n < 0 {
			rest = append(rest, i)
			continue
		}
		o, m := openings[n], &joining[n]
		team := slices.Index(o.Free, slices.Max(o.Free)) // the one with the fewest people
		o.Free[team] -= size
		o.Allows -= size
		*m = Match{append(m.Tickets, i), append(m.Teams, team), o}
	}
	return slices.DeleteFunc(joining, func(m Match) bool { return m.Opening == nil }), rest
}
