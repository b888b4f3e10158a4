package podlink

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"time"
)

// maxCall bounds a request, which may hold a room with its replay.
const maxCall = 32 << 20

// A Call is a request of type Q to one pod, which succeeds or says why not. It goes
// straight to the pod's own port, so it needs neither Redis nor NATS.
type Call[Q any] struct {
	Name    string
	Timeout time.Duration
}

// Alive asks whether the process at an address is some instance of a pod.
var Alive = Call[string]{"alive", 400 * time.Millisecond}

// Inherit asks a room's heir to restore it, for a player who has come. It succeeds
// if the room then runs there.
var Inherit = Call[string]{"inherit", 3 * time.Second}

// CloseRoom and MoveRoom are an operator's commands.
var (
	CloseRoom = Call[Command]{"close", 2 * time.Second}
	MoveRoom  = Call[Command]{"move", 12 * time.Second}
)

// A Command names a room under its present owner, so that one that comes late does
// nothing.
type Command struct {
	Room   string `json:"room"`
	Owner  string `json:"owner"` // its token
	Reason string `json:"reason,omitzero"`
	To     string `json:"to,omitzero"` // a pod, or empty for any
}

// A Refusal is a pod's own word on why a call failed.
type Refusal string

func (r Refusal) Error() string { return "the pod refused: " + string(r) }

// Ask makes the call, with a header that authenticates the caller.
func (c Call[Q]) Ask(ctx context.Context, address string, header http.Header, q Q) error {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	body, err := json.Marshal(q)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+address+"/v1/"+c.Name, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = header
	response, err := Client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNoContent {
		return nil
	}
	why, _ := io.ReadAll(io.LimitReader(response.Body, 1<<10))
	return Refusal(strings.TrimSpace(string(why)))
}

// Serve has a pod answer the call.
func (c Call[Q]) Serve(mux *http.ServeMux, answer func(context.Context, Q) error) {
	mux.HandleFunc("POST /v1/"+c.Name, func(w http.ResponseWriter, r *http.Request) {
		var q Q
		err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxCall)).Decode(&q)
		if err == nil {
			err = answer(r.Context(), q)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusConflict)
			return
		}
		w.WriteHeader(http.StatusNoContent)
	})
}
