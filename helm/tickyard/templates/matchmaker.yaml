{{- define "tickyard.matchmakerEnv" }}
{{ include "tickyard.secretEnv" (list . "TICKYARD_WEBHOOK_SECRET" "optional") }}
{{- include "tickyard.recordsEnv" . }}
{{ include "tickyard.tokenEnv" . }}
{{- end }}

{{- $it := list . "matchmaker" }}
{{- $files := include "tickyard.recordsVolumes" . | fromYaml }}
{{- $mounts := $files.mounts }}
{{- $volumes := $files.volumes }}
{{- if .Values.config }}
{{- $mounts = append $mounts (dict "name" "config" "mountPath" "/etc/tickyard/config") }}
{{- $volumes = append $volumes (dict "name" "config" "configMap" (dict "name" (printf "%s-matchmaker" (include "tickyard.name" .)))) }}
# Matchmakers reread this as it changes, so new queues restart nothing.
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "tickyard.metadata" $it | nindent 2 }}
data:
  {{- include "tickyard.config" . | nindent 2 }}
---
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "tickyard.metadata" $it | nindent 2 }}
spec:
  replicas: {{ .Values.matchmaker.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 100%}
  {{- include "tickyard.template" $it | nindent 2 }}
    spec:
      {{- include "tickyard.pod" $it | nindent 6 }}
      {{- include "tickyard.spread" $it | nindent 6 }}
      automountServiceAccountToken: false
      {{- include "tickyard.optionalAccountName" $it }}
      containers:
        - name: matchmaker
          args:
            - matchmaker
            - --ops-listen=:9090
            {{- if .Values.config }}
            - --config=/etc/tickyard/config/tickyard.yaml
            {{- end }}
            {{- include "tickyard.extraArgs" $it | indent 12 }}
          {{- include "tickyard.env" $it | nindent 10 }}
          ports:
            - {name: ops, containerPort: 9090}
          {{- include "tickyard.ops" . | nindent 10 }}
          {{- include "tickyard.container" $it | nindent 10 }}
          {{- include "tickyard.list" (list "volumeMounts" $mounts) | nindent 10 }}
      {{- include "tickyard.list" (list "volumes" $volumes) | nindent 6 }}
{{- include "tickyard.optionalAccount" $it }}
---
{{ include "tickyard.budget" $it }}
