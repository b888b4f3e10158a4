package cli

import (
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
	ReplayDirSize size   `default:"1GiB" placeholder:"SIZE" help:"Remove the folder's oldest replays to keep them and their bundles within this (${default})."`
	ReplayBucket  string `placeholder:"URL" help:"Or put it under this URL of an S3-compatible bucket, with the keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."`
	ReplayRole    bool   `help:"Reach the bucket with the AWS role of this pod, task or instance."`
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
	case f.ReplayRole && f.ReplayBucket == "":
		return usagef("--replay-role needs --replay-bucket")
	case f.ReplayDir != "" && f.ReplayDirSize < f.ReplayMaxSize:
		return usagef("--replay-dir-size is %s, and one replay may take %s; raise it, or lower --replay-max-size", f.ReplayDirSize, f.ReplayMaxSize)
	case f.ReplayDir != "":
		settings.Replays, err = blobstore.NewFolder(f.ReplayDir, int64(f.ReplayDirSize))
	case f.ReplayBucket != "":
		flag = "--replay-bucket"
		settings.Replays, err = openBucket(f.ReplayBucket, f.ReplayRole)
	}
	if err != nil {
		return usagef("%s: %w", flag, err)
	}
	return nil
}

func openBucket(url string, withRole bool) (*blobstore.Bucket, error) {
	if withRole {
		return blobstore.NewBucketWithRole(url)
	}
	return blobstore.NewBucket(url, os.Getenv)
}

type replayCommand struct {
	Verify replayVerifyCommand `cmd:"" help:"Simulate a recorded match again, and check that it goes as it did."`
	Dump   replayDumpCommand   `cmd:"" help:"Print a recorded match's state at one tick, as JSON."`
}
