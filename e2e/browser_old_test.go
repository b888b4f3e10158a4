//go:build e2e

package e2e

import (
	"net/http"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/browser"
)

// Chromium stands in for an old browser, with a feature taken away from it.
func TestBrowserThatCannotRunAPageIsToldWhy(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		s := startSite(t, "fast")
		unparsable := s.strictly(t, map[string]http.HandlerFunc{"/sdk/error.js": script("syntax from the future")})
		b := &tab{t, browser.Chromium(t, "about:blank")} // It has no probe, since these pages do have errors.
		devtools(b, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: `{
			const lacks = new URLSearchParams(location.search).get("lacks");
			if (lacks === "timeout") delete AbortSignal.timeout;
			if (lacks === "roundRect") delete CanvasRenderingContext2D.prototype.roundRect;
			if (lacks === "WebAssembly") delete globalThis.WebAssembly;
		}`})
		const tooOld = "This browser is too old for this page, which needs Safari 16"
		for url, want := range map[string]string{
			s.url + "/?lacks=timeout":                tooOld,
			s.url + "/?lacks=WebAssembly&queue=solo": "WebAssembly, which is turned off",
			unparsable + "/?lacks=timeout":           tooOld,
			unparsable + "/lab/?lacks=roundRect":     tooOld,
			unparsable + "/replay/?lacks=timeout":    tooOld,
		} {
			b.do(chromedp.Navigate(url)) // It returns once the page's modules have run or failed.
			expectText(t, url, eval[string](b, "document.body.innerText"), want)
			if eval[bool](b, `performance.getEntriesByType("resource").some(({ name }) => name.includes("/v1/")) || "tickyard" in globalThis`) {
				t.Errorf("%s started a client, which could not play", url)
			}
		}
	})
}
