package remote

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"
)

// A forwarder is the hook that passes the commands of a link's client to its present connections.
type forwarder struct{ link *Link }

func (forwarder) DialHook(next redis.DialHook) redis.DialHook { return next }

func (f forwarder) ProcessHook(redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		return f.forward([]redis.Cmder{cmd}, func(conn *Conn) error {
			if _, hasDeadline := ctx.Deadline(); hasDeadline {
				return conn.Client.Process(ctx, cmd)
			}
			return conn.Batched.Process(ctx, cmd)
		})
	}
}

func (f forwarder) ProcessPipelineHook(redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		return f.forward(cmds, func(conn *Conn) error {
			pipe, queued := conn.Client.Pipeline(), cmds
			if cmds[0].Name() == "multi" {
				pipe, queued = conn.Client.TxPipeline(), cmds[1:len(cmds)-1]
			}
			if err := pipe.BatchProcess(ctx, queued...); err != nil {
				return err
			}
			_, err := pipe.Exec(ctx)
			return err
		})
	}
}

func (f forwarder) forward(cmds []redis.Cmder, send func(*Conn) error) error {
	if conn := f.link.conn.Load(); conn != nil {
		err := send(conn)
		if _, isReply := errors.AsType[redis.Error](err); isReply || err == nil {
			f.link.replies.Add(1)
			return err
		}
		if f.link.conn.Load() == conn {
			return err
		}
	}
	for _, cmd := range cmds {
		cmd.SetErr(ErrAway)
	}
	return ErrAway
}
