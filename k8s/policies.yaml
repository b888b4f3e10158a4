# Generated from helm/tickyard by: go test ./helm -update
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tickyard-gateway
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: gateway
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: tickyard
      app.kubernetes.io/instance: "tickyard"
      app.kubernetes.io/component: gateway
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 9090}]
      from:
        - namespaceSelector: {}
    - ports: [{port: 8080}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tickyard-matchmaker
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: matchmaker
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: tickyard
      app.kubernetes.io/instance: "tickyard"
      app.kubernetes.io/component: matchmaker
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 9090}]
      from:
        - namespaceSelector: {}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tickyard-admin
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: admin
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: tickyard
      app.kubernetes.io/instance: "tickyard"
      app.kubernetes.io/component: admin
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 9090}]
      from:
        - namespaceSelector: {}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tickyard-scaler
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: scaler
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: tickyard
      app.kubernetes.io/instance: "tickyard"
      app.kubernetes.io/component: scaler
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 9090}]
      from:
        - namespaceSelector: {}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tickyard-nats
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: nats
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: tickyard
      app.kubernetes.io/instance: "tickyard"
      app.kubernetes.io/component: nats
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: 4222}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tickyard-redis
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: redis
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: tickyard
      app.kubernetes.io/instance: "tickyard"
      app.kubernetes.io/component: redis
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: 6379}]
