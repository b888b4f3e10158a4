package physics

// A tree is the level's broad phase: nested bounds, laid out depth first so
// that a search needs no stack.
type tree []node

type node struct {
	bounds
	skip int32 // the first node that is not under this one
	item int32 // negative unless this is a leaf
}

func newTree(boxes []bounds) tree {
	if len(boxes) == 0 {
		return nil
	}
	leaves := make([]node, len(boxes))
	for i, box := range boxes {
		leaves[i] = node{bounds: box, item: int32(i)}
	}
	return make(tree, 0, 2*len(boxes)).grow(leaves, make([]node, len(leaves)/2))
}

// grow appends a subtree, which halves the leaves along their longer side.
func (t tree) grow(leaves, spare []node) tree {
	root := len(t)
	t = append(t, leaves[0])
	if len(leaves) > 1 {
		t[root].item = -1
		for _, leaf := range leaves {
			t[root].include(leaf.bounds)
		}
		size := t[root].hi.sub(t[root].lo)
		mergeSort(leaves, spare, func(a, b *node) bool {
			p, q := a.lo.add(a.hi), b.lo.add(b.hi)
			if size.x >= size.y {
				return p.x < q.x
			}
			return p.y < q.y
		})
		t = t.grow(leaves[:len(leaves)/2], spare).grow(leaves[len(leaves)/2:], spare)
	}
	t[root].skip = int32(len(t))
	return t
}

// search visits each leaf that meets box.
func (t tree) search(box *bounds, visit func(leaf *node)) {
	for i := 0; i < len(t); {
		n := &t[i]
		if !n.overlaps(box) {
			i = int(n.skip)
			continue
		}
		if n.item >= 0 {
			visit(n)
		}
		i++
	}
}
