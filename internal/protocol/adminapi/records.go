package adminapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A Record is one of the things that outlast matches. It has one of its fields.
type Record struct {
	Rating  *Ranking        `json:"rating,omitzero"`
	Ban     *Ban            `json:"ban,omitzero"`
	Result  *control.Result `json:"result,omitzero"`
	Profile *Profile        `json:"profile,omitzero"`
	Erasure *Erasure        `json:"erasure,omitzero"`
	Rename  *Rename         `json:"rename,omitzero"`
	Report  *Report         `json:"report,omitzero"`
	Policy  *Policy         `json:"policy,omitzero"`

	Season       *Season   `json:"season,omitzero" doc:"For a rating of a season that has ended."`
	SeasonBegan  time.Time `json:"season_began,omitzero" doc:"For any other rating, when its queue's last season ended."`
	AfterErasure time.Time `json:"after_erasure,omitzero" doc:"For a player who has come back, when their erasure finished."`
}

// A Profile is what a studio's code keeps for one player.
type Profile struct {
	Player   string          `json:"player" minLength:"1" maxLength:"256"`
	Revision int             `json:"revision" minimum:"1" doc:"How often it has changed. An import replaces only a lower one."`
	Data     json.RawMessage `json:"data" doc:"A JSON object of at most 16 KiB."`
}

// Check reports what is wrong with a record, beyond what its tags say.
func (r Record) Check() error {
	kinds := 0
	for _, has := range []bool{r.Rating != nil, r.Ban != nil, r.Result != nil, r.Profile != nil, r.Erasure != nil, r.Rename != nil, r.Report != nil, r.Policy != nil} {
		if has {
			kinds++
		}
	}
	if kinds != 1 {
		return errors.New(`a record must have exactly one of "rating", "ban", "result", "profile", "erasure", "rename", "report" and "policy"`)
	}
	if r.Result != nil && (r.Result.ID == "" || len(r.Result.ID) > 64 || len(r.Result.Everyone()) == 0) {
		return errors.New("a result needs an id of up to 64 bytes, and standings")
	}
	if r.Report != nil && (r.Report.Reporter.ID == "" || r.Report.Reported.ID == "") {
		return errors.New("a report needs the ids of both players")
	}
	if r.Season != nil && (r.Rating == nil || r.Rating.Queue != r.Season.Queue) {
		return errors.New("a season must come with a rating of the same queue")
	}
	if r.Profile != nil {
		return control.CheckProfile(r.Profile.Data)
	}
	return r.checkNames()
}

// Owner returns the player whose rating, profile or name the record is, or "".
func (r Record) Owner() string {
	switch {
	case r.Rating != nil:
		return r.Rating.Player
	case r.Rename != nil:
		return r.Rename.Player
	case r.Profile != nil:
		return r.Profile.Player
	}
	return ""
}

// Players returns the ids of those whose erasure would change or delete the record.
func (r Record) Players() []string {
	switch {
	case r.Result != nil:
		return r.Result.Players()
	case r.Report != nil:
		return r.Report.Players()
	case r.Owner() != "":
		return []string{r.Owner()}
	}
	return nil
}

// Queue returns the queue of a rating or a result, or "".
func (r Record) Queue() string {
	switch {
	case r.Rating != nil:
		return r.Rating.Queue
	case r.Result != nil:
		return r.Result.Queue
	}
	return ""
}

// checkNames refuses a name that no player could have had.
func (r Record) checkNames() error {
	isControl := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }
	for _, name := range r.names() {
		if strings.ContainsFunc(name, isControl) {
			return fmt.Errorf("the name %.40q has a line break or another control character", name)
		}
	}
	return nil
}

func (r Record) names() (names []string) {
	switch {
	case r.Rename != nil:
		names = append(names, r.Rename.Name)
	case r.Rating != nil:
		names = append(names, r.Rating.Name)
	case r.Report != nil:
		names = append(names, r.Report.Reporter.Name, r.Report.Reported.Name)
	case r.Result != nil:
		for _, s := range r.Result.Everyone() {
			names = append(names, s.Name)
		}
	}
	return names
}
