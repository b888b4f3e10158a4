queues:
  - name: derby
    teams: 6        # Each player is a team of one.
    team_size: 1
    min_players: 1
    wait: 3s
    bots: true      # Bots drive the carts that are left.
