package edge

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/files/bundle"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

func TestAFileHasItsOwnTypeWhetherOrNotItIsCompressed(t *testing.T) {
	for name, want := range map[string]string{
		"map.tmj":         "application/json",
		"map.tmx":         "application/xml",
		"notes.unheardof": "text/plain; charset=utf-8",
		"LICENSE":         "text/plain; charset=utf-8",
	} {
		s := newSite(bundle.Files{name: []byte(strings.Repeat("1, ", 1000))}, "no-cache")
		for _, encoding := range []string{"gzip", ""} {
			request := httptest.NewRequest(http.MethodGet, "/"+name, nil)
			request.SetPathValue("file", name)
			request.Header.Set("Accept-Encoding", encoding)
			response := httptest.NewRecorder()
			s.ServeHTTP(response, request)
			expect.Equal(t, "the encoding of "+name, response.Header().Get("Content-Encoding"), encoding)
			expect.Equal(t, "the type of "+name, response.Header().Get("Content-Type"), want)
		}
	}
}
