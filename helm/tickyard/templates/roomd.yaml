{{- define "tickyard.roomdEnv" }}
{{- $roomd := .Values.roomd }}
{{- range $variable, $field := dict "POD_NAME" "metadata.name" "POD_IP" "status.podIP" "NODE_NAME" "spec.nodeName" }}
- name: {{ $variable }}
  valueFrom: {fieldRef: {fieldPath: {{ $field }}}}
{{- end }}
- {name: TICKYARD_OPS_LISTEN, value: "unix:/run/tickyard/ops"}
- name: TICKYARD_REVISION
  valueFrom: {fieldRef: {fieldPath: "metadata.labels['pod-template-hash']"}}
- name: TICKYARD_MAX_MEMORY
  {{- if $roomd.maxMemory }}
  value: {{ $roomd.maxMemory }}
  {{- else }}
  valueFrom: {resourceFieldRef: {resource: limits.memory}}
  {{- end }}
{{- if $roomd.replays.bucket }}
- {name: AWS_REGION, value: {{ $roomd.replays.region | quote }}}
{{- end }}
{{- if and $roomd.replays.bucket $roomd.replays.secret }}
{{- range list "AWS_ACCESS_KEY_ID" "AWS_SECRET_ACCESS_KEY" }}
- name: {{ . }}
  valueFrom:
    secretKeyRef: {name: {{ $roomd.replays.secret | quote }}, key: {{ . }}}
{{- end }}
{{- end }}
{{ include "tickyard.tokenEnv" . }}
{{- end }}

{{- $it := list . "roomd" }}
{{- $roomd := .Values.roomd }}
{{- $name := printf "%s-roomd" (include "tickyard.name" .) }}
{{- $asksForNode := and $roomd.hostNetwork (not $roomd.publicIPs) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "tickyard.metadata" $it | nindent 2 }}
spec:
  {{- if not .Values.scaler.enabled }}
  replicas: {{ $roomd.replicas }}
  {{- end }}
  strategy: # rooms need somewhere to go before their pod is stopped
    rollingUpdate: {maxUnavailable: 0, maxSurge: {{ $roomd.maxSurge }}}
  {{- include "tickyard.template" $it | nindent 2 }}
    spec:
      {{- include "tickyard.pod" $it | nindent 6 }}
      {{- include "tickyard.spread" $it | nindent 6 }}
      serviceAccountName: {{ $name }}
      automountServiceAccountToken: {{ $asksForNode }}
      terminationGracePeriodSeconds: {{ add $roomd.drainSeconds 30 }}
      {{- if $roomd.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      {{- if $roomd.raiseSocketBuffers }}
      # These limits belong to the node, so a pod's own sysctls cannot set them.
      initContainers:
        - name: socket-buffers
          image: {{ include "tickyard.shellImage" . | quote }}
          command: [sh, -c, {{ .Files.Get "files/raise-limits.sh" | quote }}, raise-limits.sh]
          args: ["4194304", /proc/sys/net/core/rmem_max, /proc/sys/net/core/wmem_max]
          resources: {{- toYaml $roomd.resources | nindent 12 }}
          securityContext: {privileged: true, runAsNonRoot: false, runAsUser: 0, readOnlyRootFilesystem: true}
          terminationMessagePolicy: FallbackToLogsOnError
      {{- end }}
      containers:
        # It declares no port, since the scheduler would then allow one pod on a node.
        - name: roomd
          args:
            - roomd
            - --id=$(POD_NAME)
            - --max-players={{ int $roomd.maxPlayers }}
            - --drain-for={{ int $roomd.drainSeconds }}s
            - --webrtc={{ $roomd.webrtc }}
            - --listen=[$(POD_IP)]:{{ ternary 0 7000 $roomd.hostNetwork }}
            - --udp-ports={{ $roomd.udpPorts.first }}-{{ $roomd.udpPorts.last }}
            {{- if $roomd.hostNetwork }}
            - --udp-listen=:0
            {{- end }}
            {{- if $asksForNode }}
            - --node=$(NODE_NAME)
            {{- end }}
            {{- range $roomd.publicIPs }}
            - {{ printf "--public-ip=%s" . | quote }}
            {{- end }}
            {{- if $roomd.replays.bucket }}
            - {{ printf "--replay-bucket=%s" $roomd.replays.bucket | quote }}
            - --replay-max-size={{ $roomd.replays.maxSize }}
            {{- if $roomd.replays.role }}
            - --replay-role
            {{- end }}
            {{- end }}
            {{- include "tickyard.extraArgs" $it | indent 12 }}
          {{- include "tickyard.env" $it | nindent 10 }}
          # A pod that has started stays ready: Kubernetes removes unready pods first,
          # whatever they hold.
          startupProbe:
            exec: {command: [tickyard, probe, /readyz]}
            periodSeconds: 1
            timeoutSeconds: 10
            failureThreshold: 180
          livenessProbe:
            exec: {command: [tickyard, probe, /healthz]}
            periodSeconds: 20
            timeoutSeconds: 10
          {{- include "tickyard.container" $it | nindent 10 }}
          volumeMounts: {{- append .Values.extraVolumeMounts (dict "name" "run" "mountPath" "/run/tickyard") | toYaml | nindent 12 }}
      {{- /* In memory, since a cluster autoscaler will not empty a node whose pods have local storage. */}}
      volumes: {{- append .Values.extraVolumes (dict "name" "run" "emptyDir" (dict "medium" "Memory" "sizeLimit" "1Mi")) | toYaml | nindent 8 }}
---
{{ include "tickyard.budget" $it }}
---
{{ include "tickyard.account" $it }}
{{- if $asksForNode }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}.{{ .Release.Namespace }}
  labels:
    {{- include "tickyard.labels" $it | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}.{{ .Release.Namespace }}
  labels:
    {{- include "tickyard.labels" $it | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}.{{ .Release.Namespace }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
{{- end }}
