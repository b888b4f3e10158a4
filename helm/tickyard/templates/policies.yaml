{{- /* A policy's head, which its rules follow. It takes (list $ COMPONENT). */}}
{{- define "tickyard.policy" -}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "tickyard.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "tickyard.labels" . | nindent 6 }}
  {{- /* The services call out to addresses that only their operator knows. */}}
  policyTypes: [Ingress{{ if has (last .) (list "redis" "nats") }}, Egress{{ end }}]
  ingress:
{{- end }}

{{- define "tickyard.services" -}}
- podSelector:
    matchLabels:
      app.kubernetes.io/name: tickyard
      app.kubernetes.io/instance: {{ .Release.Name | quote }}
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [gateway, matchmaker, roomd, admin, scaler]}
{{- end }}

{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- range $component := list "gateway" "matchmaker" "admin" "scaler" }}
{{- if dig "enabled" true (get $.Values $component) }}
{{ include "tickyard.policy" (list $ $component) }}
    {{- with $policy.metricsFrom }}
    - ports: [{port: 9090}]
      from: {{- toYaml . | nindent 8 }}
    {{- end }}
    {{- if eq $component "gateway" }}
    - ports: [{port: 8080}]
    {{- else if and (eq $component "admin") $policy.adminFrom }}
    - ports: [{port: 8081}]
      from: {{- toYaml $policy.adminFrom | nindent 8 }}
    {{- end }}
    {{- if and (eq $component "admin") ($.Values.backup).enabled }}
    - ports: [{port: 8081}]
      from:
        - podSelector:
            matchLabels:
              {{- include "tickyard.labels" (list $ "backup") | nindent 14 }}
    {{- end }}
{{- end }}
{{- end }}

{{- range $server, $port := dict "redis" 6379 "nats" 4222 }}
{{- if not (get $.Values $server).external.secret }}
{{ include "tickyard.policy" (list $ $server) }}
    - ports: [{port: {{ $port }}}]
      {{- if or $policy.nodeCIDRs (not $.Values.roomd.hostNetwork) }}
      from:
        {{- include "tickyard.services" $ | nindent 8 }}
        {{- range $policy.nodeCIDRs }}
        - ipBlock: {cidr: {{ . | quote }}}
        {{- end }}
      {{- end }}
{{- end }}
{{- end }}

{{- if not .Values.roomd.hostNetwork }}
{{ include "tickyard.policy" (list . "roomd") }}
    - ports: [{protocol: UDP, port: {{ .Values.roomd.udpPorts.first }}, endPort: {{ .Values.roomd.udpPorts.last }}}]
    - ports: [{port: 7000}]
      from:
        {{- include "tickyard.services" . | nindent 8 }}
{{- end }}
{{- end }}
