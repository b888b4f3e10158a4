package token

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

func TestOnlyAFreshTokenOfTheRightKindAndClusterPasses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		keys, _ := NewKeys(strings.Repeat("a", MinSecret))
		strangers, _ := NewKeys(strings.Repeat("b", MinSecret))
		seat, player := Seat{"p1", "r1", 3, "a", true, "t1"}, control.Player{ID: "p1", Name: "아다 <b>"}
		signed := keys.SignSeat(seat)
		if got, _, err := keys.CheckSeat(signed); got != seat || err != nil {
			t.Errorf("seat: %v, %v", got, err)
		}
		if got, err := keys.CheckPlayer(keys.SignPlayer(player)); got != player || err != nil {
			t.Errorf("player: %v, %v", got, err)
		}
		if keys.CheckService(keys.SignService()) != nil || keys.CheckService(signed) == nil {
			t.Error("a service's token failed, or a seat's passed for one")
		}

		unsigned, _ := jwt.NewWithClaims(jwt.SigningMethodNone, jwt.MapClaims{
			"aud": forSeat.audience, "exp": time.Now().Add(time.Hour).Unix(),
		}).SignedString(jwt.UnsafeAllowNoneSignatureType)
		for name, bad := range map[string]string{
			"empty": "", "a player's": keys.SignPlayer(player), "another cluster's": strangers.SignSeat(seat), "unsigned": unsigned,
		} {
			if got, _, err := keys.CheckSeat(bad); err == nil || got != (Seat{}) {
				t.Errorf("%s token passed as %v", name, got)
			}
		}
		time.Sleep(time.Minute)
		if _, age, _ := keys.CheckSeat(signed); age != time.Minute {
			t.Errorf("a minute after it was signed, a token's age is %v", age)
		}
		time.Sleep(forSeat.life)
		if _, _, err := keys.CheckSeat(signed); err == nil || !strings.Contains(err.Error(), "expired") {
			t.Errorf("an old token: %v", err)
		}
	})
}
