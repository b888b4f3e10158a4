# Every value, with its default. docs/deploying.md explains the choices.

# What `tickyard image` built. The default is for an archive loaded into kind.
image:
  repository: localhost/tickyard
  tag: ""                     # the chart's appVersion if empty; TAG@sha256:… pins it
  pullPolicy: IfNotPresent
  pullSecrets: []             # names of Secrets

# The queues: the keys of tickyard.yaml, or that file's text by
# --set-file config=tickyard.yaml. Empty means the program's own.
config:

# For a game on several continents, each region is a release. Give them all the same
# regions, recordsRedis and TICKYARD_SECRET, and each its own region.
region: ""                    # this release's name in the list
regions: []                   # of {name, url}; it is added to config, which may have it instead
recordsRedis:                 # what the regions share: ratings, results, bans and profiles
  secret: ""                  # a Secret with its URL
  key: url
  tls:                        # for a rediss:// URL
    secret: ""                # a Secret with ca.crt; without one, the public authorities are trusted
    clientCertificate: false  # that Secret also has tls.crt and tls.key, to show to Redis

# A Secret of your own, with the keys that docs/deploying.md lists. If this is empty, a
# Job makes one in the cluster at the first install, and it is never changed or deleted.
existingSecret: ""

log:
  level: info
  format: json

# Node labels to spread each component over. A node that lacks one is left out of the
# reckoning, so add topology.kubernetes.io/zone only where nodes have it.
spreadOver: [kubernetes.io/hostname]

# For every Tickyard container: the authorities of an external Redis, say.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

# More manifests for the release, as objects or as text. Each is rendered as a template.
extraObjects: []

gateway:
  replicas: 2                 # unless autoscaling is enabled
  autoscaling:                # needs metrics-server
    enabled: false
    minReplicas: 2
    maxReplicas: 10
    cpuPercent: 70            # of the request
  service:
    type: LoadBalancer        # ClusterIP behind an Ingress
    port: 80
    annotations: {}
    externalTrafficPolicy: "" # Local for a LoadBalancer, which keeps players' addresses
    # admin.service also takes these:
    loadBalancerClass: ""
    loadBalancerIP: ""
    loadBalancerSourceRanges: []
    ipFamilyPolicy: ""        # PreferDualStack adds IPv6
    ipFamilies: []
    nodePort: 0               # any free one if 0
  tlsSecret: ""               # a kubernetes.io/tls Secret, to serve HTTPS with no Ingress
  origins: []                 # other sites whose pages may connect
  trustedProxies: []          # CIDRs whose X-Forwarded-For is believed
  unlimited: []               # CIDRs with no per-address limits, for load tests
  turn: []                    # URLs; they need TICKYARD_TURN_SECRET in the Secret
  stopDelaySeconds: 15        # it serves on while the load balancer learns that it is going
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 1Gi}
  # Every component also takes these:
  extraArgs: []
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  # So do matchmaker, roomd, scaler and admin:
  serviceAccount:
    annotations: {}           # for a cloud's workload identity
  extraEnv: []                # after all other variables, any of which it can replace
  extraEnvFrom: []

matchmaker:
  replicas: 2
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 512Mi}

roomd:
  replicas: 2                 # unless the scaler is enabled
  maxPlayers: 500             # a pod's seats, those of bots included
  maxMemory: ""               # such as 768MiB; rooms may take half. By default, the container's limit
  webrtc: fast                # or pion
  # Players send UDP straight to the node. With false, the chart passes the restricted
  # Pod Security level, and players come through TURN or the WebSocket.
  hostNetwork: true
  udpPorts: {first: 7000, last: 7099}
  publicIPs: []               # in place of each node's address, so for one node only
  raiseSocketBuffers: false   # a privileged init container raises the node's limits to 4 MiB
  drainSeconds: 300           # for matches that cannot move; at least the longest match
  maxSurge: 100%              # new pods that a rollout starts at once
  replays:                    # see docs/replays.md
    bucket: ""                # https://BUCKET.s3.REGION.amazonaws.com/PREFIX or https://HOST/BUCKET/PREFIX
    region: us-east-1
    secret: ""                # a Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY
    role: false               # the pod's AWS role, in place of that Secret
    maxSize: 8MiB             # of one, from 256KiB to 16MiB
  # No CPU limit: throttling a tick loop makes every player on it stutter.
  resources:
    requests: {cpu: 500m, memory: 256Mi}
    limits: {memory: 1Gi}

scaler:
  enabled: true
  replicas: 2                 # one leads
  minPods: 2                  # with one, a crashed pod's matches wait for it to restart
  maxPods: 20
  buffer: 250                 # seats kept free
  coolDown: 5m
  resources:
    requests: {cpu: 10m, memory: 32Mi}
    limits: {memory: 256Mi}

admin:
  enabled: true
  replicas: 1
  playURL: ""                 # the lobby's, for the console's Watch links; by default the Ingress's
  service:
    type: ClusterIP
    port: 8081
    annotations: {}
  resources:
    requests: {cpu: 10m, memory: 64Mi}
    limits: {memory: 256Mi}

redis:
  # A Secret with the URL of your own Redis, in place of the one below.
  external: {secret: "", key: url}
  image: docker.io/library/redis:8.2-alpine
  maxMemory: 256mb            # leave twice this in the limit, for rewrites of the log
  persistence:
    enabled: true
    size: 2Gi
    storageClass: ""          # the cluster's default
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 640Mi}

nats:
  external: {secret: "", key: url}
  image: docker.io/library/nats:2.12-alpine
  resources:
    requests: {cpu: 50m, memory: 32Mi}
    limits: {memory: 256Mi}

# A CronJob that runs `ctl export`. It exports what all regions share, so one region's is enough.
backup:
  enabled: false
  claim: ""                   # a PersistentVolumeClaim of your own, which outlives the release
  schedule: "17 3 * * *"      # in UTC
  keep: 14                    # files
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 512Mi}

# For the optional containers that need a shell, which Tickyard's image lacks.
shellImage: docker.io/library/busybox:1.37

ingress:
  enabled: false
  className: ""
  host: ""
  tlsSecret: ""
  annotations: {}

networkPolicy:
  enabled: true
  # A policy cannot pick out pods on the host's network by their labels. Name the nodes'
  # networks here, or Redis and NATS take any connection that has their password.
  nodeCIDRs: []
  adminFrom: []               # NetworkPolicy peers; kubectl port-forward needs none
  metricsFrom:
    - namespaceSelector: {}

monitoring:
  serviceMonitor: false       # these two need the Prometheus Operator
  alerts: false
  labels: {}                  # what your Prometheus selects them by
  interval: 15s
  dashboard: false            # a ConfigMap for Grafana's sidecar
  dashboardLabels: {grafana_dashboard: "1"}

# Bots in the cluster. It runs again whenever these values or the image change.
loadtest:
  enabled: false
  url: ""                     # the gateways' Service if empty; helm test uses this too
  queue: ""                   # the first game's name if empty; and this
  pods: 1
  players: 100                # in each pod
  ramp: 10s
  duration: 1m
  resources:
    requests: {cpu: 500m, memory: 512Mi}
