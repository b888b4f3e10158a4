queues:
  # One player alone on the pitch, whom nothing else can move.
  - { name: solo, game: bumper, teams: 2, team_size: 1, min_players: 1, wait: 10ms, bots: false, options: { seconds: 180 } }
  - { name: pair, game: bumper, teams: 2, team_size: 1, min_players: 2, bots: false, options: { seconds: 180 } }
  - { name: brief, game: bumper, teams: 2, team_size: 4, min_players: 1, wait: 10ms, bots: true, options: { seconds: 2 } }
  # One doll alone on the bench.
  - { name: bench, game: brawl, teams: 8, team_size: 1, min_players: 1, wait: 10ms, bots: false, options: { seconds: 180 } }
  - { name: doubles, game: bumper, teams: 2, team_size: 2, min_players: 1, wait: 10ms, bots: true, options: { seconds: 2 } }
  - { name: duel, game: bumper, teams: 2, team_size: 1, rated: true, skill_window: 50, options: { seconds: 8 } }
  - { name: pit, game: brawl, arena: true, max_players: 6, bots: true, options: { seconds: 180 } }
