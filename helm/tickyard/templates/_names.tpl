{{/* The prefix of every object's name. A pod's name is its id, which has no dots. */}}
{{- define "tickyard.name" -}}
{{- $name := ternary .Release.Name (printf "%s-tickyard" .Release.Name) (contains "tickyard" .Release.Name) -}}
{{- $name | replace "." "-" | trunc 36 | trimSuffix "-" -}}
{{- end }}

{{- define "tickyard.secret" -}}
{{ .Values.existingSecret | default (include "tickyard.name" .) }}
{{- end }}

{{- define "tickyard.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{- define "tickyard.shellImage" -}}
{{ required "shellImage is not set; upgrade with --reset-then-reuse-values, which takes the new defaults" .Values.shellImage }}
{{- end }}

{{- define "tickyard.gatewayURL" -}}
{{- if .Values.loadtest.url }}{{ .Values.loadtest.url }}
{{- else if .Values.gateway.tlsSecret }}{{ fail "gateway.tlsSecret is set, so the bots of helm test need the name on its certificate; set loadtest.url to https://THAT-NAME" }}
{{- else }}http://{{ include "tickyard.name" . }}-gateway:{{ .Values.gateway.service.port }}
{{- end }}
{{- end }}

{{/* From here on, and in _pod.tpl, a template takes (list $ COMPONENT). */}}
{{- define "tickyard.labels" -}}
{{- $ := first . -}}
app.kubernetes.io/name: tickyard
app.kubernetes.io/instance: {{ $.Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "tickyard.metadata" -}}
{{- $ := first . -}}
name: {{ include "tickyard.name" $ }}-{{ last . }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "tickyard.labels" . | nindent 2 }}
{{- end }}

{{/* It gives a component's service account the Role of the same name. */}}
{{- define "tickyard.binding" -}}
{{- $ := first . -}}
{{- $name := printf "%s-%s" (include "tickyard.name" $) (last .) -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ $.Release.Namespace | quote }}}
metadata:
  {{- include "tickyard.metadata" . | nindent 2 }}
{{- end }}
