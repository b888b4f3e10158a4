package matchmaker

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/matchmaker/internal/worker"
)

// rereadEvery is how often the file is read. A change counts once it has been
// read twice, so that a file caught half saved removes no queue.
const rereadEvery = 400 * time.Millisecond

// A configFile keeps the configuration in Redis in step with this matchmaker's file.
// It writes only when the file changes or Redis has none, so matchmakers with
// different files, as in a rollout, do not fight.
type configFile struct {
	process.Env
	settings Settings
	text     []byte // the last that was applied
	applied  atomic.Pointer[queue.Config]
}

func (c *configFile) start(ctx context.Context) error {
	text, err := c.settings.ReadConfig()
	if err != nil {
		return process.ConfigError{Err: err}
	}
	config, err := c.parse(ctx, text)
	if err != nil {
		return err
	}
	// A matchmaker that is in the wrong place must not replace the configuration there.
	if err := worker.CheckRegion(ctx, workerEnv(c.Env, c), len(config.Regions) > 0); err != nil {
		return err
	}
	return c.store(ctx, text, config)
}

func (c *configFile) apply(ctx context.Context, text []byte) error {
	config, err := c.parse(ctx, text)
	if err != nil {
		return err
	}
	return c.store(ctx, text, config)
}

// parse checks a text against this program's games, those on the pods, and the region.
func (c *configFile) parse(ctx context.Context, text []byte) (queue.Config, error) {
	pods, err := c.Store.Fleet.Pods(ctx)
	if err != nil {
		return queue.Config{}, fmt.Errorf("reading the fleet from Redis: %w", err)
	}
	games := slices.Clone(c.settings.Games)
	for _, pod := range pods {
		for _, b := range pod.Builds {
			if pod.Live() && !slices.ContainsFunc(games, func(r queue.Rules) bool { return r.Build == b.Build }) {
				games = append(games, b.Rules)
			}
		}
	}
	config := queue.DefaultConfig(c.settings.Games)
	if text != nil {
		config, err = queue.Parse(text, games)
	}
	if err == nil && config.Webhook != "" && c.settings.Webhook == nil {
		err = errors.New("results.webhook is set, so TICKYARD_WEBHOOK_SECRET must be too")
	}
	if c.Region == "" && c.settings.MayRunAlone {
		config = config.WithoutRegions()
	}
	if err := cmp.Or(err, process.CheckListed(c.Region, config)); err != nil {
		return queue.Config{}, process.ConfigError{Err: fmt.Errorf("%s: %w", c.settings.ConfigName, err)}
	}
	return config, nil
}

func (c *configFile) store(ctx context.Context, text []byte, config queue.Config) error {
	if err := c.Store.Config.Set(ctx, config); err != nil {
		return fmt.Errorf("storing the queues in Redis: %w", err)
	}
	c.text = text
	c.applied.Store(&config)
	return nil
}

// watch applies each change to the file. One that is refused is tried again,
// since the pods that it needs may yet come.
func (c *configFile) watch(ctx context.Context) {
	lastRead, lastError := c.text, ""
	for sched.Sleep(ctx, rereadEvery) {
		text, err := c.settings.ReadConfig()
		if err == nil && bytes.Equal(text, lastRead) && !bytes.Equal(text, c.text) {
			err = c.apply(ctx, text)
			if err == nil {
				c.Log.Info("the configuration has changed", "queues", len(c.applied.Load().Queues))
			}
		}
		lastRead = text
		if err == nil {
			lastError = ""
		} else if err.Error() != lastError && ctx.Err() == nil {
			lastError = err.Error()
			c.Log.Error("keeping the old configuration", "error", err)
		}
	}
}
