// Package embedded runs Redis and NATS inside the process, on loopback, for
// development and tests. Nothing that they hold outlives it.
package embedded

import (
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/nats-io/nats-server/v2/server"
)

// Redis starts an in-memory Redis, and returns its URL and a way to stop it.
func Redis() (url string, stop func(), err error) {
	redis, password := miniredis.NewMiniRedis(), rand.Text()
	redis.RequireAuth(password)
	if err := redis.Start(); err != nil {
		return "", nil, fmt.Errorf("starting the embedded Redis: %w", err)
	}
	done := make(chan struct{})
	var wg sync.WaitGroup
	wg.Go(func() { // miniredis expires keys only when it is told that time has passed.
		const step = 250 * time.Millisecond
		for {
			select {
			case <-done:
				return
			case <-time.After(step):
				redis.FastForward(step)
			}
		}
	})
	stop = func() {
		close(done)
		wg.Wait()
		redis.Close()
	}
	return "redis://:" + password + "@" + redis.Addr(), stop, nil
}

// NATS starts a NATS server, and returns its URL and a way to stop it.
func NATS() (url string, stop func(), err error) {
	password := rand.Text()
	nats, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, Username: "tickyard", Password: password, NoLog: true, NoSigs: true,
	})
	if err != nil {
		return "", nil, fmt.Errorf("starting the embedded NATS: %w", err)
	}
	nats.Start()
	stop = func() {
		nats.Shutdown()
		nats.WaitForShutdown()
	}
	if !nats.ReadyForConnections(30 * time.Second) {
		stop()
		return "", nil, errors.New("the embedded NATS did not start")
	}
	return "nats://tickyard:" + password + "@" + nats.Addr().String(), stop, nil
}
