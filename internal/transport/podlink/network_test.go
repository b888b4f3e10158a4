package podlink

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"testing"
)

// A recorder is a pod that passes on the frames that it gets, until its link ends.
type recorder struct {
	Handlers
	frames chan Frame
}

func (r recorder) Accept(Link) Receiver { return r }

func (r recorder) Receive(f Frame) {
	f.Payload = bytes.Clone(f.Payload)
	r.frames <- f
}

func (r recorder) Closed(error) { close(r.frames) }

func newRecorder() recorder { return recorder{Handlers: Handlers{}, frames: make(chan Frame, 1)} }

var network = HTTP{Credentials: func() http.Header { return http.Header{} }}

func serve(t *testing.T, pod Server) (address string, stop func()) {
	mux := http.NewServeMux()
	Serve(t.Context(), mux, pod)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String(), server.Close
}

func TestALinkThatIsClosedFirstDeliversWhatIsQueued(t *testing.T) {
	pod := newRecorder()
	address, _ := serve(t, pod)
	link, err := network.Connect(t.Context(), address, newRecorder())
	if err != nil {
		t.Fatal(err)
	}
	link.Send(Frame{Kind: Close, Stream: 7, Payload: ByCluster})
	link.Close()
	got := <-pod.frames
	if got.Kind != Close || got.Stream != 7 || !bytes.Equal(got.Payload, ByCluster) {
		t.Errorf("the pod got %+v, want the Close of stream 7 with ByCluster", got)
	}
}

func TestOnlyAClosedPortShowsThatNobodyListens(t *testing.T) {
	address, stop := serve(t, newRecorder())
	err := network.Call(t.Context(), address, "unknown", nil, pongTimeout)
	if err == nil || NobodyListens(err) {
		t.Errorf("a call that the pod refused gave %v, want an error that proves nothing", err)
	}

	stop()
	err = network.Call(t.Context(), address, Alive.Name, nil, pongTimeout)
	if !NobodyListens(err) {
		t.Errorf("a call to a closed port gave %v, want a refused connection", err)
	}
	_, err = network.Connect(t.Context(), address, newRecorder())
	if !NobodyListens(err) {
		t.Errorf("a link to a closed port gave %v, want a refused connection", err)
	}
}
