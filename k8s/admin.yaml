# Generated from helm/tickyard by: go test ./helm -update
---
apiVersion: v1
kind: Service
metadata:
  name: tickyard-admin
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: admin
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: admin
  ports:
    - {name: http, port: 8081, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tickyard-admin
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: admin
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: tickyard
      app.kubernetes.io/instance: "tickyard"
      app.kubernetes.io/component: admin
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tickyard
        app.kubernetes.io/instance: "tickyard"
        app.kubernetes.io/component: admin
    spec:
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: tickyard
              app.kubernetes.io/instance: "tickyard"
              app.kubernetes.io/component: admin
      automountServiceAccountToken: false
      containers:
        - name: admin
          args:
            - admin
            - --listen=:8081
            - --ops-listen=:9090            
          env:
            - name: TICKYARD_ADMIN_TOKEN
              valueFrom:
                secretKeyRef: {name: "tickyard", key: TICKYARD_ADMIN_TOKEN}
            - name: TICKYARD_ADMIN_READ_TOKEN
              valueFrom:
                secretKeyRef: {name: "tickyard", key: TICKYARD_ADMIN_READ_TOKEN, optional: true}
            - name: TICKYARD_SECRET
              valueFrom:
                secretKeyRef: {name: "tickyard", key: TICKYARD_SECRET}
            - name: TICKYARD_OLD_SECRET
              valueFrom:
                secretKeyRef: {name: "tickyard", key: TICKYARD_OLD_SECRET, optional: true}
            - name: NATS_PASSWORD
              valueFrom:
                secretKeyRef: {name: "tickyard", key: NATS_PASSWORD}
            - name: TICKYARD_NATS
              value: nats://tickyard:$(NATS_PASSWORD)@tickyard-nats:4222
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: "tickyard", key: REDIS_PASSWORD}
            - name: TICKYARD_REDIS
              value: redis://:$(REDIS_PASSWORD)@tickyard-redis:6379
            - {name: TICKYARD_CONNECT_FOR, value: 2m}
            - {name: TICKYARD_LOG_LEVEL, value: info}
            - {name: TICKYARD_LOG_FORMAT, value: json}
          ports:
            - {name: http, containerPort: 8081}
            - {name: ops, containerPort: 9090}
          startupProbe:
            httpGet: {path: /readyz, port: ops}
            periodSeconds: 1
            failureThreshold: 180
          readinessProbe:
            httpGet: {path: /readyz, port: ops}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: ops}
            timeoutSeconds: 5
            failureThreshold: 6
          image: "localhost/tickyard:dev"
          imagePullPolicy: IfNotPresent
          resources:
            limits:
              memory: 256Mi
            requests:
              cpu: 10m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
