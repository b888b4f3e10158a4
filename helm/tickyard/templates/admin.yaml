{{- define "tickyard.adminEnv" }}
{{ include "tickyard.secretEnv" (list . "TICKYARD_ADMIN_TOKEN") }}
{{ include "tickyard.secretEnv" (list . "TICKYARD_ADMIN_READ_TOKEN" "optional") }}
{{- include "tickyard.recordsEnv" . }}
{{ include "tickyard.tokenEnv" . }}
{{- end }}

{{- if .Values.admin.enabled }}
{{- $it := list . "admin" }}
{{- $files := include "tickyard.recordsVolumes" . | fromYaml }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "tickyard.metadata" $it | nindent 2 }}
spec:
  replicas: {{ .Values.admin.replicas }}
  {{- include "tickyard.template" $it | nindent 2 }}
    spec:
      {{- include "tickyard.pod" $it | nindent 6 }}
      {{- include "tickyard.spread" $it | nindent 6 }}
      automountServiceAccountToken: false
      {{- include "tickyard.optionalAccountName" $it }}
      containers:
        - name: admin
          args:
            - admin
            - --listen=:8081
            - --ops-listen=:9090
            {{- if .Values.admin.playURL }}
            - {{ print "--play-url=" .Values.admin.playURL | quote }}
            {{- else if .Values.ingress.enabled }}
            - --play-url=http{{ if .Values.ingress.tlsSecret }}s{{ end }}://{{ .Values.ingress.host }}
            {{- end }}
            {{- include "tickyard.extraArgs" $it | indent 12 }}
          {{- include "tickyard.env" $it | nindent 10 }}
          ports:
            - {name: http, containerPort: 8081}
            - {name: ops, containerPort: 9090}
          {{- include "tickyard.ops" . | nindent 10 }}
          {{- include "tickyard.container" $it | nindent 10 }}
          {{- include "tickyard.list" (list "volumeMounts" $files.mounts) | nindent 10 }}
      {{- include "tickyard.list" (list "volumes" $files.volumes) | nindent 6 }}
{{- include "tickyard.optionalAccount" $it }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "tickyard.metadata" $it | nindent 2 }}
  {{- include "tickyard.list" (list "annotations" .Values.admin.service.annotations) | nindent 2 }}
spec:
  type: {{ .Values.admin.service.type }}
  {{- include "tickyard.serviceFields" $it }}
  selector:
    {{- include "tickyard.labels" $it | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.admin.service.port }}, targetPort: http{{ with .Values.admin.service.nodePort }}, nodePort: {{ . }}{{ end }}}
{{- end }}
