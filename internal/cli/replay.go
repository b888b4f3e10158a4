package cli

import (
	"fmt"
	"os"

	"github.com/tickyard/tickyard/internal/files/blobstore"
	"github.com/tickyard/tickyard/internal/files/replay"
	"github.com/tickyard/tickyard/roomd"
)

// minReplay leaves room for the largest first frame.
const minReplay size = 256 << 10

// replayFlags say where a pod keeps its matches.
type replayFlags struct {
	ReplayDir     string `placeholder:"DIR" help:"Record each match, and write it to this folder when it ends."`
	ReplayDirSize size   `default:"1GiB" placeholder:"SIZE" help:"Remove the folder's oldest replays to keep them within this (${default})."`
	ReplayBucket  string `placeholder:"URL" help:"Or put it under this URL of an S3-compatible bucket, with the keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."`
	ReplayMaxSize size   `default:"8MiB" placeholder:"SIZE" help:"Stop recording a match when its replay is this large (${default})."`
}

func (f replayFlags) applyReplayFlags(settings *roomd.Settings) (err error) {
	flag := "--replay-dir"
	settings.MaxReplay = int(f.ReplayMaxSize)
	switch {
	case f.ReplayMaxSize < minReplay || f.ReplayMaxSize > replay.MaxFile:
		return usagef("--replay-max-size is %s; it must be from %s to %s", f.ReplayMaxSize, minReplay, size(replay.MaxFile))
	case f.ReplayDir != "" && f.ReplayBucket != "":
		return usagef("give --replay-dir or --replay-bucket, not both")
	case f.ReplayDir != "" && f.ReplayDirSize < f.ReplayMaxSize:
		return usagef("--replay-dir-size is %s, and one replay may take %s; raise it, or lower --replay-max-size", f.ReplayDirSize, f.ReplayMaxSize)
	case f.ReplayDir != "":
		settings.Replays, err = blobstore.NewFolder(f.ReplayDir, int64(f.ReplayDirSize))
	case f.ReplayBucket != "":
		flag = "--replay-bucket"
		settings.Replays, err = blobstore.NewBucket(f.ReplayBucket, os.Getenv)
	}
	if err != nil {
		return usagef("%s: %w", flag, err)
	}
	return nil
}

type replayCommand struct {
	Verify replayVerifyCommand `cmd:"" help:"Simulate a recorded match again, and check that it goes as it did."`
}

type replayVerifyCommand struct {
	File string `arg:"" help:"A replay, from --replay-dir or --replay-bucket."`
}

func (c *replayVerifyCommand) Run(in *invocation) error {
	data, err := readUpTo(c.File, replay.MaxFile+1)
	if err != nil {
		return usageError{err}
	}
	file, err := replay.Parse(data)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	g, err := in.game(file.Game)
	if err != nil {
		return fmt.Errorf("%s: it is of the game %.32q, which this program does not have; use the program that recorded it", c.File, file.Game)
	}
	last, err := file.Verify(in.ctx, g)
	if in.ctx.Err() != nil { // Returning the context's own error would count as a clean stop.
		return fmt.Errorf("%s: interrupted before it was verified", c.File)
	} else if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	fmt.Fprintf(in.Stdout, "%d ticks of %s lead to hash %08x at tick %d, as they did in the match.\n", file.Ticks, g.Name, last.Hash(), last.Tick())
	switch file.Resumed {
	case replay.AfterCrash:
		fmt.Fprintf(in.Stdout, "It starts at tick %d, where the room was restored after a crash.\n", file.FirstTick)
	case replay.AfterMove:
		fmt.Fprintf(in.Stdout, "It starts at tick %d, where the room came from a pod that passed on no recording.\n", file.FirstTick)
	}
	if file.Capped {
		fmt.Fprintln(in.Stdout, "The match went on, but the recording was full.")
	}
	if file.Closed != "" {
		fmt.Fprintf(in.Stdout, "The room closed before its game ended: %q.\n", file.Closed)
	}
	return nil
}
