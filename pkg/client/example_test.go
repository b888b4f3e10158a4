package client_test

import (
	"context"
	"fmt"

	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/pkg/client"
	"github.com/tickyard/tickyard/pkg/game"
)

// A guest joins "tickyard dev", and the game's own bot plays their match.
func Example() {
	ctx := context.Background()
	guest, err := client.Dial(ctx, "http://127.0.0.1:8080", client.Options{Games: []*game.Game{bumper.Game}, Name: "Ada"})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer guest.Close()

	match, err := guest.Play(ctx, "bumper", client.PlayOptions{Bot: true})
	if err != nil {
		fmt.Println(err)
		return
	}
	<-match.Done()
	fmt.Println(match.Result())
}

// A player hears a kick as soon as it is predicted, and a goal only once it is certain.
func ExampleEvent() {
	ctx := context.Background()
	guest, err := client.Dial(ctx, "http://127.0.0.1:8080", client.Options{Games: []*game.Game{bumper.Game}})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer guest.Close()

	match, err := guest.Play(ctx, "bumper", client.PlayOptions{Bot: true, OnEvent: func(e client.Event) {
		switch {
		case e.Type == "kick" && e.First:
			fmt.Printf("a kick: %+v\n", e.Data)
		case e.Type == "goal" && e.Status == client.EventConfirmed:
			fmt.Printf("a goal: %+v\n", e.Data)
		}
	}})
	if err != nil {
		fmt.Println(err)
		return
	}
	<-match.Done()
}

// A spectator prints the events of a match, whose room a player or an operator has shared.
func ExampleClient_Watch() {
	ctx := context.Background()
	guest, err := client.Dial(ctx, "http://127.0.0.1:8080", client.Options{Games: []*game.Game{bumper.Game}})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer guest.Close()

	match, err := guest.Watch(ctx, "ROOM", client.WatchOptions{
		OnEvent: func(e client.Event) { fmt.Printf("tick %d: %s %+v\n", e.Tick, e.Type, e.Data) },
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(match.Result())
}

// A bot plays each match that a tournament's backend arranges for it.
func ExampleClient_AwaitMatch() {
	ctx := context.Background()
	entrant, err := client.Dial(ctx, "http://127.0.0.1:8080", client.Options{Games: []*game.Game{bumper.Game}, Name: "Ada"})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer entrant.Close()

	fmt.Println("enter", entrant.ID(), "in the tournament")
	for {
		match, err := entrant.AwaitMatch(ctx, client.PlayOptions{Bot: true})
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(match.Result())
	}
}
