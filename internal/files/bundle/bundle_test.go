package bundle

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/engine/sim"
)

func sample(t *testing.T, extra string) *Bundle {
	t.Helper()
	b, err := New(&sim.Game{Name: "tag", Build: "b1"}, Files{wasmFile: {0}, entryFile: {1}, extra: {2}})
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestAWrittenBundleReplacesTheLastAndReadsBackTheSame(t *testing.T) {
	dir, b := t.TempDir(), sample(t, "art/new.png")
	for _, b := range []*Bundle{sample(t, "old.png"), b} {
		if err := b.Write(dir); err != nil {
			t.Fatal(err)
		}
	}
	if read, err := Read(dir, "tag", "b1"); err != nil || !reflect.DeepEqual(read, b) {
		t.Errorf("read %v, %v; want %v", read, err, b)
	}
	if _, err := Read(dir, "tag", "b2"); err == nil || !strings.Contains(err.Error(), "it is build b1 of tag") {
		t.Errorf("another build was read: %v", err)
	}
}

func TestWritingNeverRemovesWhatIsNotABundle(t *testing.T) {
	dir := t.TempDir()
	if err := (Files{"tag/rules.go": {1}}).write(dir); err != nil {
		t.Fatal(err)
	}
	err := sample(t, "a").Write(dir)
	if _, missing := os.Stat(filepath.Join(dir, "tag", "rules.go")); err == nil || missing != nil {
		t.Errorf("Write said %v, and the file %v", err, missing)
	}
}

func TestAPackedBundleIsCheckedAgainstItsHash(t *testing.T) {
	var packed bytes.Buffer
	b := sample(t, "a")
	if err := b.Pack(&packed); err != nil {
		t.Fatal(err)
	}
	if got, err := Unpack(bytes.NewReader(packed.Bytes()), b.Hash); err != nil || !reflect.DeepEqual(got, b) {
		t.Errorf("unpacked %v, %v; want %v", got, err, b)
	}
	if _, err := Unpack(&packed, sample(t, "b").Hash); err == nil {
		t.Error("a bundle passed for another")
	}
}
