package control

// An ICEServer is a way to a pod that cannot be reached directly. It has the
// shape of a browser's RTCIceServer.
type ICEServer struct {
	URLs       []string `json:"urls"`
	Username   string   `json:"username"`
	Credential string   `json:"credential"`
}
