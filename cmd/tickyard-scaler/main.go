// Command tickyard-scaler sizes a cluster's pods to its players, in Kubernetes.
// It holds no game, so the same program serves every cluster.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/tickyard/tickyard/k8s/scaler"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(scaler.Run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}
