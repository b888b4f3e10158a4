package cli

import (
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/admin"
)

func TestATokensFileIsReadAsEditorsWriteItAndItsErrorsQuoteNoToken(t *testing.T) {
	read := func(text string) ([]admin.Token, error) {
		file := filepath.Join(t.TempDir(), "tokens")
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return adminTokens("", file, slog.New(slog.DiscardHandler))
	}
	want := []admin.Token{{Name: "zoë", Secret: "s3cret#1", Operator: true}, {Name: "graphs", Secret: "s3cret2"}}
	for _, text := range []string{
		"zoë operator s3cret#1\ngraphs reader s3cret2\n",
		"\ufeff# on call\r\n  zoë\toperator  s3cret#1 # until May\r\n\r\ngraphs reader s3cret2",
	} {
		if got, err := read(text); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v; want %+v", text, got, err, want)
		}
	}
	for text, words := range map[string]string{
		"":                                      "TICKYARD_ADMIN_TOKEN",
		"\ns3cret":                              "line 2",
		"ada admin s3cret":                      "operator or reader",
		"ada operator s3cret too":               "three words",
		"ada operator s3cret\nbo reader s3cret": "ada and bo have the same",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%q: got %v, want an error with %q that quotes no token", text, err, words)
		}
	}
}
