# Generated from helm/tickyard by: go test ./helm -update
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tickyard-gateway
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: gateway
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: tickyard
      app.kubernetes.io/instance: "tickyard"
      app.kubernetes.io/component: gateway
---
apiVersion: v1
kind: Service
metadata:
  name: tickyard-gateway
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: gateway
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  selector:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: gateway
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tickyard-gateway
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: gateway
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 100%}
  selector:
    matchLabels:
      app.kubernetes.io/name: tickyard
      app.kubernetes.io/instance: "tickyard"
      app.kubernetes.io/component: gateway
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tickyard
        app.kubernetes.io/instance: "tickyard"
        app.kubernetes.io/component: gateway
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
              app.kubernetes.io/component: gateway
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 45
      containers:
        - name: gateway
          args:
            - gateway
            - --listen=:8080
            - --ops-listen=:9090            
          env:
            - name: TICKYARD_JWT_KEY
              valueFrom:
                secretKeyRef: {name: "tickyard", key: TICKYARD_JWT_KEY, optional: true}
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
            - {name: http, containerPort: 8080}
            - {name: ops, containerPort: 9090}
          lifecycle:
            preStop: {sleep: {seconds: 15}}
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
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
