package memredis

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// A Transport takes commands to [Server.Do], and brings back a reply for each.
type Transport func(ctx context.Context, commands [][]string) (replies []any, err error)

// NewClient returns a go-redis client that sends everything through a transport.
func NewClient(send Transport) *redis.Client {
	client := redis.NewClient(&redis.Options{
		PoolSize:                 1,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	})
	client.AddHook(hook{send})
	return client
}

// A hook stands in for all of a client's connections.
type hook struct{ send Transport }

func (hook) DialHook(redis.DialHook) redis.DialHook {
	return func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("memredis has no connections")
	}
}

func (h hook) ProcessHook(redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error { return h.process(ctx, []redis.Cmder{cmd}) }
}

func (h hook) ProcessPipelineHook(redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return h.process
}

func (h hook) process(ctx context.Context, cmds []redis.Cmder) error {
	if cmds[0].Name() == "multi" {
		cmds = cmds[1 : len(cmds)-1] // Every pipeline runs without a break here.
	}
	commands := make([][]string, len(cmds))
	for i, cmd := range cmds {
		commands[i] = make([]string, len(cmd.Args()))
		for j, arg := range cmd.Args() {
			commands[i][j] = formatArg(arg)
		}
		commands[i][0] = strings.ToUpper(commands[i][0])
	}
	replies, err := h.send(ctx, commands)
	if err != nil {
		for _, cmd := range cmds {
			cmd.SetErr(err)
		}
		return err
	}
	for i, cmd := range cmds {
		setReply(cmd, replies[i])
		if err == nil {
			err = cmd.Err()
		}
	}
	return err
}

func formatArg(arg any) string {
	switch arg := arg.(type) {
	case nil:
		return ""
	case string:
		return arg
	case []byte:
		return string(arg)
	case int:
		return strconv.Itoa(arg)
	case int64:
		return strconv.FormatInt(arg, 10)
	case uint8, uint16, uint32, uint64, uint, int8, int16, int32:
		return fmt.Sprint(arg)
	case float64:
		return strconv.FormatFloat(arg, 'f', -1, 64)
	case time.Duration:
		return strconv.FormatInt(arg.Nanoseconds(), 10)
	case bool:
		if arg {
			return "1"
		}
		return "0"
	default:
		panic(fmt.Sprintf("memredis: go-redis may not take an argument of type %T", arg))
	}
}

// setReply gives a command its reply, as go-redis would read it.
func setReply(cmd redis.Cmder, reply any) {
	switch value := reply.(type) {
	case replyError:
		cmd.SetErr(value)
		return
	case status:
		reply = string(value)
	case nil:
		if _, isBool := cmd.(*redis.BoolCmd); !isBool {
			cmd.SetErr(redis.Nil)
		}
		return
	}
	switch cmd := cmd.(type) {
	case *redis.Cmd:
		cmd.SetVal(reply)
	case *redis.StatusCmd:
		cmd.SetVal(reply.(string))
	case *redis.StringCmd:
		cmd.SetVal(reply.(string))
	case *redis.IntCmd:
		cmd.SetVal(reply.(int64))
	case *redis.FloatCmd:
		cmd.SetVal(score(reply.(string)))
	case *redis.BoolCmd:
		cmd.SetVal(reply == "OK" || reply == int64(1))
	case *redis.DurationCmd:
		cmd.SetVal(timeToLive(cmd.Name(), reply.(int64)))
	case *redis.TimeCmd:
		parts := texts(reply)
		cmd.SetVal(time.Unix(int64(score(parts[0])), int64(score(parts[1]))*1000))
	case *redis.SliceCmd:
		cmd.SetVal(reply.([]any))
	case *redis.StringSliceCmd:
		cmd.SetVal(texts(reply))
	case *redis.ScanCmd:
		parts := reply.([]any)
		cmd.SetVal(texts(parts[1]), uint64(score(parts[0].(string))))
	case *redis.MapStringStringCmd:
		fields := map[string]string{}
		for pair := range slices.Chunk(texts(reply), 2) {
			fields[pair[0]] = pair[1]
		}
		cmd.SetVal(fields)
	case *redis.ZSliceCmd:
		members := []redis.Z{}
		for pair := range slices.Chunk(texts(reply), 2) {
			members = append(members, redis.Z{Member: pair[0], Score: score(pair[1])})
		}
		cmd.SetVal(members)
	case *redis.XMessageSliceCmd:
		cmd.SetVal(streamEntries(reply))
	default:
		panic(fmt.Sprintf("memredis: teach setReply to read a %T", cmd))
	}
}

func streamEntries(reply any) (entries []redis.XMessage) {
	for _, item := range reply.([]any) {
		idAndFields := item.([]any)
		entry := redis.XMessage{ID: idAndFields[0].(string), Values: map[string]any{}}
		for pair := range slices.Chunk(texts(idAndFields[1]), 2) {
			entry.Values[pair[0]] = pair[1]
		}
		entries = append(entries, entry)
	}
	return entries
}

func texts(reply any) []string {
	items := reply.([]any)
	list := make([]string, len(items))
	for i, item := range items {
		list[i], _ = item.(string) // A nil is read as an empty string.
	}
	return list
}

func score(text string) float64 {
	n, _ := strconv.ParseFloat(text, 64) // miniredis wrote it.
	return n
}

func timeToLive(command string, n int64) time.Duration {
	switch {
	case n < 0:
		return time.Duration(n) // The key has no expiry, or does not exist.
	case command == "pttl":
		return time.Duration(n) * time.Millisecond
	default:
		return time.Duration(n) * time.Second
	}
}
