package level

// A candidate is a node that waits to be expanded.
type candidate struct {
	estimate  int64 // the cost of the whole way through it
	remaining int64 // the part of that from it to the goal
	node      int32
}

// before breaks ties in favour of the candidate that is nearer to the goal, and then of the older.
func (c candidate) before(other candidate) bool {
	if c.estimate != other.estimate {
		return c.estimate < other.estimate
	}
	if c.remaining != other.remaining {
		return c.remaining < other.remaining
	}
	return c.node < other.node
}

// A queue is a binary heap. Package container/heap would allocate for each push.
type queue []candidate

func (q *queue) push(c candidate) {
	heap := append(*q, c)
	for i := len(heap) - 1; i > 0 && heap[i].before(heap[(i-1)/2]); i = (i - 1) / 2 {
		heap[i], heap[(i-1)/2] = heap[(i-1)/2], heap[i]
	}
	*q = heap
}

func (q *queue) pop() candidate {
	heap := *q
	first := heap[0]
	heap[0] = heap[len(heap)-1]
	heap = heap[:len(heap)-1]
	for i := 0; 2*i+1 < len(heap); {
		child := 2*i + 1
		if child+1 < len(heap) && heap[child+1].before(heap[child]) {
			child++
		}
		if !heap[child].before(heap[i]) {
			break
		}
		heap[i], heap[child] = heap[child], heap[i]
		i = child
	}
	*q = heap
	return first
}
