package loadtest

const (
	tallyFormat = 1
	// maxSpans is about the most that a timeline has, however long the run.
	maxSpans = 600
	// maxRooms is how many finished matches are known by their ids, and so counted once.
	maxRooms = 100_000
)

// A tally is what a report is worked out from. Unlike percentiles, tallies add up.
type tally struct {
	Format     int      `json:"format"`
	Generators []string `json:"generators"`
	Queue      string   `json:"queue"`
	Stack      string   `json:"stack"`
	Network    string   `json:"network"`

	// These count bots. The last four add up to Players.
	Players   int `json:"players"`
	Checking  int `json:"checking"`
	Failed    int `json:"failed"`
	Dropped   int `json:"dropped"`
	WebRTC    int `json:"webrtc"`
	WebSocket int `json:"websocket"`

	traffic
	Desyncs int `json:"desyncs"`
	// Ticks and Late count the generator's own ticks, and those that it was late for.
	Ticks int       `json:"ticks"`
	Late  int       `json:"late"`
	Joins histogram `json:"joins"`
	Gaps  histogram `json:"gaps"`
	// Finished holds the rooms of finished matches. FinishedBeyond estimates how many did not fit.
	Finished       map[string]bool `json:"finished"`
	FinishedBeyond float64         `json:"unnamed"`
	FirstError     string          `json:"trouble,omitzero"`
	ByRegion       regionCounts    `json:"by_region,omitzero"`

	// Step is the length of a span in seconds. The timeline's keys are Unix times divided by it.
	Step     int            `json:"step"`
	Timeline map[int64]span `json:"timeline"`

	// finishers is how many bots have finished the matches in Finished.
	finishers int
}

func newTally() *tally {
	return &tally{Format: tallyFormat, Joins: histogram{}, Gaps: histogram{}, Finished: map[string]bool{}, Timeline: map[int64]span{}}
}

// addSecond adds one second's figures to the timeline.
func (t *tally) addSecond(unix int64, s span) {
	at := unix / int64(t.Step)
	t.Timeline[at] = t.Timeline[at].combine(s)
}

// addFinishedMatch notes that one bot has played a match to its end. Once Finished is full,
// a bot stands for its share of a match of the mean size.
func (t *tally) addFinishedMatch(room string) {
	if t.Finished[room] || len(t.Finished) < maxRooms {
		t.Finished[room] = true
		t.finishers++
	} else {
		t.FinishedBeyond += maxRooms / float64(t.finishers)
	}
}

// traffic is summed over bots while they are in matches.
type traffic struct {
	Seconds   float64 `json:"seconds"`
	Inputs    int     `json:"inputs"`
	Missed    int     `json:"missed"`
	Snapshots int     `json:"snapshots"`
	Bytes     int     `json:"bytes"`
}

func (t *traffic) add(more traffic) {
	t.Seconds += more.Seconds
	t.Inputs += more.Inputs
	t.Missed += more.Missed
	t.Snapshots += more.Snapshots
	t.Bytes += more.Bytes
}

// A span is a stretch of the timeline.
type span struct {
	traffic
	// Playing and WebRTC count bots at the span's end.
	Playing int `json:"playing"`
	WebRTC  int `json:"webrtc"`
	// GapMS and JoinMS are the longest in the span.
	GapMS  int `json:"gap_ms"`
	JoinMS int `json:"join_ms"`
	Ticks  int `json:"ticks"`
	Late   int `json:"late"`
}

// combine returns two spans as one, which has the counts of bots from the later.
func (s span) combine(later span) span {
	later.add(s.traffic)
	later.GapMS = max(s.GapMS, later.GapMS)
	later.JoinMS = max(s.JoinMS, later.JoinMS)
	later.Ticks += s.Ticks
	later.Late += s.Late
	return later
}
