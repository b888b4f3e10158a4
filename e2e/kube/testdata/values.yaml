# Pods of four rooms each, so that a few bots fill three of them.
config:
  placement: spread
  queues:
    - {name: bumper, teams: 2, team_size: 2, min_players: 1, wait: 500ms, bots: true}
    - {name: long, game: bumper, teams: 2, team_size: 2, min_players: 4, bots: false, options: {seconds: 180, goals: 99}}
    - {name: brief, game: bumper, teams: 2, team_size: 2, min_players: 4, bots: false, options: {seconds: 2}}
    - {name: pair, game: bumper, teams: 2, team_size: 1, min_players: 2, bots: false, options: {seconds: 180}}

log: {format: text}

gateway:
  service: {type: NodePort}
  unlimited: [0.0.0.0/0]
  stopDelaySeconds: 5
  serviceAccount: {annotations: {example.com/role: gateway}}
  extraEnv: [{name: TICKYARD_JWT_KEY, value: ""}] # The chart sets this one too.
roomd:
  maxPlayers: 16
  # A request is also a pod's weight when the processor is full, as it is in a rollout here.
  # So the other services keep the chart's requests.
  resources:
    requests: {cpu: 250m}
scaler:
  minPods: 1
  maxPods: 3
  buffer: 4
  coolDown: 10s
admin:
  service: {type: NodePort}
networkPolicy:
  adminFrom:
    - ipBlock: {cidr: 0.0.0.0/0}
