{{- /* It ends an endpoint's relabelings. The metrics have the label themselves, but the series up needs it too. */}}
{{- define "tickyard.regionLabel" }}
{{- with .Values.region }}
        - {targetLabel: region, replacement: {{ . | quote }}}
      honorLabels: true
{{- end }}
{{- end }}

{{- $monitoring := .Values.monitoring }}
{{- $name := include "tickyard.name" . }}
{{- if $monitoring.serviceMonitor }}
{{- range $component := list "gateway" "matchmaker" "admin" "scaler" }}
{{- if dig "enabled" true (get $.Values $component) }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-{{ $component }}-ops
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "tickyard.labels" (list $ $component) | nindent 4 }}
spec:
  selector:
    {{- include "tickyard.labels" (list $ $component) | nindent 4 }}
  ports:
    - {name: ops, port: 9090, targetPort: ops}
{{- end }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "tickyard.metadata" (list . "services") | nindent 2 }}
    {{- with $monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: tickyard
      app.kubernetes.io/instance: {{ .Release.Name | quote }}
  endpoints:
    - port: ops
      interval: {{ $monitoring.interval }}
      relabelings:
        - {sourceLabels: [__meta_kubernetes_pod_container_name], targetLabel: job, replacement: tickyard-$1}
      {{- include "tickyard.regionLabel" . }}
---
# A roomd has no fixed port, so the matchmakers pass its metrics on.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "tickyard.metadata" (list . "roomd") | nindent 2 }}
    {{- with $monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      {{- include "tickyard.labels" (list . "roomd") | nindent 6 }}
  podMetricsEndpoints:
    - interval: {{ $monitoring.interval }}
      relabelings:
        - {sourceLabels: [__meta_kubernetes_pod_name], targetLabel: __metrics_path__, replacement: /pods/$1/metrics}
        - {sourceLabels: [__meta_kubernetes_pod_name], targetLabel: instance}
        - {targetLabel: __address__, replacement: "{{ $name }}-matchmaker-ops.{{ .Release.Namespace }}.svc:9090"}
        - {targetLabel: job, replacement: tickyard-roomd}
      {{- include "tickyard.regionLabel" . }}
{{- end }}
{{- if $monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "tickyard.metadata" (list . "alerts") | nindent 2 }}
    {{- with $monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  {{- .Files.Get "files/alerts.yaml" | required "the chart has lost files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if $monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "tickyard.metadata" (list . "dashboard") | nindent 2 }}
    {{- with $monitoring.dashboardLabels }}{{ toYaml . | nindent 4 }}{{ end }}
data:
  tickyard.json: |
    {{- .Files.Get "files/dashboard.json" | required "the chart has lost files/dashboard.json" | nindent 4 }}
{{- end }}
