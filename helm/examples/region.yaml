# One of a game's regions. Install each with this file and its own name:
#
#   helm install tickyard helm/tickyard -n tickyard -f helm/examples/region.yaml --set region=us
region: eu
regions:
  - {name: eu, url: "https://eu.example.com"}
  - {name: us, url: "https://us.example.com"}
  - {name: asia, url: "https://asia.example.com"}
config:
  queues:
    - {name: bumper}

# Make these Secrets in each cluster first. TICKYARD_SECRET must be the same in all.
existingSecret: tickyard
recordsRedis:
  secret: records-redis
  tls: {secret: records-tls}
