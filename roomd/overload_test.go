package roomd

import (
	"testing"
	"time"
)

func TestARoomIsTooSlowOnlyIfItStaysSo(t *testing.T) {
	r, _ := benchRoom(t)
	for range 20 { // the process is frozen now and then
		for tick := range 100 {
			if r.hogs(map[bool]time.Duration{true: 10 * time.Second, false: time.Millisecond}[tick == 0]) {
				t.Fatal("a quick room was closed")
			}
		}
	}
	ticks := 0
	for !r.hogs(20 * time.Millisecond) {
		ticks++
	}
	if ticks > 200 {
		t.Errorf("a slow one lasted %d ticks", ticks)
	}
}

func TestAPodIsOverloadedWhileItMissesTicks(t *testing.T) {
	r, passTo := benchRoom(t)
	now := time.Duration(0)
	play := func(turnEvery time.Duration) (overloaded bool) {
		for range 4 {
			for end := now + heartbeatEvery; now < end; now += turnEvery {
				passTo(now)
			}
			overloaded = r.pod.overloaded()
		}
		return overloaded
	}
	if play(time.Second/60) || !play(time.Second/30) || play(time.Second/60) {
		t.Error("it did not follow the loop")
	}
}
