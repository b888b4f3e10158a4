package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/tickyard/tickyard/admin"
	"github.com/tickyard/tickyard/internal/cluster/process"
)

const (
	adminTokenVariable = "TICKYARD_ADMIN_TOKEN"
	readTokenVariable  = "TICKYARD_ADMIN_READ_TOKEN"
	// shortToken is the length below which a token might be guessed.
	shortToken = 16
)

type adminCommand struct {
	Listen  string `default:"127.0.0.1:8081" placeholder:"ADDR" help:"Serve the admin API and the console here (${default})."`
	Tokens  string `placeholder:"FILE" help:"Take more tokens from this file, a line each: a name for the audit log, operator or reader, and the token."`
	PlayURL string `name:"play-url" placeholder:"URL" help:"Where players open the lobby, so that the console can link to a room's spectator page."`
	tlsFlags
	serviceFlags
}

func (c *adminCommand) Run(in *invocation) (err error) {
	settings := admin.Settings{PlayURL: c.PlayURL}
	if u, err := url.Parse(c.PlayURL); c.PlayURL != "" && (err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") || strings.ContainsAny(c.PlayURL, "?#")) {
		return usagef("--play-url is %q; write the lobby's address, such as https://play.example.com", c.PlayURL)
	}
	if settings.Tokens, err = adminTokens(os.Getenv(adminTokenVariable), c.Tokens, in.log.logger(c.LogLevel, c.logFormat)); err != nil {
		return err
	}
	if settings.TLS, err = c.serverTLS(); err != nil {
		return err
	}
	if settings.Listener, err = listen("--listen", c.Listen); err != nil {
		return err
	}
	defer settings.Listener.Close()
	return in.serve(c.serviceFlags, os.Getenv(secretVariable), inRegion(func(ctx context.Context, env process.Env) error {
		return admin.Run(ctx, env, settings)
	}))
}

// adminTokens gathers the operator's token, the reader's and those in a file.
func adminTokens(operator, file string, log *slog.Logger) ([]admin.Token, error) {
	tokens := slices.DeleteFunc([]admin.Token{
		{Name: "operator", Secret: strings.TrimSpace(operator), Operator: true},
		{Name: "reader", Secret: strings.TrimSpace(os.Getenv(readTokenVariable))},
	}, func(t admin.Token) bool { return t.Secret == "" })
	if file != "" {
		text, err := readKeyFile(file)
		if err != nil {
			return nil, usagef("--tokens: %w", err)
		}
		listed, err := parseTokens(string(text))
		tokens = append(tokens, listed...)
		if err != nil {
			return nil, usagef("--tokens: %s: %w", file, err)
		}
	}
	if len(tokens) == 0 {
		return nil, usagef("set %s to a random text, such as the output of `openssl rand -hex 32`", adminTokenVariable)
	}
	for i, t := range tokens {
		if j := slices.IndexFunc(tokens[:i], func(other admin.Token) bool { return other.Secret == t.Secret }); j >= 0 {
			return nil, usagef("%s and %s have the same admin token; give each its own", tokens[j].Name, t.Name)
		}
		if len(t.Secret) < shortToken {
			log.Warn("an admin token is short enough to be guessed", "name", t.Name, "bytes", len(t.Secret))
		}
	}
	return tokens, nil
}

var (
	tokenLine = regexp.MustCompile(`^([\pL\pN_.@-]{1,64})\s+(operator|reader)\s+([!-~]+)$`)
	comment   = regexp.MustCompile(`(^|\s)#.*`)
)

// parseTokens reads a file of tokens. Its errors do not quote the bad line, which may hold a
// token.
func parseTokens(text string) (tokens []admin.Token, _ error) {
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		line = strings.TrimSpace(comment.ReplaceAllString(line, ""))
		if line == "" {
			continue
		}
		parts := tokenLine.FindStringSubmatch(line)
		if parts == nil {
			return nil, fmt.Errorf("line %d must be three words in UTF-8: a name, operator or reader, and a token in ASCII", i+1)
		}
		tokens = append(tokens, admin.Token{Name: parts[1], Operator: parts[2] == "operator", Secret: parts[3]})
	}
	return tokens, nil
}
