package sched

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// An alarm rings once, as long after each event as the event says.
type alarm struct{ at time.Time }

func (a *alarm) Step(now time.Time, after time.Duration) []string {
	a.at = now.Add(after)
	return []string{"set " + after.String()}
}

func (a *alarm) Tick(time.Time) []string {
	a.at = time.Time{}
	return []string{"ring"}
}

func (a *alarm) Deadline() time.Time { return a.at }

func TestADriverKeepsEventsInOrderAndFollowsTheLatestDeadlineUntilItIsStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		performed := make(chan string, 8)
		driver := NewDriver(Real{}, &alarm{}, func(effect string) { performed <- fmt.Sprint(time.Since(start), " ", effect) })

		driver.Post(time.Second)
		time.Sleep(time.Millisecond)
		driver.Post(5 * time.Second)
		driver.Post(3 * time.Second)
		time.Sleep(10 * time.Second)
		driver.Post(time.Second)
		synctest.Wait()
		driver.Stop()
		driver.Post(time.Second)
		time.Sleep(time.Minute)

		close(performed)
		var got []string
		for effect := range performed {
			got = append(got, effect)
		}
		want := []string{"0s set 1s", "1ms set 5s", "1ms set 3s", "3.001s ring", "10.001s set 1s"}
		if !slices.Equal(got, want) {
			t.Errorf("the effects were %q, want %q", got, want)
		}
	})
}

func TestAwaitReturnsTheFirstReplyOrGivesUpAtItsTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		value, ok := Await(t.Context(), Real{}, time.Minute, func(reply func(int)) {
			time.AfterFunc(time.Second, func() { reply(1); reply(2) })
		})
		if value != 1 || !ok || time.Since(start) != time.Second {
			t.Errorf("got %d, %t after %s, want 1, true after 1s", value, ok, time.Since(start))
		}
		if _, ok := Await(t.Context(), Real{}, time.Minute, func(func(int)) {}); ok {
			t.Error("Await reported a reply, and there was none")
		}
	})
}
