# Generated from helm/tickyard by: go test ./helm -update
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: tickyard-nats
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: nats
data:
  nats.conf: |
    port: 4222
    http_port: 8222
    authorization { user: tickyard, password: $QUOTED_PASSWORD }
---
apiVersion: v1
kind: Service
metadata:
  name: tickyard-nats
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: nats
spec:
  selector:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: nats
  ports:
    - {name: nats, port: 4222, targetPort: nats}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tickyard-nats
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: nats
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: tickyard
      app.kubernetes.io/instance: "tickyard"
      app.kubernetes.io/component: nats
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tickyard
        app.kubernetes.io/instance: "tickyard"
        app.kubernetes.io/component: nats
    spec:
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      automountServiceAccountToken: false
      containers:
        - name: nats
          image: "docker.io/library/nats:2.12-alpine"
          args:
            - --config=/etc/tickyard/nats.conf            
          env:
            - name: NATS_PASSWORD
              valueFrom:
                secretKeyRef: {name: "tickyard", key: NATS_PASSWORD}
            # NATS parses a variable, and would take one that starts with a digit for a number.
            - {name: QUOTED_PASSWORD, value: "'$(NATS_PASSWORD)'"}
          ports:
            - {name: nats, containerPort: 4222}
            - {name: monitor, containerPort: 8222}
          startupProbe:
            httpGet: {path: /healthz, port: monitor}
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: monitor}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            limits:
              memory: 256Mi
            requests:
              cpu: 50m
              memory: 32Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: config, mountPath: /etc/tickyard}
      volumes:
        - name: config
          configMap: {name: tickyard-nats}
