# Every optional part at once, but for the privileged container of roomd.raiseSocketBuffers.
config:
  queues: [{name: bumper}]
image: {repository: "registry.example:5000/game", tag: "7", pullSecrets: [pull]}
extraEnv: [{name: TICKYARD_REDIS_CA, value: /ca/ca.crt}]
extraVolumes: [{name: ca, secret: {secretName: ca}}]
extraVolumeMounts: [{name: ca, mountPath: /ca}]
extraObjects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}-extra"}}]
backup: {enabled: true, claim: backups}
admin:
  service:
    type: LoadBalancer
    loadBalancerClass: example.com/lb
    loadBalancerIP: 192.0.2.1
    loadBalancerSourceRanges: [192.0.2.0/24]
    ipFamilyPolicy: PreferDualStack
    ipFamilies: [IPv4]
    nodePort: 30001
gateway:
  serviceAccount: {annotations: {example.com/role: gateway}}
  extraEnv: [{name: TICKYARD_LOG_LEVEL, value: debug}]
  extraEnvFrom: [{secretRef: {name: accounts}}]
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
