package adminapi

import "github.com/tickyard/tickyard/internal/protocol/control"

// Policy is the rules that operators have set for the gateways.
type Policy struct {
	Words         []string `json:"words,omitzero" maxItems:"5000"`
	ChatOff       bool     `json:"chat_off" doc:"In every queue."`
	ChatOffQueues []string `json:"chat_off_queues,omitzero"`
	Maintenance   string   `json:"maintenance,omitzero" maxLength:"500" doc:"What players are told while they cannot queue."`
}

// Words is a word list.
type Words struct {
	Words []string `json:"words" maxItems:"5000" nullable:"false" doc:"Each is a word or a phrase, and matches whole words. A * at either end stands for any letters."`
}

// A ChatSwitch turns chat on or off.
type ChatSwitch struct {
	On    bool   `json:"on"`
	Queue string `json:"queue,omitzero" maxLength:"64" doc:"Without it, the switch that overrides all queues."`
}

// Maintenance starts or ends maintenance.
type Maintenance struct {
	Message string `json:"message" maxLength:"500" doc:"An empty one ends it."`
}

// A NewName is a name that an operator gives to a player.
type NewName struct {
	Name string `json:"name" maxLength:"256" doc:"An empty one lets the player choose again."`
}

// A Rename is a player with the name that an operator gave them.
type Rename struct {
	Player string `json:"player" minLength:"1" maxLength:"256"`
	Name   string `json:"name" minLength:"1" maxLength:"256"`
}

// A Report is one player's complaint about another.
type Report = control.PlayerReport
