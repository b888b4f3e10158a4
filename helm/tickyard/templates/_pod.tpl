{{/* A workload's selector and its pods' metadata. The pod's spec follows it. */}}
{{- define "tickyard.template" -}}
{{- $values := get (first .).Values (last .) -}}
selector:
  matchLabels:
    {{- include "tickyard.labels" . | nindent 4 }}
template:
  metadata:
    labels:
      {{- include "tickyard.labels" . | nindent 6 }}
      {{- with $values.podLabels }}{{ toYaml . | nindent 6 }}{{ end }}
    {{- with $values.podAnnotations }}
    annotations: {{- toYaml . | nindent 6 }}
    {{- end }}
{{- end }}

{{/* What every pod's spec has. */}}
{{- define "tickyard.pod" -}}
{{- $ := first . -}}
{{- /* Service links would set TICKYARD_… variables, which the program reads as flags. */ -}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
{{- with $.Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ . | quote }}
  {{- end }}
{{- end }}
{{- range $key, $value := pick (get $.Values (last .)) "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
{{- if $value }}
{{ toYaml (dict $key $value) }}
{{- end }}
{{- end }}
{{- end }}

{{/* A preference only, so that a rollout or a drain never waits for an even spread. */}}
{{- define "tickyard.spread" -}}
topologySpreadConstraints:
  {{- range (first .).Values.spreadOver }}
  - topologyKey: {{ . }}
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    matchLabelKeys: [pod-template-hash]
    labelSelector:
      matchLabels:
        {{- include "tickyard.labels" $ | nindent 8 }}
  {{- end }}
{{- end }}

{{- define "tickyard.confined" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
terminationMessagePolicy: FallbackToLogsOnError
{{- end }}

{{/* What every container of Tickyard's own image has. */}}
{{- define "tickyard.container" -}}
{{- $ := first . -}}
image: {{ include "tickyard.image" $ | quote }}
imagePullPolicy: {{ $.Values.image.pullPolicy }}
resources: {{- toYaml (get $.Values (last .)).resources | nindent 2 }}
{{ include "tickyard.confined" . }}
{{- end }}

{{- define "tickyard.ops" -}}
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
{{- end }}

{{/* It takes (list $ KEY), and a third item if the key may be missing. */}}
{{- define "tickyard.secretEnv" -}}
- name: {{ index . 1 }}
  valueFrom:
    secretKeyRef: {name: {{ include "tickyard.secret" (first .) | quote }}, key: {{ index . 1 }}{{ if eq (len .) 3 }}, optional: true{{ end }}}
{{- end }}

{{/*
A service's env and envFrom. The chart's variables come from the template tickyard.COMPONENTEnv.
Those that the component's extraEnv names are left out, because server-side apply refuses a name
that comes twice.
*/}}
{{- define "tickyard.env" -}}
{{- $values := get (first .).Values (last .) }}
{{- $variables := include (printf "tickyard.%sEnv" (last .)) (first .) }}
{{- with $values.extraEnv }}
{{- $replaced := list }}
{{- range . }}{{ $replaced = append $replaced .name }}{{ end }}
{{- $kept := list }}
{{- range fromYamlArray $variables }}
{{- if not (has .name $replaced) }}{{ $kept = append $kept . }}{{ end }}
{{- end }}
{{- $variables = toYaml (concat $kept .) }}
{{- end -}}
env:
  {{- trim $variables | nindent 2 }}
{{- with $values.extraEnvFrom }}
{{ toYaml (dict "envFrom" .) }}
{{- end }}
{{- end }}

{{/* The variables of a service that signs or checks tokens. It takes $. */}}
{{- define "tickyard.tokenEnv" -}}
{{ include "tickyard.secretEnv" (list . "TICKYARD_SECRET") }}
{{ include "tickyard.secretEnv" (list . "TICKYARD_OLD_SECRET" "optional") }}
{{- include "tickyard.commonEnv" . }}
{{- end }}

{{/* The variables of every service. It takes $. */}}
{{- define "tickyard.commonEnv" -}}
{{- range $server, $port := dict "redis" 6379 "nats" 4222 }}
{{- $external := (get $.Values $server).external }}
{{- if $external.secret }}
- name: TICKYARD_{{ upper $server }}
  valueFrom:
    secretKeyRef: {name: {{ $external.secret | quote }}, key: {{ $external.key | quote }}}
{{- else }}
{{ include "tickyard.secretEnv" (list $ (printf "%s_PASSWORD" (upper $server))) }}
- name: TICKYARD_{{ upper $server }}
  value: {{ $server }}://{{ if eq $server "nats" }}tickyard{{ end }}:$({{ upper $server }}_PASSWORD)@{{ include "tickyard.name" $ }}-{{ $server }}:{{ $port }}
{{- end }}
{{- end }}
{{- with .Values.region }}
- {name: TICKYARD_REGION, value: {{ . | quote }}}
{{- end }}
- {name: TICKYARD_CONNECT_FOR, value: 2m}
- {name: TICKYARD_LOG_LEVEL, value: {{ .Values.log.level }}}
- {name: TICKYARD_LOG_FORMAT, value: {{ .Values.log.format }}}
{{- with .Values.extraEnv }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{/* It takes (list KEY ITEMS), and writes nothing for an empty list. */}}
{{- define "tickyard.list" -}}
{{- with last . }}{{ toYaml (dict (first $) .) }}{{ end }}
{{- end }}

{{- define "tickyard.extraArgs" -}}
{{- range (get (first .).Values (last .)).extraArgs }}
- {{ . | quote }}
{{- end }}
{{- end }}

{{- define "tickyard.budget" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "tickyard.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "tickyard.labels" . | nindent 6 }}
{{- end }}

{{/* The key tickyard.yaml with its text. It takes $. */}}
{{- define "tickyard.config" -}}
{{ toYaml (dict "tickyard.yaml" (include "tickyard.configText" .)) }}
{{- end }}
