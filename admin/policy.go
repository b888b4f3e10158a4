package admin

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/tickyard/tickyard/admin/internal/part"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/wordlist"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

func (a *admin) routePolicy() {
	get(a, "get-policy", "/v1/policy", "Show the word list, where chat is off, and any maintenance", a.getPolicy)
	post(a, "set-words", "/v1/policy/words", http.StatusOK, "Replace the list of words that are blocked in names and chat", a.setWords)
	post(a, "set-chat", "/v1/policy/chat", http.StatusOK, "Turn chat on or off, for a queue or altogether", a.setChat)
	post(a, "set-maintenance", "/v1/policy/maintenance", http.StatusOK, "Keep players from queueing, or let them again", a.setMaintenance)
}

func (a *admin) getPolicy(ctx context.Context, _ *struct{}) (adminapi.Policy, error) {
	p, err := a.Store.Policy.Get(ctx)
	return adminapi.Policy(p), err
}

func (a *admin) setWords(ctx context.Context, in *body[adminapi.Words]) (adminapi.Policy, error) {
	words := in.Body.Words
	if err := wordlist.CheckAll(words); err != nil {
		return adminapi.Policy{}, unprocessable("%v", err)
	}
	slices.Sort(words)
	if err := a.Store.Policy.SetWords(ctx, slices.Compact(words)); err != nil {
		return adminapi.Policy{}, err
	}
	return a.getPolicy(ctx, nil)
}

func (a *admin) setChat(ctx context.Context, in *body[adminapi.ChatSwitch]) (adminapi.Policy, error) {
	queue := in.Body.Queue
	was, err := a.getPolicy(ctx, nil)
	if err != nil {
		return was, err
	}
	if queue != "" && !slices.Contains(was.ChatOffQueues, queue) { // A removed queue can still be turned on.
		if _, err := a.getQueue(ctx, &part.Named{ID: queue}); err != nil {
			return was, err
		}
	}
	if err := a.Store.Policy.SetChat(ctx, queue, in.Body.On); err != nil {
		return was, err
	}
	return a.getPolicy(ctx, nil)
}

func (a *admin) setMaintenance(ctx context.Context, in *body[adminapi.Maintenance]) (adminapi.Policy, error) {
	message := strings.TrimSpace(in.Body.Message)
	if message == "" && in.Body.Message != "" {
		return adminapi.Policy{}, unprocessable("the message is blank")
	}
	if err := a.Store.Policy.SetMaintenance(ctx, message); err != nil {
		return adminapi.Policy{}, err
	}
	if message != "" {
		if err := a.postNotice(ctx, cluster.Notice{Announce: true, Text: message}); err != nil {
			return adminapi.Policy{}, err
		}
	}
	return a.getPolicy(ctx, nil)
}
