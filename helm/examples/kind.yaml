# A laptop, with the cluster of kind-cluster.yaml. Not tested.
gateway:
  service: {type: ClusterIP}
  stopDelaySeconds: 2
roomd:
  maxPlayers: 100
  resources:
    requests: {cpu: 100m}
scaler:
  maxPods: 4
  buffer: 50
  coolDown: 30s
