package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/tickyard/tickyard/internal/cli/wasmplayer"
	"github.com/tickyard/tickyard/internal/files/blobstore"
	"github.com/tickyard/tickyard/internal/files/bundle"
	"github.com/tickyard/tickyard/internal/files/replay"
)

// replayFileFlags name a replay, and say where its build may be.
type replayFileFlags struct {
	File         string        `arg:"" help:"A replay, from --replay-dir or --replay-bucket."`
	ReplayDir    string        `placeholder:"DIR" help:"Look here for the bundle that recorded it, if that is not beside the file."`
	ReplayBucket string        `placeholder:"URL" help:"Look in this bucket too, with the keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."`
	ReplayRole   bool          `help:"Reach the bucket with the AWS role of this pod, task or instance."`
	Wasm         bool          `help:"Run the WebAssembly that recorded it, even if this program has the same build id."`
	Timeout      time.Duration `default:"10m" placeholder:"D" help:"Give up after this long (${default})."`
}

// An openReplay is a replay, and the places where its build may be.
type openReplay struct {
	*replay.File
	own      *bundle.Source // this program's game of that name, or nil
	sources  []blobstore.BundleSource
	wasmOnly bool
}

// withReplay reads the file, and has use work on it within the time limit.
func (f replayFileFlags) withReplay(in *invocation, use func(context.Context, openReplay) error) error {
	if f.Timeout <= 0 {
		return usagef("--timeout is %s; it must be more than 0", f.Timeout)
	}
	sources, err := f.bundleSources()
	if err != nil {
		return err
	}
	data, err := readUpTo(f.File, replay.MaxFile+1)
	if err != nil {
		return usageError{err}
	}
	file, err := replay.Parse(data)
	if err != nil {
		return fmt.Errorf("%s: %w", f.File, err)
	}
	opened := openReplay{File: file, sources: sources, wasmOnly: f.Wasm}
	for _, src := range in.Games {
		if src.Game.Name == file.Game {
			opened.own = &src
		}
	}

	ctx, cancel := context.WithTimeoutCause(in.ctx, f.Timeout, fmt.Errorf("it has not been simulated after %s; raise --timeout", f.Timeout))
	defer cancel()
	err = use(ctx, opened)
	switch {
	case err == nil:
		return nil
	case in.ctx.Err() != nil: // Returning the context's own error would count as a clean stop.
		return fmt.Errorf("%s: interrupted before it was verified", f.File)
	}
	return fmt.Errorf("%s: %w", f.File, err)
}

func (f replayFileFlags) bundleSources() ([]blobstore.BundleSource, error) {
	sources := []blobstore.BundleSource{blobstore.Directory(filepath.Dir(f.File))}
	if f.ReplayDir != "" {
		sources = append(sources, blobstore.Directory(f.ReplayDir))
	}
	if f.ReplayBucket != "" {
		bucket, err := openBucket(f.ReplayBucket, f.ReplayRole)
		if err != nil {
			return nil, usagef("--replay-bucket: %w", err)
		}
		sources = append(sources, bucket)
	}
	return sources, nil
}

// hasOwnBuild reports whether this program's game has the replay's build id.
func (r openReplay) hasOwnBuild() bool { return r.own != nil && r.own.Game.Build == r.Build }

// simulator returns the rules that recorded the replay: this program's if they are those, and
// otherwise the stored WebAssembly, which runs until ctx ends.
func (r openReplay) simulator(ctx context.Context) (replay.Simulator, error) {
	// Without Source, an edit to the rules does not show in the build id.
	if r.hasOwnBuild() && r.own.Game.Source != nil && !r.wasmOnly {
		return r.Native(r.own.Game)
	}
	stored, err := r.storedBundle(ctx)
	switch {
	case err == nil:
		return wasmplayer.Open(ctx, stored.Lab(), r.File)
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	case r.wasmOnly:
		return nil, fmt.Errorf("--wasm needs its bundle; %s", r.adviseOnMissingBundle(err))
	case r.hasOwnBuild():
		return r.Native(r.own.Game)
	}
	return nil, fmt.Errorf("%w; %s", r.otherBuild(), r.adviseOnMissingBundle(err))
}

// adviseOnFailure adds to a simulator's error that the stored WebAssembly may yet play the replay.
func (r openReplay) adviseOnFailure(ctx context.Context, simulator replay.Simulator, err error) error {
	if _, isNative := simulator.(replay.Native); !isNative || !bundle.ValidHash(r.Bundle) || ctx.Err() != nil {
		return err
	}
	const advice = "This program's own rules ran it. If code outside Spec.Source has changed since the match, add --wasm to run the WebAssembly that recorded it"
	return fmt.Errorf("%w\n%s", err, advice)
}

// otherBuild says that this program lacks the replay's build.
func (r openReplay) otherBuild() error {
	if r.own == nil {
		return fmt.Errorf("it is of the game %.32q, which this program does not have", r.Game)
	}
	return fmt.Errorf("it needs build %.32q of %s, and this program has build %q", r.Build, r.Game, r.own.Game.Build)
}

func (r openReplay) adviseOnMissingBundle(cause error) string {
	alternative := "use the program that recorded it"
	if r.wasmOnly && r.hasOwnBuild() {
		alternative = "leave out --wasm to run this program's own rules"
	}
	if !bundle.ValidHash(r.Bundle) {
		return alternative
	}
	const advice = "put %s beside it, name its place with --replay-dir or --replay-bucket, or %s (%v)"
	return fmt.Sprintf(advice, bundle.ArchiveName(r.Bundle), alternative, cause)
}

// storedBundle returns the bundle that recorded the replay, from the first place that has it.
func (r openReplay) storedBundle(ctx context.Context) (stored *bundle.Bundle, err error) {
	for _, source := range r.sources {
		if stored, err = readBundle(ctx, source, r.Bundle); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return stored, err
}

func readBundle(ctx context.Context, source blobstore.BundleSource, hash string) (*bundle.Bundle, error) {
	archive, err := source.OpenBundle(ctx, hash)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	stored, err := bundle.Unpack(archive, hash)
	if err != nil {
		return nil, fmt.Errorf("its bundle %s is corrupt (%s); copy or download that again", bundle.ArchiveName(hash), err.Error())
	}
	return stored, nil
}
