package compile

import "slices"

// A lineEnd is where lines of one surface can be joined.
type lineEnd struct {
	at      point
	surface Surface
}

// joinLines joins open lines that end at the same point, such as those of tiles in a row.
func joinLines(lines []solid) []solid {
	unjoined := map[lineEnd][]int{}
	for i, line := range lines {
		for _, p := range []point{line.points[0], line.points[len(line.points)-1]} {
			end := lineEnd{p, line.surface}
			unjoined[end] = append(unjoined[end], i)
		}
	}
	used := make([]bool, len(lines))

	// extend continues a line from its last point for as long as it can.
	extend := func(line *solid) {
		for {
			end := lineEnd{line.points[len(line.points)-1], line.surface}
			candidates := unjoined[end]
			if len(candidates) == 0 {
				return
			}
			next := candidates[0]
			unjoined[end] = candidates[1:]
			if used[next] {
				continue
			}
			used[next] = true
			points := slices.Clone(lines[next].points)
			if points[0] != end.at {
				slices.Reverse(points)
			}
			line.points = append(line.points, points[1:]...)
		}
	}

	var joined []solid
	for i, line := range lines {
		if used[i] {
			continue
		}
		used[i] = true
		line.points = slices.Clone(line.points)
		for range 2 {
			extend(&line)
			slices.Reverse(line.points)
		}
		line.points = withoutStraightJoints(slices.Compact(line.points))
		joined = append(joined, line)
	}
	return joined
}

// withoutStraightJoints removes the points at which a line neither turns nor goes back.
func withoutStraightJoints(points []point) []point {
	var kept []point
	for i, p := range points {
		if i > 0 && i < len(points)-1 {
			in, out := p.Sub(points[i-1]), points[i+1].Sub(p)
			if in.Cross(out) == 0 && in.Dot(out) > 0 {
				continue
			}
		}
		kept = append(kept, p)
	}
	return kept
}
