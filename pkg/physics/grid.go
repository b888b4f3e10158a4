package physics

import (
	"math/bits"
	"slices"
)

const (
	// Up to fewItems, comparing every pair is faster than hashing.
	fewItems = 24
	// Bounds that cover more than manyCells are compared with everything.
	manyCells = 64
)

// A grid is the bodies' broad phase: a hash of square cells, filled afresh each
// step. An item's bounds may grow after it is in.
type grid struct {
	items    []gridItem
	hashed   bool
	cellBits uint
	hashBits uint
	heads    []int32 // for each bucket, its first link
	links    []link  // links[0] ends every list
	large    []int32
	searches uint32
	found    []int32
}

type gridItem struct {
	bounds
	seen uint32 // the last search that came upon it
}

type link struct{ item, next int32 }

// reset empties g, and sizes it for count items of the given mean width.
func (g *grid) reset(count int, width int64) {
	g.items = g.items[:0]
	g.large = g.large[:0]
	g.searches = 0
	g.hashed = count > fewItems
	if !g.hashed {
		return
	}
	g.cellBits = uint(bits.Len64(uint64(width + width/2)))
	g.hashBits = uint(bits.Len(uint(count))) + 2
	g.heads = slices.Grow(g.heads[:0], 1<<g.hashBits)[:1<<g.hashBits]
	clear(g.heads)
	g.links = append(g.links[:0], link{})
}

// put gives an item its bounds. A new item must take the next number.
func (g *grid) put(item int32, box *bounds) {
	if int(item) == len(g.items) {
		g.items = append(g.items, gridItem{})
	}
	g.items[item].bounds = *box
	if !g.hashed {
		return
	}
	lo, hi, few := g.cells(box)
	if !few {
		g.large = append(g.large, item)
		return
	}
	for y := lo.y; y <= hi.y; y++ {
		for x := lo.x; x <= hi.x; x++ {
			head := g.bucket(x, y)
			g.links = append(g.links, link{item, *head})
			*head = int32(len(g.links) - 1)
		}
	}
}

// search returns the items that meet box, in a slice that the next search reuses.
func (g *grid) search(box *bounds) []int32 {
	g.found = g.found[:0]
	if g.hashed && g.searchCells(box) {
		return g.found
	}
	for i := range g.items {
		if g.items[i].overlaps(box) {
			g.found = append(g.found, int32(i))
		}
	}
	return g.found
}

// searchCells adds the items in box's cells to found. It reports false, having done nothing, if
// box covers too many cells.
func (g *grid) searchCells(box *bounds) bool {
	lo, hi, few := g.cells(box)
	if !few {
		return false
	}
	g.searches++
	for _, item := range g.large {
		g.consider(item, box)
	}
	for y := lo.y; y <= hi.y; y++ {
		for x := lo.x; x <= hi.x; x++ {
			for l := *g.bucket(x, y); l != 0; l = g.links[l].next {
				g.consider(g.links[l].item, box)
			}
		}
	}
	return true
}

func (g *grid) consider(item int32, box *bounds) {
	if it := &g.items[item]; it.overlaps(box) && it.seen != g.searches {
		it.seen = g.searches
		g.found = append(g.found, item)
	}
}

func (g *grid) cells(box *bounds) (lo, hi vec, few bool) {
	n := g.cellBits & 63
	lo, hi = vec{box.lo.x >> n, box.lo.y >> n}, vec{box.hi.x >> n, box.hi.y >> n}
	return lo, hi, (hi.x-lo.x+1)*(hi.y-lo.y+1) <= manyCells
}

func (g *grid) bucket(x, y int64) *int32 {
	hash := uint32(x)*0x9e3779b1 + uint32(y)*0x7feb352d
	return &g.heads[hash>>((32-g.hashBits)&31)]
}
