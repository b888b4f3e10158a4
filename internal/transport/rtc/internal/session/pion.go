package session

import (
	"io"
	"time"

	"github.com/pion/logging"
)

// FlightInterval is the first wait before a DTLS flight is sent again. pion's
// default is a second.
const FlightInterval = 250 * time.Millisecond

// NoLog keeps pion from writing to standard error, where a stranger's packets
// could fill the log. What matters comes back as errors and counted drops.
var NoLog = &logging.DefaultLoggerFactory{Writer: io.Discard, DefaultLogLevel: logging.LogLevelDisabled}
