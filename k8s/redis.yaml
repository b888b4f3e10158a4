# Generated from helm/tickyard by: go test ./helm -update
---
apiVersion: v1
kind: Service
metadata:
  name: tickyard-redis
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: redis
spec:
  selector:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: redis
  ports:
    - {name: redis, port: 6379, targetPort: redis}
---
# One server, with no disruption budget: matches play on while it moves.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: tickyard-redis
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: redis
spec:
  replicas: 1
  serviceName: tickyard-redis
  selector:
    matchLabels:
      app.kubernetes.io/name: tickyard
      app.kubernetes.io/instance: "tickyard"
      app.kubernetes.io/component: redis
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tickyard
        app.kubernetes.io/instance: "tickyard"
        app.kubernetes.io/component: redis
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
        - name: redis
          image: "docker.io/library/redis:8.2-alpine"
          command: [redis-server]
          args:
            - --requirepass
            - $(REDIS_PASSWORD)
            - --dir
            - /data
            - --appendonly
            - "yes"
            - --save
            - ""
            - --maxmemory
            - "256mb"
            - --maxmemory-policy
            - noeviction            
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: "tickyard", key: REDIS_PASSWORD}
          ports:
            - {name: redis, containerPort: 6379}
          startupProbe:
            tcpSocket: {port: redis}
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            tcpSocket: {port: redis}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            limits:
              memory: 640Mi
            requests:
              cpu: 100m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 2Gi}}
