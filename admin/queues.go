package admin

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/tickyard/tickyard/admin/internal/part"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

func (a *admin) routeQueues() {
	get(a, "list-queues", "/v1/queues", "List the queues, all in one page", a.listQueues)
	get(a, "get-queue", "/v1/queues/{id}", "Inspect a queue", a.getQueue)
	post(a, "pause-queue", "/v1/queues/{id}/pause", http.StatusOK, "Have a queue start no matches; its players keep their places", a.setPaused(true))
	post(a, "resume-queue", "/v1/queues/{id}/resume", http.StatusOK, "Have a paused queue start matches again", a.setPaused(false))
}

func (a *admin) listQueues(ctx context.Context, in *struct {
	Game string `query:"game"`
}) (adminapi.Page[adminapi.Queue], error) {
	queues, err := a.queues(ctx)
	return adminapi.Page[adminapi.Queue]{Items: slices.DeleteFunc(queues, func(q adminapi.Queue) bool { return !passesFilter(in.Game, q.Game) })}, err
}

func (a *admin) queues(ctx context.Context) ([]adminapi.Queue, error) {
	config, err := a.Store.Config.Get(ctx)
	if err != nil {
		return nil, err
	}
	statuses, err := a.Store.Queues.Statuses(ctx, config.Names())
	queues := []adminapi.Queue{}
	for i, status := range statuses {
		q := config.Queues[i]
		queues = append(queues, adminapi.Queue{
			Name: q.Name, Game: q.Game, Waiting: status.Waiting, Paused: slices.Contains(config.Paused, q.Name),
			WaitMS: milliseconds(status.Usual), UnmetSeats: status.Unmet, Teams: q.Teams, TeamSize: q.TeamSize,
			MinPlayers: q.MinPlayers, MaxPlayers: q.MaxPlayers, Bots: q.Bots, Rated: q.Rated, Arena: q.Arena,
		})
	}
	return queues, err
}

func (a *admin) getQueue(ctx context.Context, in *part.Named) (adminapi.Queue, error) {
	queues, err := a.queues(ctx)
	var names []string
	for _, q := range queues {
		names = append(names, q.Name)
		if q.Name == in.ID {
			return q, nil
		}
	}
	return adminapi.Queue{}, cmp.Or(err, noQueue(in.ID, names))
}

func noQueue(name string, names []string) error {
	return problem(http.StatusNotFound, "there is no queue %.64q; there is %s", name, cmp.Or(strings.Join(names, ", "), "none until a matchmaker has run"))
}

func (a *admin) setPaused(paused bool) func(context.Context, *part.Named) (adminapi.Queue, error) {
	return func(ctx context.Context, in *part.Named) (adminapi.Queue, error) {
		q, err := a.getQueue(ctx, in)
		q.Paused = paused
		if err != nil {
			return q, err
		}
		return q, a.Store.Config.Pause(ctx, in.ID, paused)
	}
}
