apiVersion: v1
kind: Namespace
metadata:
  name: tickyard
  labels:
    pod-security.kubernetes.io/enforce: privileged # the other levels forbid roomd's hostNetwork
