# For a namespace at the restricted Pod Security level, behind an Ingress. Players reach the
# pods through your TURN server, which must be able to send to the pods' addresses.
roomd:
  hostNetwork: false

gateway:
  service: {type: ClusterIP}
  trustedProxies: [10.244.0.0/16] # where the Ingress controller's pods are
  turn: ["turn:turn.example.com:3478"]

ingress:
  enabled: true
  host: play.example.com
  tlsSecret: play-tls
