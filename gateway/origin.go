package gateway

import (
	"cmp"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// policy returns the content security policy of all that the gateway serves. Only
// its own files run as scripts, so that a name which became markup by some mistake
// could still do nothing.
func (g *gateway) policy() string {
	framers := slices.DeleteFunc(append([]string{"'self'"}, g.settings.Origins...), func(o string) bool { return o == "null" || strings.Contains(o, "[") })
	return cmp.Or(g.settings.Policy, "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'; "+
		"img-src 'self' data: blob:; media-src 'self' data: blob:; connect-src 'self' data: blob:; worker-src 'self' blob:; "+
		"object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors "+strings.Join(framers, " "))
}

var literalBrackets = strings.NewReplacer("[", `\[`, "]", `\]`)

// welcomes reports whether a page may use the gateway. Programs name no origin.
func (g *gateway) welcomes(r *http.Request) bool {
	origin := strings.ToLower(r.Header.Get("Origin"))
	_, host, _ := strings.Cut(origin, "://")
	return origin == "" || strings.EqualFold(host, r.Host) || r.Header.Get("Sec-Fetch-Site") == "same-origin" ||
		slices.ContainsFunc(g.settings.Origins, func(pattern string) bool {
			matches, _ := path.Match(literalBrackets.Replace(pattern), origin)
			return matches || pattern == "*"
		})
}

// checkOrigin keeps other people's pages from using the cluster through their
// visitors' browsers. Every page may read the refusal, so that it can say what is wrong.
func (g *gateway) checkOrigin(next http.Handler) http.Handler {
	policy := g.policy()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Access-Control-Allow-Origin", "*")
		h.Set("Content-Security-Policy", policy)
		h.Set("X-Content-Type-Options", "nosniff")
		switch {
		case r.Method == http.MethodOptions:
			h.Set("Access-Control-Allow-Headers", "Content-Type")
			h.Set("Access-Control-Max-Age", "86400")
			w.WriteHeader(http.StatusNoContent)
		case strings.HasPrefix(r.URL.Path, "/v1/") && !g.welcomes(r):
			g.drop("bad_origin")
			reply(w, http.StatusForbidden, control.Problemf(control.BadOrigin, "pages of %.100q may not use this gateway; its operator can allow them with --origin", r.Header.Get("Origin")))
		default:
			next.ServeHTTP(w, r)
		}
	})
}
