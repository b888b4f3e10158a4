package loadtest

import (
	"testing"
	"time"
)

func TestHistogramQuantiles(t *testing.T) {
	var h histogram
	if h.quantile(1) != 0 {
		t.Error("an empty histogram has a maximum")
	}
	for ms := 200; ms > 0; ms-- {
		h.add(time.Duration(ms) * time.Millisecond)
	}
	if got := h.percentiles(); got != (percentiles{100, 198}) || h.quantile(1) != 200 {
		t.Errorf("%+v, max %d", got, h.quantile(1))
	}
}
