{{/* A component's service account. These templates take (list $ COMPONENT). */}}
{{- define "tickyard.account" -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "tickyard.metadata" . | nindent 2 }}
  {{- with include "tickyard.accountAnnotations" . }}
  annotations: {{- . | nindent 4 }}
  {{- end }}
{{- end }}

{{- define "tickyard.accountAnnotations" -}}
{{- with ((get (first .).Values (last .)).serviceAccount).annotations }}{{ toYaml . }}{{ end }}
{{- end }}

{{/* A component that needs no rights in Kubernetes has an account only to carry annotations. */}}
{{- define "tickyard.optionalAccount" -}}
{{- if include "tickyard.accountAnnotations" . }}
---
{{ include "tickyard.account" . }}
{{- end }}
{{- end }}

{{- define "tickyard.optionalAccountName" -}}
{{- if include "tickyard.accountAnnotations" . }}
      serviceAccountName: {{ include "tickyard.name" (first .) }}-{{ last . }}
{{- end }}
{{- end }}
