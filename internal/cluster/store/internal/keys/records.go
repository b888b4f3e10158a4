package keys

// The keys by which a region's services find whether they use the same records store.
const (
	RecordsID    = prefix + "records:id"     // in the records store: a random id
	RecordsInUse = prefix + "records:in-use" // in a region's own Redis: the id that a service saw last
)

// Probe is written for a moment, to find whether two connections lead to the same Redis.
func Probe(id string) string { return prefix + "probe:" + id }
