# The queues that the stock tickyard binary has when it is given no --config.
queues:
  - name: bumper       # what players ask for, as in /?queue=bumper
    game: bumper       # left out, it is the queue's name
    teams: 2
    team_size: 4
    min_players: 1     # a full match starts at once; one with this many starts
    wait: 5s           # when a player has waited this long
    bots: true         # the game's bot takes the seats that are left
    snapshot_rate: 30  # a second; it must divide the game's tick rate
    options:           # the game's own
      seconds: 120
      goals: 5

  - name: brawl
    teams: 8           # teams of one: each for themselves
    team_size: 1
    min_players: 1
    wait: 5s
    bots: true
    options:
      seconds: 150
      score: 20

  - name: duel
    game: bumper
    teams: 2
    team_size: 1
    min_players: 2
    bots: false
    options:
      goals: 3
