# Generated from helm/tickyard by: go test ./helm -update
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: tickyard-prepare
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: prepare
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: tickyard-prepare
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: prepare
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [create]} # create cannot be limited to a name
  - {apiGroups: [""], resources: [secrets], resourceNames: ["tickyard"], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: tickyard-prepare}
subjects:
  - {kind: ServiceAccount, name: tickyard-prepare, namespace: "tickyard"}
metadata:
  name: tickyard-prepare
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: prepare
---
apiVersion: batch/v1
kind: Job
metadata:
  name: tickyard-prepare
  namespace: "tickyard"
  labels:
    app.kubernetes.io/name: tickyard
    app.kubernetes.io/instance: "tickyard"
    app.kubernetes.io/component: prepare
spec:
  backoffLimit: 0
  activeDeadlineSeconds: 600
  ttlSecondsAfterFinished: 120
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tickyard
        app.kubernetes.io/instance: "tickyard"
        app.kubernetes.io/component: prepare
    spec:
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      restartPolicy: Never
      serviceAccountName: tickyard-prepare
      containers:
        - name: secrets
          command: [tickyard-scaler]
          args:
            - secrets
            - --namespace=$(NAMESPACE)
            - --name=tickyard
            - TICKYARD_SECRET
            - TICKYARD_ADMIN_TOKEN
            - TICKYARD_ADMIN_READ_TOKEN
            - REDIS_PASSWORD
            - NATS_PASSWORD
          env:
            - name: NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
          image: "localhost/tickyard:dev"
          imagePullPolicy: IfNotPresent
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 50m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
