# Generated from helm/tickyard by: go test ./helm -update
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tickyard-scaler
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: scaler
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: tickyard
      app.kubernetes.io/instance: "tickyard"
      app.kubernetes.io/component: scaler
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: tickyard-scaler
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: scaler
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: tickyard-scaler
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: scaler
rules:
  - {apiGroups: [apps], resources: [deployments], resourceNames: [tickyard-roomd], verbs: [get]}
  - {apiGroups: [apps], resources: [deployments/scale], resourceNames: [tickyard-roomd], verbs: [update]}
  - {apiGroups: [""], resources: [pods], verbs: [list, patch]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]} # create cannot be limited to a name
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [tickyard-roomd-scaler], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: tickyard-scaler}
subjects:
  - {kind: ServiceAccount, name: tickyard-scaler, namespace: "tickyard"}
metadata:
  name: tickyard-scaler
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: scaler
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tickyard-scaler
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: scaler
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 100%}
  selector:
    matchLabels:
      app.kubernetes.io/name: tickyard
      app.kubernetes.io/instance: "tickyard"
      app.kubernetes.io/component: scaler
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tickyard
        app.kubernetes.io/instance: "tickyard"
        app.kubernetes.io/component: scaler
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
              app.kubernetes.io/component: scaler
      serviceAccountName: tickyard-scaler
      containers:
        - name: scaler
          command: [tickyard-scaler]
          args:
            - --ops-listen=:9090
            - --namespace=$(NAMESPACE)
            - --deployment=tickyard-roomd
            - --min-pods=2
            - --max-pods=20
            - --buffer=250
            - --cool-down=5m            
          env:
            - name: NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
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
              memory: 32Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
