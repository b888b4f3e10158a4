# Google GKE, Standard mode. NOT TESTED: check it against your cluster. Autopilot forbids
# hostNetwork, so start from restricted.yaml there. It assumes:
#
# - A node pool for roomd whose nodes have external addresses, and a firewall rule for it:
#     gcloud container node-pools create rooms --cluster CLUSTER --tags tickyard-rooms \
#       --machine-type n2-standard-2 \
#       --node-labels pool=rooms --node-taints pool=rooms:NoSchedule --enable-autoscaling --max-nodes 10
#     gcloud compute firewall-rules create tickyard-rooms --network CLUSTERS-NETWORK \
#       --allow udp:7000-7099 --target-tags tickyard-rooms
#   The default e2-medium shares its cores, and has less than roomd's one CPU to allocate.
# - A certificate in the Secret play-tls, from cert-manager for example.
#
# The Service is a pass-through load balancer, which leaves a WebSocket open. Behind a GKE
# Ingress, raise the BackendConfig's timeoutSec to hours, or it may close each one early.
# There, gateway.trustedProxies also makes a gateway keep an idle connection for 620 s,
# which is longer than the load balancer's 600 s.
image:
  repository: europe-docker.pkg.dev/PROJECT/games/game
  tag: v1

spreadOver: [kubernetes.io/hostname, topology.kubernetes.io/zone]

gateway:
  autoscaling: {enabled: true}
  tlsSecret: play-tls
  stopDelaySeconds: 30
  service: {port: 443}

roomd:
  nodeSelector: {pool: rooms}
  tolerations:
    - {key: pool, value: rooms, effect: NoSchedule}
  resources:
    requests: {cpu: 1, memory: 512Mi}

redis:
  persistence: {storageClass: standard-rwo} # a volume keeps Redis in one zone

loadtest:
  url: https://play.example.com
