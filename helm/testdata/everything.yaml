# Every optional part at once.
config:
  queues: [{name: bumper}]
image: {repository: "registry.example:5000/game", tag: "7", pullSecrets: [pull]}
extraEnv: [{name: TICKYARD_REDIS_CA, value: /ca/ca.crt}]
extraVolumes: [{name: ca, secret: {secretName: ca}}]
extraVolumeMounts: [{name: ca, mountPath: /ca}]
gateway:
  autoscaling: {enabled: true}
  service: {type: NodePort, annotations: {example.com/a: b}}
  tlsSecret: tls
  origins: [https://example.com]
  trustedProxies: [10.0.0.0/8]
  unlimited: [10.0.0.0/8]
  turn: ["turn:turn.example.com:3478"]
  extraArgs: [--no-guests]
  podLabels: {a: b}
  podAnnotations: {a: b}
roomd:
  nodeSelector: {pool: rooms}
  tolerations: [{key: pool, operator: Exists}]
  priorityClassName: high
  replays: {bucket: "https://store.example/bucket/replays", region: auto, secret: bucket-keys, maxSize: 2MiB}
ingress: {enabled: true, className: any, host: play.example.com, tlsSecret: tls, annotations: {example.com/a: b}}
redis: {persistence: {storageClass: fast}}
networkPolicy:
  nodeCIDRs: [10.0.0.0/16]
  adminFrom: [{podSelector: {}}]
monitoring: {serviceMonitor: true, alerts: true, dashboard: true, labels: {release: prometheus}}
loadtest: {enabled: true, url: "https://play.example.com"}
