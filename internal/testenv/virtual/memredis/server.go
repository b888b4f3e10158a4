// Package memredis is a Redis for simulations: it has no socket and no goroutine, follows
// a clock that it is given, and can forget its latest writes.
//
// miniredis carries out the commands. Scripts run here instead, since miniredis makes a
// new Lua interpreter for each, which takes many times longer than the script does.
package memredis

import (
	"bufio"
	"bytes"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/alicebob/miniredis/v2/server"
)

// A reply is nil, an int64, a string, a status, a replyError, or a []any of replies.
type (
	status     string
	replyError string
)

func (e replyError) Error() string { return string(e) }

// RedisError marks an error as the server's own, for go-redis.
func (replyError) RedisError() {}

// A Write is one command that may have changed a key. A script makes any number.
type Write struct {
	At   time.Time
	Args []string // The command in upper case, the key, and the rest.
}

// A Server is one Redis. It is not safe for concurrent use.
type Server struct {
	now     func() time.Time
	scripts *interpreter
	journal []Write

	keys *miniredis.Miniredis
	db   *miniredis.RedisDB
	// agedAt says when each key's time to live was last brought up to date. miniredis
	// counts down only when it is told to.
	agedAt   map[string]time.Time
	readOnly map[string]bool // By command.

	commands *server.Server
	peer     *server.Peer
	output   bytes.Buffer
}

// New returns an empty server. The caller must close it.
func New(now func() time.Time) *Server {
	s := &Server{now: now, keys: miniredis.NewMiniRedis(), agedAt: map[string]time.Time{}, readOnly: map[string]bool{}}
	// Dialling is the way to have miniredis set up its commands without listening.
	conn, err := s.keys.Dial()
	if err != nil {
		panic(err)
	}
	_ = conn.Close() // A pipe closes without fail.
	s.db, s.commands = s.keys.DB(0), s.keys.Server()
	s.peer = server.NewPeer(bufio.NewWriter(&s.output))
	s.scripts = newInterpreter(s.call)
	return s
}

// Close frees the server.
func (s *Server) Close() {
	s.scripts.state.Close()
	s.keys.Close()
}

// Do runs a command, which may be EVAL or EVALSHA, and returns its reply and its writes.
func (s *Server) Do(args []string) (reply any, writes []Write) {
	before := len(s.journal)
	switch args[0] {
	case "EVAL":
		reply = s.scripts.eval(args[1], args[2:])
	case "EVALSHA":
		reply = s.scripts.evalSHA(args[1], args[2:])
	default:
		reply = s.call(args)
	}
	return reply, slices.Clip(s.journal[before:])
}

// FlushScripts empties the script cache, as a restart does.
func (s *Server) FlushScripts() { clear(s.scripts.loaded) }

// RollBack undoes the writes that came after some time, and returns them.
func (s *Server) RollBack(to time.Time) (lost []Write) {
	kept := len(s.journal)
	for kept > 0 && s.journal[kept-1].At.After(to) {
		kept--
	}
	lost, s.journal = s.journal[kept:], slices.Clip(s.journal[:kept])
	s.db.FlushDB()
	clear(s.agedAt)
	for _, write := range s.journal {
		s.dispatch(write.At, write.Args)
	}
	return lost
}

// call runs a command that is not a script.
func (s *Server) call(args []string) any {
	now, name := s.now(), args[0]
	if name == "TIME" {
		return []any{strconv.FormatInt(now.Unix(), 10), strconv.Itoa(now.Nanosecond() / 1000)}
	}
	readOnly, known := s.readOnly[name]
	if !known {
		readOnly = s.commands.IsReadOnlyCommand(name)
		s.readOnly[name] = readOnly
	}
	if !readOnly && len(args) > 1 && name != "INFO" {
		s.journal = append(s.journal, Write{now, args})
	}
	return s.dispatch(now, args)
}

func (s *Server) dispatch(now time.Time, args []string) any {
	for _, key := range s.keysOf(args) {
		s.age(key, now)
	}
	s.keys.SetTime(now)
	s.output.Reset()
	s.commands.Dispatch(s.peer, args)
	s.peer.Flush()
	reply, _ := parseReply(s.output.String())
	return withPlainScores(args, reply)
}

// withPlainScores writes scores as Redis does. miniredis gives a large one an exponent.
func withPlainScores(args []string, reply any) any {
	switch value := reply.(type) {
	case string:
		if args[0] == "ZSCORE" {
			return formatNumber(score(value))
		}
	case []any:
		if args[0][0] == 'Z' && slices.ContainsFunc(args, func(arg string) bool { return strings.EqualFold(arg, "WITHSCORES") }) {
			for i := 1; i < len(value); i += 2 {
				value[i] = formatNumber(score(value[i].(string)))
			}
		}
	}
	return reply
}

// keysOf returns the keys that a command may look at.
func (s *Server) keysOf(args []string) []string {
	switch args[0] {
	case "KEYS", "SCAN", "DBSIZE":
		return s.db.Keys()
	case "DEL", "UNLINK", "EXISTS", "MGET", "RENAME":
		return args[1:]
	default:
		return args[1:min(2, len(args))]
	}
}

// age counts down a key's time to live, and deletes the key if that has run out.
func (s *Server) age(key string, now time.Time) {
	passed := now.Sub(s.agedAt[key])
	if passed == 0 {
		return
	}
	s.agedAt[key] = now
	switch ttl := s.db.TTL(key); {
	case ttl > passed:
		s.db.SetTTL(key, ttl-passed)
	case ttl > 0:
		s.db.Del(key)
	}
}

// parseReply splits the first reply off some RESP2. The strings share the text's memory.
func parseReply(text string) (reply any, rest string) {
	line, rest, _ := strings.Cut(text[1:], "\r\n")
	switch text[0] {
	case '+':
		return status(line), rest
	case '-':
		return replyError(line), rest
	}
	n, _ := strconv.ParseInt(line, 10, 64) // miniredis wrote it.
	switch {
	case text[0] == ':':
		return n, rest
	case n < 0:
		return nil, rest
	case text[0] == '$':
		return rest[:n], rest[n+2:]
	}
	items := make([]any, n)
	for i := range items {
		items[i], rest = parseReply(rest)
	}
	return items, rest
}
