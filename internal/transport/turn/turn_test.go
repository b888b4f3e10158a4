package turn

import (
	"fmt"
	"testing"
	"time"
)

func TestCredentialsMatchThoseOfOpenSSL(t *testing.T) {
	// printf %s USERNAME | openssl dgst -sha1 -hmac sesame -binary | base64
	const want = "[{[turn:a turns:b] 1600:fdee430d40bd57de QjEvSLv8BSoiq0UoZsxyIFqYWOg=}]"
	if got := fmt.Sprint(Servers{[]string{"turn:a", "turns:b"}, "sesame"}.Admit("ada", time.Unix(1000, 0))); got != want {
		t.Errorf("got %s; want %s", got, want)
	}
	if none := (Servers{}).Admit("ada", time.Now()); none != nil {
		t.Errorf("with no servers: got %v, want nil", none)
	}
}

func TestURLs(t *testing.T) {
	for url, want := range map[string]bool{
		"turn:turn.example": true, "turns:turn.example:443?transport=tcp": true, "turn:[2001:db8::1]:3478": true, "turn:192.0.2.1?transport=udp": true,
		"": false, "turn:": false, "turn://turn.example": false, "stun:turn.example": false, "turn.example:3478": false,
		"turn:u:p@turn.example": false, "turn:a:0": false, "turn:a:65536": false, "turn:a?transport=quic": false,
	} {
		if ValidURL(url) != want {
			t.Errorf("%q: want %v", url, want)
		}
	}
}
