# Generated from helm/tickyard by: go test ./helm -update
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tickyard-roomd
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: roomd
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: tickyard
      app.kubernetes.io/instance: "tickyard"
      app.kubernetes.io/component: roomd
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: tickyard-roomd
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: roomd
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tickyard-roomd.tickyard
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: roomd
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tickyard-roomd.tickyard
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: roomd
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tickyard-roomd.tickyard}
subjects:
  - {kind: ServiceAccount, name: tickyard-roomd, namespace: "tickyard"}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tickyard-roomd
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: roomd
spec:
  strategy: # rooms need somewhere to go before their pod is stopped
    rollingUpdate: {maxUnavailable: 0, maxSurge: 100%}
  selector:
    matchLabels:
      app.kubernetes.io/name: tickyard
      app.kubernetes.io/instance: "tickyard"
      app.kubernetes.io/component: roomd
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tickyard
        app.kubernetes.io/instance: "tickyard"
        app.kubernetes.io/component: roomd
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
              app.kubernetes.io/component: roomd
      serviceAccountName: tickyard-roomd
      automountServiceAccountToken: true
      terminationGracePeriodSeconds: 330
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      containers:
        # It declares no port, since the scheduler would then allow one pod on a node.
        - name: roomd
          args:
            - roomd
            - --id=$(POD_NAME)
            - --max-players=500
            - --drain-for=300s
            - --webrtc=fast
            - --listen=[$(POD_IP)]:0
            - --udp-ports=7000-7099
            - --udp-listen=:0
            - --node=$(NODE_NAME)            
          env:
            - name: NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - {name: TICKYARD_OPS_LISTEN, value: "unix:/run/tickyard/ops"}
            - name: TICKYARD_REVISION
              valueFrom: {fieldRef: {fieldPath: "metadata.labels['pod-template-hash']"}}
            - name: TICKYARD_MAX_MEMORY
              valueFrom: {resourceFieldRef: {resource: limits.memory}}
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
          # A pod that has started stays ready: Kubernetes removes unready pods first,
          # whatever they hold.
          startupProbe:
            exec: {command: [tickyard, probe, /readyz]}
            periodSeconds: 1
            timeoutSeconds: 10
            failureThreshold: 180
          livenessProbe:
            exec: {command: [tickyard, probe, /healthz]}
            periodSeconds: 20
            timeoutSeconds: 10
          image: "localhost/tickyard:dev"
          imagePullPolicy: IfNotPresent
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 500m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - mountPath: /run/tickyard
              name: run
      volumes:
        - emptyDir:
            medium: Memory
            sizeLimit: 1Mi
          name: run
