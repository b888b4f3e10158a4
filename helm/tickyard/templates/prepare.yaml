{{- /*
Before an install or an upgrade touches anything, one Job makes the secrets that are
missing and checks the queues against the image's games. Secrets are made in the cluster
so that rendering is repeatable, and none passes through values or git.
*/}}
{{- define "tickyard.hook" -}}
annotations:
  helm.sh/hook: pre-install,pre-upgrade
  helm.sh/hook-weight: {{ . | quote }}
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}
{{- $it := list . "prepare" }}
{{- $name := printf "%s-prepare" (include "tickyard.name" .) }}
{{- $makesSecrets := not .Values.existingSecret }}
{{- if $makesSecrets }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "tickyard.metadata" $it | nindent 2 }}
  {{- include "tickyard.hook" 0 | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "tickyard.metadata" $it | nindent 2 }}
  {{- include "tickyard.hook" 0 | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [create]} # create cannot be limited to a name
  - {apiGroups: [""], resources: [secrets], resourceNames: [{{ include "tickyard.secret" . | quote }}], verbs: [get, update]}
---
{{ include "tickyard.binding" $it }}
  {{- include "tickyard.hook" 0 | nindent 2 }}
---
{{- end }}
{{- if or $makesSecrets .Values.config }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "tickyard.metadata" $it | nindent 2 }}
  {{- include "tickyard.hook" 1 | nindent 2 }}
    helm.sh/hook-output-log-policy: hook-failed
spec:
  backoffLimit: 0
  activeDeadlineSeconds: 600
  ttlSecondsAfterFinished: 120
  template:
    metadata:
      labels:
        {{- include "tickyard.labels" $it | nindent 8 }}
      {{- if .Values.config }}
      annotations:
        {{- include "tickyard.config" . | nindent 8 }}
      {{- end }}
    spec:
      {{- /* It runs wherever a matchmaker can. */}}
      {{- include "tickyard.pod" (list . "matchmaker") | nindent 6 }}
      restartPolicy: Never
      {{- if $makesSecrets }}
      serviceAccountName: {{ $name }}
      {{- else }}
      automountServiceAccountToken: false
      {{- end }}
      containers:
        {{- if $makesSecrets }}
        - name: secrets
          command: [tickyard-scaler]
          args:
            - secrets
            - --namespace=$(NAMESPACE)
            - --name={{ include "tickyard.secret" . }}
            - TICKYARD_SECRET
            - TICKYARD_ADMIN_TOKEN
            - TICKYARD_ADMIN_READ_TOKEN
            - REDIS_PASSWORD
            - NATS_PASSWORD
            {{- if .Values.gateway.turn }}
            - TICKYARD_TURN_SECRET
            {{- end }}
          env:
            - name: NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
          {{- include "tickyard.container" (list . "matchmaker") | nindent 10 }}
        {{- end }}
        {{- if .Values.config }}
        - name: config
          args: [config, check, /values/config]
          {{- include "tickyard.container" (list . "matchmaker") | nindent 10 }}
          volumeMounts:
            - {name: values, mountPath: /values}
      volumes:
        - name: values
          downwardAPI:
            items:
              - {path: config, fieldRef: {fieldPath: "metadata.annotations['tickyard.yaml']"}}
        {{- end }}
{{- end }}
