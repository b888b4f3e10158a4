# The queues that players can join. To check it: go run . config check tickyard.yaml

queues:
  - name: "starter"
    wait: 1s        # for other people, before the match starts
    bots: true      # they take the seats that are left,
    backfill: true  # and give them up to latecomers
    options:        # as in rules/rules.go
      seconds: 60
