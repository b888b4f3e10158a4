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
