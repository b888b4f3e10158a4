// Package ctl is the operator's command line. It has a command for each route of the
// admin API, and prints tables for people or the API's own JSON for scripts.
package ctl

import (
	"context"
	"io"
)

// Command is the tree of ctl's commands, for kong.
type Command struct {
	URL  string `name:"url" default:"http://127.0.0.1:8081" placeholder:"URL" help:"The admin API (${default}). The token comes from TICKYARD_ADMIN_TOKEN."`
	CA   string `name:"ca" placeholder:"FILE" help:"Trust these authorities (PEM) for https://, in place of the system's."`
	JSON bool   `name:"json" help:"Print JSON."`

	Region string `placeholder:"NAME" predictor:"regions" help:"The region whose pods, rooms, queues and events are meant (the admin's own). Records and the policy are the same in all."`

	Regions struct {
		List  regionsList  `cmd:"" default:"1" help:"List the regions, with their states and loads."`
		Close regionsClose `cmd:"" help:"Have a region start no matches, and send its players to the others. Running matches play on."`
		Open  regionsOpen  `cmd:"" help:"Have a closed region start matches again."`
	} `cmd:"" help:"The clusters that make up one game."`
	Rooms struct {
		List  roomsList  `cmd:"" help:"List the rooms that are being played."`
		Show  roomsShow  `cmd:"" help:"Show a room, with each player's link."`
		Close roomsClose `cmd:"" help:"End a room without a result."`
		Move  roomsMove  `cmd:"" help:"Move a room to another pod while it plays."`
	} `cmd:"" help:"Matches that are being played."`
	Pods struct {
		List    podsList    `cmd:"" help:"List the pods."`
		Show    podsShow    `cmd:"" help:"Show a pod."`
		Drain   podsDrain   `cmd:"" help:"Have a pod move its rooms away and take no more, and wait until it is empty."`
		Undrain podsUndrain `cmd:"" help:"Have a drained pod take rooms again."`
		Scaling podsScaling `cmd:"" help:"Show the scaler's latest decisions."`
	} `cmd:"" help:"The processes that run rooms."`
	Queues struct {
		List   queuesList   `cmd:"" help:"List the queues."`
		Show   queuesShow   `cmd:"" help:"Show a queue."`
		Pause  queuesPause  `cmd:"" help:"Have a queue start no matches. Its players keep their places."`
		Resume queuesResume `cmd:"" help:"Have a paused queue start matches again."`

		Leaderboard queuesLeaderboard `cmd:"" help:"Show a queue's leaderboard, of this season or a past one."`
	} `cmd:"" help:"Where players wait for a match."`
	Players struct {
		List  playersList  `cmd:"" help:"List the people who are in matches."`
		Show  playersShow  `cmd:"" help:"Show a player, with their ratings and any ban."`
		Kick  playersKick  `cmd:"" help:"Take a player out of their match or queue."`
		Ban   playersBan   `cmd:"" help:"Turn a player out, and keep them out."`
		Unban playersUnban `cmd:"" help:"Lift a ban."`
		Bans  playersBans  `cmd:"" help:"List the bans."`

		Export   playersExport   `cmd:"" help:"Print all that is stored about a player, as JSON."`
		Erase    playersErase    `cmd:"" help:"Erase a player from everything but the bans and the audit log."`
		Erasures playersErasures `cmd:"" help:"List the erasures."`
		Rename   playersRename   `cmd:"" help:"Give a player a name in place of their own."`
		Find     playersFind     `cmd:"" help:"Find players by name, even after they have left."`
		Rate     playersRate     `cmd:"" help:"Set a player's rating."`
	} `cmd:"" help:"People."`
	Matches struct {
		List   matchesList   `cmd:"" help:"List the finished matches, newest first."`
		Show   matchesShow   `cmd:"" help:"Show a finished match."`
		Create matchesCreate `cmd:"" help:"Start a match for named players."`
		Void   matchesVoid   `cmd:"" help:"Mark a result as void, and take back its rating changes."`
	} `cmd:"" help:"Results, and matches made to order."`
	Seasons struct {
		List seasonsList `cmd:"" help:"List the seasons that have ended."`
		End  seasonsEnd  `cmd:"" help:"Keep a queue's leaderboard under a name, and start everybody afresh."`
	} `cmd:"" help:"Past leaderboards."`
	Reports struct {
		List    reportsList    `cmd:"" help:"List the reports, newest first."`
		Show    reportsShow    `cmd:"" help:"Show a report, with the chat that led up to it."`
		Dismiss reportsDismiss `cmd:"" help:"Delete a report that has been dealt with."`
	} `cmd:"" help:"What players have reported about each other."`
	Words struct {
		List  wordsList  `cmd:"" help:"List the blocked words."`
		Set   wordsSet   `cmd:"" help:"Replace the blocked words with those in a file."`
		Clear wordsClear `cmd:"" help:"Block no words."`
	} `cmd:"" help:"Words that are blocked in names and chat."`
	Maintenance struct {
		Start maintenanceStart `cmd:"" help:"Keep players from queueing, and tell them why. Running matches play on."`
		End   maintenanceEnd   `cmd:"" help:"Let players queue again."`
	} `cmd:"" help:"Close the game for a while."`
	Chat     chatSwitch    `cmd:"" help:"Turn chat on or off."`
	Policy   policyShow    `cmd:"" help:"Show where chat is off, how many words are blocked, and any maintenance."`
	Announce announce      `cmd:"" help:"Show a text to the players who are connected."`
	Events   events        `cmd:"" help:"Follow the cluster's events. With --json, each is a line."`
	Audit    audit         `cmd:"" help:"List the changes that operators asked for, newest first."`
	Export   exportRecords `cmd:"" help:"Write a backup: the ratings, bans, results, profiles, reports and policy."`
	Import   importRecords `cmd:"" help:"Take in the records of an export. The cluster's own stand if they are as new."`
}

// A Terminal is what a command runs in.
type Terminal struct {
	Context        context.Context
	Stdout, Stderr io.Writer
}

// A session is what each command's Run is given.
type session struct {
	Terminal
	*client
	json bool
}

// ProvideSession is called by kong to make the session for a command.
func (c *Command) ProvideSession(t Terminal) (*session, error) { //nolint:revive // only this package's commands take it
	api, err := newClient(t.Context, c.URL, c.CA, c.Region)
	return &session{t, api, c.JSON}, err
}
