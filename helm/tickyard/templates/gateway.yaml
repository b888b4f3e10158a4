{{- define "tickyard.gatewayEnv" }}
{{ include "tickyard.secretEnv" (list . "TICKYARD_JWT_KEY" "optional") }}
{{- if .Values.gateway.turn }}
{{ include "tickyard.secretEnv" (list . "TICKYARD_TURN_SECRET") }}
{{- end }}
{{- include "tickyard.recordsEnv" . }}
{{ include "tickyard.tokenEnv" . }}
{{- end }}

{{- $it := list . "gateway" }}
{{- $gateway := .Values.gateway }}
{{- $files := include "tickyard.recordsVolumes" . | fromYaml }}
{{- $mounts := $files.mounts }}
{{- $volumes := $files.volumes }}
{{- with $gateway.tlsSecret }}
{{- $mounts = append $mounts (dict "name" "tls" "mountPath" "/etc/tickyard/tls") }}
{{- $volumes = append $volumes (dict "name" "tls" "secret" (dict "secretName" .)) }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "tickyard.metadata" $it | nindent 2 }}
spec:
  {{- if not $gateway.autoscaling.enabled }}
  replicas: {{ $gateway.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 100%}
  {{- include "tickyard.template" $it | nindent 2 }}
    spec:
      {{- include "tickyard.pod" $it | nindent 6 }}
      {{- include "tickyard.spread" $it | nindent 6 }}
      automountServiceAccountToken: false
      {{- include "tickyard.optionalAccountName" $it }}
      terminationGracePeriodSeconds: {{ add $gateway.stopDelaySeconds 30 }}
      containers:
        - name: gateway
          args:
            - gateway
            - --listen=:8080
            - --ops-listen=:9090
            {{- range $flag, $values := dict "origin" $gateway.origins "trusted-proxy" $gateway.trustedProxies "unlimited" $gateway.unlimited "turn" $gateway.turn }}
            {{- range $values }}
            - {{ printf "--%s=%s" $flag . | quote }}
            {{- end }}
            {{- end }}
            {{- if $gateway.tlsSecret }}
            - --tls-cert=/etc/tickyard/tls/tls.crt
            - --tls-key=/etc/tickyard/tls/tls.key
            {{- end }}
            {{- include "tickyard.extraArgs" $it | indent 12 }}
          {{- include "tickyard.env" $it | nindent 10 }}
          ports:
            - {name: http, containerPort: 8080}
            - {name: ops, containerPort: 9090}
          {{- with $gateway.stopDelaySeconds }}
          lifecycle:
            preStop: {sleep: {seconds: {{ . }}}}
          {{- end }}
          {{- include "tickyard.ops" . | nindent 10 }}
          {{- include "tickyard.container" $it | nindent 10 }}
          {{- include "tickyard.list" (list "volumeMounts" $mounts) | nindent 10 }}
      {{- include "tickyard.list" (list "volumes" $volumes) | nindent 6 }}
{{- include "tickyard.optionalAccount" $it }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "tickyard.metadata" $it | nindent 2 }}
  {{- include "tickyard.list" (list "annotations" $gateway.service.annotations) | nindent 2 }}
spec:
  type: {{ $gateway.service.type }}
  {{- include "tickyard.serviceFields" $it }}
  {{- with $gateway.service.externalTrafficPolicy | default (ternary "Local" "" (eq $gateway.service.type "LoadBalancer")) }}
  externalTrafficPolicy: {{ . }}
  {{- end }}
  selector:
    {{- include "tickyard.labels" $it | nindent 4 }}
  ports:
    - {name: http, port: {{ $gateway.service.port }}, targetPort: http{{ with $gateway.service.nodePort }}, nodePort: {{ . }}{{ end }}}
---
{{ include "tickyard.budget" $it }}
{{- if $gateway.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "tickyard.metadata" $it | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "tickyard.name" . }}-gateway}
  minReplicas: {{ $gateway.autoscaling.minReplicas }}
  maxReplicas: {{ $gateway.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ $gateway.autoscaling.cpuPercent }}}
  behavior:
    scaleDown: # each gateway that goes makes its players reconnect
      policies:
        - {type: Pods, value: 1, periodSeconds: 120}
{{- end }}
{{- if .Values.ingress.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "tickyard.metadata" $it | nindent 2 }}
  {{- include "tickyard.list" (list "annotations" .Values.ingress.annotations) | nindent 2 }}
spec:
  {{- include "tickyard.list" (list "ingressClassName" .Values.ingress.className) | nindent 2 }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - hosts: [{{ $.Values.ingress.host | quote }}]
      secretName: {{ . | quote }}
  {{- end }}
  rules:
    - host: {{ .Values.ingress.host | quote }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: {{ include "tickyard.name" . }}-gateway, port: {name: http}}
{{- end }}
